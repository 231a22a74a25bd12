package rooms

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skirmish/skirmish/bench/rooms/plaza"
	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
)

const (
	tick = time.Second / plaza.Rate
	// turn is how far a player's heading moves each tick, so that no input repeats the last.
	turn = 0.05
	// tolerance is the share by which a player's rates may differ from plaza.Rate, beside
	// a few ticks for reading the counts at any moment.
	tolerance, slackTicks = 0.03, 3
)

var ticket = client.Ticket{Queue: "q", HeroID: 1, LogicVersion: 1}

// tally is one player's counts: their inputs that the server applied, the updates that
// they got, and the entities that they see now.
type tally struct{ Inputs, Updates, Sees int }

// rates is the mean of a crowd's tallies, the first two for each second.
type rates struct{ inputs, updates, sees float64 }

// ratesOf also checks that every single player kept up.
func (b *bench) ratesOf(name string, before, after []tally, elapsed time.Duration) (mean rates) {
	var lagged error
	due, n := elapsed.Seconds()*plaza.Rate, float64(len(after))
	for i, now := range after {
		inputs, updates := float64(now.Inputs-before[i].Inputs), float64(now.Updates-before[i].Updates)
		if off := tolerance*due + slackTicks; min(inputs, updates) < due-off || max(inputs, updates) > due+off {
			lagged = fmt.Errorf("%s: in the time of %.0f ticks a player had %.0f inputs applied and got %.0f updates; is the machine busy?", name, due, inputs, updates)
		}
		mean.inputs += inputs / elapsed.Seconds() / n
		mean.updates += updates / elapsed.Seconds() / n
		mean.sees += float64(now.Sees) / n
	}
	b.lagging.Lock()
	defer b.lagging.Unlock()
	b.lagged = errors.Join(b.lagged, lagged)
	return mean
}

// troop is some clients of Skirmish. If one fails, all stop.
type troop struct {
	ctx    context.Context
	cancel context.CancelFunc
	group  *errgroup.Group
}

// startTroop gives each client HTTP connections of its own, as a real player has.
func startTroop(ctx context.Context, size int, options client.Options, play func(ctx context.Context, number int, c *client.Client) error) troop {
	var t troop
	ctx, t.cancel = context.WithCancel(ctx)
	t.group, t.ctx = errgroup.WithContext(ctx)
	for number := range size {
		t.group.Go(func() error {
			options := options
			options.HTTPClient = &http.Client{Transport: &http.Transport{}}
			defer options.HTTPClient.CloseIdleConnections()
			c, err := client.New(options)
			if err != nil {
				return err
			}
			return play(t.ctx, number, c)
		})
	}
	return t
}

func (t troop) err() error { return context.Cause(t.ctx) }

func (t troop) stop() {
	t.cancel()
	_ = t.group.Wait() // err has told of any failure that mattered
}

// crowd is players who walk for as long as they are left to.
type crowd struct {
	troop
	mu      sync.Mutex
	tallies []tally
}

func startCrowd(ctx context.Context, size int, options client.Options, definition game.Definition) *crowd {
	c := &crowd{tallies: make([]tally, size)}
	c.troop = startTroop(ctx, size, options, func(ctx context.Context, number int, player *client.Client) error {
		room, err := player.Play(ctx, ticket)
		if err != nil {
			return err
		}
		defer room.Close()
		return c.walk(ctx, number, room, definition)
	})
	return c
}

// walk acts once a tick, at a millisecond of the player's own, as players.mjs does.
func (c *crowd) walk(ctx context.Context, number int, room *client.Room, definition game.Definition) error {
	session, err := client.NewStateSession(room, definition)
	if err != nil {
		return err
	}
	due := time.Now().Truncate(tick).Add(time.Duration(number) * time.Millisecond % tick)
	for heading := float64(number); ctx.Err() == nil; heading += turn {
		due = due.Add(tick)
		time.Sleep(time.Until(due))
		if err := session.Steer(plaza.Stick{Heading: heading}); err != nil {
			return err
		}
		if session.Update(); session.Over() {
			result, err := room.Result(ctx)
			return errors.Join(fmt.Errorf("a match ended early: %s", result.Reason), err)
		}
		if me := game.Get[plaza.Walker](session.Scene, session.Avatar()); me != nil {
			now := tally{int(me.Steps), room.Connection().Updates, count[plaza.Walker](session.Scene) + count[plaza.Drifter](session.Scene)}
			c.mu.Lock()
			c.tallies[number] = now
			c.mu.Unlock()
		}
	}
	return nil
}

func count[T any](scene *game.Scene) (n int) {
	for range game.All[T](scene) {
		n++
	}
	return n
}

// read first waits until everyone plays.
func (c *crowd) read() ([]tally, error) {
	for ; c.err() == nil; time.Sleep(tick) {
		c.mu.Lock()
		tallies := slices.Clone(c.tallies)
		c.mu.Unlock()
		if !slices.Contains(tallies, tally{}) {
			return tallies, nil
		}
	}
	return nil, c.err()
}
