// Package bots plays matches against a lobby with real clients, to load it and
// to check it.
package bots

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
)

const (
	// DefaultFrames makes a match last ten seconds at the usual frame rate.
	DefaultFrames = 150
	// DefaultPatience is above the half minute in which a default window opens fully,
	// and above a node's join deadline.
	DefaultPatience = 45 * time.Second
	// MaxPlayers is about as many as one address has ports for.
	MaxPlayers = 20_000
	// maxLogins is how many bots log in at once.
	maxLogins = 64
)

// Options describes a run. Those from Frames on may be zero.
type Options struct {
	// Lobby is the URL of the lobby's player listener, or several with commas between.
	Lobby   string
	Queue   string
	Players int
	// Matches is the number of rounds. Each player plays one match in each.
	Matches int
	// Frames is how long a relay match lasts.
	Frames int
	Network
	// Hero is on every ticket, unless the queue wants different ones.
	Hero int
	// Party is how many bots queue together.
	Party int
	// LogicVersion is by default the latest of the game that has the queue's name, or else 1.
	LogicVersion int
	// Games holds the simulations and the bots. A relay game needs none.
	Games []game.Definition
	// Patience is how long the run may go with nobody playing before it fails.
	Patience time.Duration
	// TLS says whose certificates are believed.
	TLS *tls.Config
	// Progress gets a progress bar.
	Progress io.Writer
}

func (o Options) validate() error {
	switch {
	case o.Queue == "":
		return errors.New("the bots need a queue")
	case o.Players < 1 || o.Players > MaxPlayers:
		return fmt.Errorf("the number of players is %d; it must be from 1 to %d", o.Players, MaxPlayers)
	case o.Matches < 1:
		return fmt.Errorf("the number of matches is %d; it must be 1 or more", o.Matches)
	case o.Frames < 0:
		return fmt.Errorf("the number of frames is %d; it must be 1 or more", o.Frames)
	}
	return o.Validate()
}

// run is one call of Run.
type run struct {
	Options
	tally *tally
	bar   *progressbar.ProgressBar
	abort context.CancelCauseFunc
}

// Run plays the rounds. An error means that it could not play them all; the summary
// then covers what it did. What went wrong in single matches is in the summary alone.
func Run(ctx context.Context, options Options) (Summary, error) {
	if err := options.validate(); err != nil {
		return Summary{}, err
	}
	options.Frames = cmp.Or(options.Frames, DefaultFrames)
	options.Patience = cmp.Or(options.Patience, DefaultPatience)
	for _, definition := range options.Games {
		if definition.Name() == options.Queue {
			options.LogicVersion = cmp.Or(options.LogicVersion, gamedef.Of(definition).LatestVersion())
		}
	}
	r := &run{Options: options, tally: newTally(), bar: newBar(options)}
	defer r.bar.Exit() //nolint:errcheck // the bar is only a courtesy
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)

	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: options.TLS, MaxIdleConnsPerHost: options.Players}
	defer transport.CloseIdleConnections()
	go r.watch(ctx)

	players, err := r.login(ctx, &http.Client{Transport: transport})
	if err == nil {
		err = r.prepare(ctx, players)
	}
	if err != nil {
		r.abort(err)
	}
	for round := 0; round < options.Matches && ctx.Err() == nil; round++ {
		var playing sync.WaitGroup
		for _, player := range players {
			playing.Go(func() { r.play(ctx, player) })
		}
		playing.Wait()
		r.tally.endRound()
	}
	return r.tally.summary(options.Players), context.Cause(ctx)
}

func newBar(options Options) *progressbar.ProgressBar {
	out := cmp.Or(options.Progress, io.Discard)
	return progressbar.NewOptions(options.Players*options.Matches,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription("seats played"),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionOnCompletion(sync.OnceFunc(func() { _, _ = fmt.Fprintln(out) })),
	)
}

// login makes the players. The first goes alone and gets one attempt, so that a
// wrong address fails at once.
func (r *run) login(ctx context.Context, httpClient *http.Client) ([]*bot, error) {
	players := make([]*bot, r.Players)
	options := client.Options{Lobby: r.Lobby, HTTPClient: httpClient, OnRetry: r.tally.retried}
	for i := range players {
		var err error
		if players[i], err = r.newBot(options); err != nil {
			return nil, err
		}
	}
	if _, err := players[0].Login(ctx); err != nil && client.Code(err) != "rate_limited" {
		return nil, fmt.Errorf("cannot log in to a lobby at %s: %w", r.Lobby, err)
	}
	var logins errgroup.Group
	logins.SetLimit(maxLogins)
	for _, player := range players[1:] {
		logins.Go(func() error {
			_, _ = player.Login(ctx) // ahead of time, to keep it out of the waits; Play tries again
			return nil
		})
	}
	return players, logins.Wait()
}

// watch aborts a run in which nothing happens.
func (r *run) watch(ctx context.Context) {
	ticker := time.NewTicker(r.Patience / 20)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch quiet, lastFailure := r.tally.quiet(); {
		case quiet < r.Patience:
		case lastFailure != nil:
			r.abort(fmt.Errorf("nobody has played for %v: %w", r.Patience, lastFailure))
		default:
			r.abort(fmt.Errorf("nobody has played for %v: check that %d players fill the rooms of queue %q, and that a node with space hosts its game",
				r.Patience, r.Players, r.Queue))
		}
	}
}
