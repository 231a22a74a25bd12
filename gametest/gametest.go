// Package gametest runs a game with fake players in virtual time, on the code that a
// node and a client really use. A match of minutes takes milliseconds, and the same
// options always give the same match.
//
// For lockstep use [New], and start with [CheckSync], which finds most causes of desyncs by itself.
// For state sync use [NewState], and [CheckResume] to check that a match survives its node.
package gametest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/protocol"
)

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
	// Predict turns prediction on for every player of a lockstep game.
	Predict bool
	// Loss is the share of updates and inputs that are lost in state sync. Above zero, they may also overtake each other.
	Loss float64
}

// Match is a room and its players, for a game whose simulation is S and whose input is I.
// A panic in the game passes through to the test.
type Match[S, I any] struct {
	// Players is indexed by seat, and nil where that is a bot's.
	Players []*Player[S, I]

	players []*Player[S, I] // without the gaps
	node    *lockstep.Match
	session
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
	m := &Match[S, I]{session: newSession(spec, options, create), node: lockstep.New(spec, create)}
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
	if !(o.Loss >= 0 && o.Loss <= 1) {
		return create, fmt.Errorf("the loss is %v; it must be from 0 to 1", o.Loss)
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
			return create, fmt.Errorf("seat %d is a bot's, but the game %s", seat, spec.WhyNoBots())
		}
		create.Seats = append(create.Seats, seatOf(s))
	}
	return create, gamedef.CheckContent(create)
}

func seatOf(s game.Seat) protocol.Seat {
	return protocol.Seat{
		PlayerID: s.PlayerID, Team: s.Team, HeroID: s.HeroID, Rating: s.Rating,
		Bot: s.Bot, Name: s.Name, Profile: s.Profile, Data: s.Data, Role: s.Role,
	}
}

// Autoplay hands every seat to the game's bot. See [Player.Autoplay].
func (m *Match[S, I]) Autoplay() {
	for _, p := range m.players {
		p.Autoplay(true)
	}
}

// Run lets time pass.
func (m *Match[S, I]) Run(d time.Duration) { run(&m.session, d, m.players, m.node.Tick) }

// Finish runs the match to its end, which the game's MatchLimit bounds. The error is the
// first that a player met, such as an input that is too large.
func (m *Match[S, I]) Finish() (game.Result, error) {
	return m.finish(m.Run, m.node.End)
}

// Replay returns the replay file of the match so far.
func (m *Match[S, I]) Replay() ([]byte, error) { return encode(m.node.Record()) }
