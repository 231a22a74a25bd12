// Package gametest runs a game with fake players in virtual time, on the code that a
// node and a client really use. A match of minutes takes milliseconds, and the same
// options always give the same match.
//
// Start with [Sync], which finds most causes of desyncs by itself.
package gametest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/pacing"
	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// RenderInterval is the time between a fake player's views: 60 a second.
const RenderInterval = time.Second / 60

// Options describes a match. The zero value is the game's own teams on a perfect network.
type Options struct {
	Seed uint64
	// Seats replaces the game's teams, in which every hero is 1. The node plays those marked Bot.
	Seats []game.Seat
	// Settings is the queue's JSON for the game.
	Settings json.RawMessage
	// LogicVersion is the game's latest if zero.
	LogicVersion int
	// RoundTrip is each player's. Jitter holds each message up by as much again, at most.
	RoundTrip, Jitter time.Duration
	// Predict turns prediction on for every player.
	Predict bool
}

// Match is a room and its players, for a game whose simulation is S and whose input is I.
// A panic in the game passes through to the test.
type Match[S, I any] struct {
	// Players is indexed by seat, and nil where that is a bot's.
	Players []*Player[S, I]

	players []*Player[S, I] // without the gaps
	spec    gamedef.Spec
	options Options
	node    *lockstep.Match
	rng     *rand.Rand
	err     error // the first thing that went wrong with a player

	now            time.Duration
	ticks, renders int
}

// New starts a match, with every player connected and none sending anything.
func New[S, I any](definition game.Definition, options Options) (*Match[S, I], error) {
	return start[S, I](gamedef.Of(definition), options)
}

func start[S, I any](spec gamedef.Spec, options Options) (*Match[S, I], error) {
	if err := gamedef.Typed[S, I](spec); err != nil {
		return nil, err
	}
	create, err := options.create(spec)
	if err != nil {
		return nil, err
	}
	m := &Match[S, I]{spec: spec, options: options, node: lockstep.New(spec, create), rng: rand.New(rand.NewPCG(options.Seed, 0))}
	m.node.Start()
	m.Players = make([]*Player[S, I], len(create.Seats))
	for seat, s := range create.Seats {
		if !s.Bot {
			p := &Player[S, I]{match: m, seat: seat}
			m.Players[seat], m.players = p, append(m.players, p)
			p.Restart()
		}
	}
	return m, m.err
}

func (o Options) create(spec gamedef.Spec) (protocol.Create, error) {
	create := protocol.Create{Seed: o.Seed, Settings: o.Settings, LogicVersion: cmp.Or(o.LogicVersion, spec.LatestVersion())}
	if o.RoundTrip < 0 || o.Jitter < 0 || len(o.Seats) > protocol.MaxSeats {
		return create, fmt.Errorf("a round trip of %v, a jitter of %v and %d seats: none may be negative, and the most seats is %d",
			o.RoundTrip, o.Jitter, len(o.Seats), protocol.MaxSeats)
	}
	seats := o.Seats
	if len(seats) == 0 {
		for seat := range spec.Teams * spec.TeamSize {
			seats = append(seats, game.Seat{PlayerID: fmt.Sprint("player", seat), Team: seat / spec.TeamSize, HeroID: 1, Rating: 1500})
		}
	}
	for seat, s := range seats {
		if s.Team < 0 || s.Team >= len(seats) {
			return create, fmt.Errorf("seat %d is on team %d; teams count from 0, and there are %d seats", seat, s.Team, len(seats))
		}
		if s.Bot && !spec.PlaysBots() {
			return create, fmt.Errorf("seat %d is a bot's, which needs a verified game with a Bot method", seat)
		}
		create.Seats = append(create.Seats, protocol.Seat{
			PlayerID: s.PlayerID, Team: s.Team, HeroID: s.HeroID, Rating: s.Rating,
			Bot: s.Bot, Name: s.Name, Profile: s.Profile, Data: s.Data, Role: s.Role,
		})
	}
	return create, gamedef.CheckContent(create)
}

// Autoplay hands every seat to the game's bot. See [Player.Autoplay].
func (m *Match[S, I]) Autoplay() {
	for _, p := range m.players {
		p.Autoplay(true)
	}
}

// Run lets time pass.
func (m *Match[S, I]) Run(d time.Duration) {
	until := m.now + d
	for {
		tick := time.Duration(m.ticks+1) * time.Second / time.Duration(m.spec.FrameRate)
		render := time.Duration(m.renders+1) * RenderInterval
		if min(tick, render) > until {
			m.now = max(m.now, until)
			return
		}
		m.now = min(tick, render)
		for _, p := range m.players {
			p.reachNode()
		}
		if m.now == tick {
			m.ticks++
			m.node.Tick()
		}
		for _, p := range m.players {
			p.leaveNode()
			if m.now == render {
				p.render()
			}
		}
		if m.now == render {
			m.renders++
		}
	}
}

// Finish runs the match to its end, which the game's MatchLimit bounds. The error is the
// first that a player met, such as an input that is too large.
func (m *Match[S, I]) Finish() (game.Result, error) {
	for m.node.End() == nil && m.err == nil {
		m.Run(RenderInterval)
	}
	if m.err != nil {
		return game.Result{}, m.err
	}
	m.Run(m.options.RoundTrip + m.options.Jitter + 2*pacing.MaxDelay) // the players see the end
	return playout.Result(*m.node.End()), nil
}

// Replay returns the replay file of the match so far.
func (m *Match[S, I]) Replay() ([]byte, error) {
	record := m.node.Record()
	if record.End.Outcome == 0 {
		record.End = wire.End{Outcome: wire.Void, Reason: "the recording stopped"}
	}
	return record.Encode()
}
