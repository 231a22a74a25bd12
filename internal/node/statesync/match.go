// Package statesync holds the rules of a match that the node computes. It lets through the
// players' inputs and commands, runs the game and its bots, feeds each connection and keeps the recording.
//
// It is pure. Its only clock is the count of ticks.
package statesync

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/roster"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/world"
)

// Match is one match of state sync.
type Match struct {
	spec   gamedef.Spec
	setup  wire.Start
	world  *world.World
	game   gamedef.Hosted
	roster *roster.Roster
	seats  []seat

	started bool
	ticks   int                  // since the start; they go on after the end
	events  []gamedef.StateEvent // for the next tick
	tape    *tape                // the replay's
	public  *tape                // the spectators'
	delay   int                  // of spectators, in ticks
	end     *wire.End

	steer  replica.Steer // scratch, like the next two
	update []byte
	input  reflect.Value
}

type seat struct {
	*roster.Seat
	shown  bool       // whether the game has been told that the player is present
	idle   int        // ticks since the player last did something new
	player *link      // nil while they are away
	bot    *bot       // nil unless it plays the seat
	joiner *wire.Seat // nil unless it has changed hands
	allowance
}

// New starts the game, in a match that waits for Start. warn is told of the game's small mistakes.
func New(spec gamedef.Spec, create protocol.Create, warn func(error)) *Match {
	m := &Match{spec: spec, setup: roster.Start(spec, create, wire.StateSync), roster: roster.New(create)}
	m.delay, m.input = roster.SpectatorDelay(spec, create), reflect.New(spec.State.Input).Elem()
	for _, s := range m.roster.Seats {
		m.seats = append(m.seats, seat{Seat: s, shown: true, allowance: newAllowance(spec.FrameRate)})
	}
	m.world = spec.State.NewWorld(m.setup, m.announce, warn)
	m.startTapes()
	m.game = spec.State.New(m.world, m.setup)
	return m
}

// Start begins the match.
func (m *Match) Start() { m.started = true }

// startFor is the Start without what a seat, or a spectator at -1, must not know.
func (m *Match) startFor(seat int) wire.Start {
	start := m.setup
	secret := sha256.Sum256(fmt.Append(nil, start.Seed, seat))
	start.Seed, start.Seats = binary.BigEndian.Uint64(secret[:]), m.seated(seat)
	for i := range start.Seats {
		if i != seat {
			start.Seats[i].Profile, start.Seats[i].Data = nil, nil
		}
	}
	return start
}

// opening is the first messages of a connection.
func (m *Match) opening(seat int) [][]byte {
	return [][]byte{wire.Schema{JSON: m.spec.State.Schema.JSON}.Append(nil), m.startFor(seat).Append(nil)}
}

// Connect seats a new connection, which starts from nothing.
func (m *Match) Connect(join wire.Join) (wire.Welcome, error) {
	s := &m.seats[join.Seat]
	s.Arrive()
	s.idle, s.player = 0, m.newLink(join.Seat, join.Lossy)
	s.player.backlog = append(m.opening(join.Seat), m.tape.replaced()...) // a client that returns keeps its first Start
	return wire.Welcome{Started: m.started, Frames: m.world.Source.Tick()}, nil
}

// Disconnect starts the seat's time away.
func (m *Match) Disconnect(seat int) { m.seats[seat].Present, m.seats[seat].player = false, nil }

// Receive takes a player's message. An error is a wire.Refusal.
func (m *Match) Receive(seat int, message wire.Message) error {
	s := &m.seats[seat]
	switch _, leaves := message.(wire.Leave); {
	case !m.started:
		return wire.Refusef(wire.Malformed, "the match has not started")
	case m.end != nil || !s.Contends() || s.player == nil:
		return nil
	case leaves:
		m.Expel(seat)
		return nil
	}
	active, err := m.receive(s.player, message)
	if active {
		s.idle = 0
	}
	return err
}

func (m *Match) forfeit(seat int) {
	m.roster.Forfeit(seat, m.ticks+1)
	m.seats[seat].player = nil
	m.note(wire.EventForfeit, seat)
}

func (m *Match) note(kind wire.EventKind, seat int) {
	m.events = append(m.events, gamedef.StateEvent{Kind: kind, Seat: seat})
}

// Tick runs one step of the game. Once the match has ended it only moves the clock.
func (m *Match) Tick() {
	if !m.started {
		return
	}
	if m.end == nil {
		m.countAway()
	}
	if m.ticks++; m.end != nil {
		return
	}
	for i := range m.seats {
		m.gather(i)
	}
	m.game.Tick(m.ticks, m.events)
	clear(m.events)
	m.events = m.events[:0]
	for i := range m.seats {
		m.carryOut(i)
	}
	m.world.Commit()
	m.tape.record()
	m.recordPublic()
	m.conclude(m.verdict())
	m.playBots()
}

// countAway forfeits those who have stayed away too long, which may end the match.
func (m *Match) countAway() {
	forfeits := len(m.roster.Forfeits)
	m.conclude(m.roster.CountAway(m.spec.Frames(m.spec.AwayLimit), m.forfeit))
	if len(m.roster.Forfeits) > forfeits {
		m.conclude(m.roster.Walkover())
	}
}

// gather adds a seat's comings and goings to the tick, and its inputs.
func (m *Match) gather(i int) {
	s := &m.seats[i]
	if s.Contends() && s.shown != s.Present {
		kind := wire.EventAway
		if s.shown = s.Present; s.Present {
			kind = wire.EventBack
		}
		m.note(kind, i)
	}
	s.idle++
	s.earn(m.spec.FrameRate)
	m.seatBot(i)
	if s.bot != nil {
		m.takeInputs(s.bot.link, wire.EventBotInput)
		if s.player != nil { // idle, so its inputs say nothing new
			s.player.skipInputs(0)
		}
	} else if s.player != nil {
		m.takeInputs(s.player, wire.EventInput)
	}
}

// verdict returns the result that the game or the clock has given, or nil.
func (m *Match) verdict() *wire.End {
	ranks, limit := m.world.Ranks, m.spec.Frames(m.spec.MatchLimit)
	if ranks == nil && m.ticks >= limit {
		return &wire.End{Outcome: wire.Void, Reason: fmt.Sprintf("the match reached its limit of %d ticks", limit)}
	}
	if ranks == nil {
		return nil
	}
	if err := gamedef.CheckRanks(ranks, m.setup.Teams()); err != nil {
		return &wire.End{Outcome: wire.Void, Reason: "the game is at fault: " + err.Error()}
	}
	return m.roster.Finish(m.roster.Rank(ranks), "the game ended")
}

// conclude ends the match, unless end is nil.
func (m *Match) conclude(end *wire.End) {
	if end == nil {
		return
	}
	if reporter, ok := m.game.Value().(interface{ Report(seat int) any }); ok {
		m.roster.Report(end, reporter.Report)
	}
	m.end = end
}

// Forfeits lists the seats that gave up or stayed away, in order. It only grows.
func (m *Match) Forfeits() []int { return m.roster.Forfeits }

// End is the result, or nil while the match goes on.
func (m *Match) End() *wire.End { return m.end }

// Game is the game's own value.
func (m *Match) Game() any { return m.game.Value() }

// Record returns the match so far, which nothing changes afterwards. It runs none of the game's code.
func (m *Match) Record() *replay.Replay {
	r := &replay.Replay{Start: m.setup, Schema: m.spec.State.Schema.JSON, Stream: m.tape.messages()}
	if m.end != nil {
		r.End = *m.end
	}
	return r
}
