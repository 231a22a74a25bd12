// Package lockstep holds the rules of a lockstep match: it orders inputs into frames,
// keeps them, judges the players' checksums and decides the result. In a relay match
// the players' majority is the judge, in a verified one the node's own simulation.
//
// It is pure. Its only clock is the count of ticks, so a node that was paused blames
// nobody for the pause.
package lockstep

import (
	"cmp"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/roster"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/kit/fixed"
)

const (
	// InputRate is the bytes of input a second that a seat may put into frames, and
	// the most it can save up. It holds the log to 15 MB a seat an hour.
	InputRate = 4096
	// MinInputCost is what the smallest input counts as, which allows 128 a second.
	MinInputCost = 32
)

// Match is one lockstep match.
type Match struct {
	spec  gamedef.Spec
	setup wire.Start
	start []byte // setup on the wire
	teams int
	delay int // of spectators, in frames

	started bool
	ticks   int // since the start; they go on after the last frame
	log     frameLog
	events  []wire.Event // of the frame being built
	seats   []seat
	roster  *roster.Roster

	sim      gamedef.Simulation // nil in a relay match
	rng      fixed.Rand         // the bot's
	snapshot snapshot
	sums     sums
	saving   saving

	voting int    // frames for which the missing votes have been awaited
	judged [2]int // the turnout when votes were last counted; only a change calls for a recount
	ruling *ruling
	end    *wire.End
}

type seat struct {
	*roster.Seat

	shown bool // whether the frames so far say that the seat is present
	idle  int  // frames since its last input
	bot   bool // whether the bot plays it

	feed    feed   // of this connection
	checked uint32 // the frame of this connection's last checksum
	warned  bool   // whether this connection has been told of a desync

	taken   uint32 // inputs, ever
	logged  uint32 // those of them that are in frames
	pending [][]byte
	credit  int // bytes of input that it may spend, times the frame rate

	vote []int
	flag wire.Flag // with no Offence while there is none
}

// New makes a match that waits for Start.
func New(spec gamedef.Spec, create protocol.Create) *Match {
	m := &Match{spec: spec, roster: roster.New(create), rng: fixed.NewRand(^create.Seed), judged: [2]int{-1, -1}}
	m.setup = roster.Start(spec, create, wire.Relay)
	m.setup.ChecksumEvery = cmp.Or(spec.ChecksumEvery, spec.FrameRate)
	for _, s := range m.roster.Seats {
		m.seats = append(m.seats, seat{Seat: s, bot: s.Filled, shown: true, credit: InputRate * spec.FrameRate})
	}
	if spec.Kind == gamedef.Verified {
		m.setup.Mode = wire.Verified
		m.sim = spec.Rules.New(m.setup)
	}
	m.start, m.teams = m.setup.Append(nil), m.setup.Teams()
	m.delay = roster.SpectatorDelay(spec, create)
	return m
}

// frames converts one of the game's limits.
func (m *Match) frames(d time.Duration) int { return m.spec.Frames(d) }

// Start begins the match.
func (m *Match) Start() { m.started = true }

// Connect seats a new connection, which is fed from the first frame that it lacks.
func (m *Match) Connect(join wire.Join) (wire.Welcome, error) {
	feed, err := m.newFeed(join)
	if err != nil {
		return wire.Welcome{}, err
	}
	s := &m.seats[join.Seat]
	s.Arrive()
	s.idle, s.feed, s.checked, s.warned = 0, feed, 0, false
	return wire.Welcome{Started: m.started, Inputs: s.taken, Frames: uint32(m.log.len())}, nil
}

// Disconnect starts the seat's time away.
func (m *Match) Disconnect(seat int) { m.seats[seat].Present = false }

// Receive takes a player's message. An error is a wire.Refusal.
func (m *Match) Receive(seat int, message wire.Message) (err error) {
	if !m.started {
		return wire.Refusef(wire.Malformed, "the match has not started")
	}
	if m.end != nil || m.seats[seat].ForfeitedAt != 0 {
		return nil
	}
	switch message := message.(type) {
	case wire.Input:
		return m.input(&m.seats[seat], message.Data)
	case wire.Checksum:
		err = m.checksum(seat, message)
	case wire.Vote:
		err = m.vote(seat, message.Ranks)
	case wire.Leave:
		m.leave(seat)
	default:
		return wire.Refusef(wire.Malformed, "a player in a lockstep match may send only input, checksums, a vote or a leave")
	}
	m.decide()
	return err
}

func (m *Match) input(s *seat, data []byte) error {
	if len(s.pending) == wire.MaxPendingInputs {
		return wire.Refusef(wire.Flooded, "%d inputs wait for a frame already; a seat may send %d bytes a second", len(s.pending), InputRate)
	}
	s.taken++
	s.pending = append(s.pending, data)
	if voters, electorate := m.turnout(); s.vote == nil && 2*voters == electorate {
		m.voting = 0 // half the room is still playing, so the votes may be premature
	}
	return nil
}

// Tick closes the next frame. Once the match is decided it only moves the clock.
func (m *Match) Tick() {
	if !m.started {
		return
	}
	m.ticks++
	if m.playing() {
		m.countAway()
	}
	if m.playing() {
		m.closeFrame()
		m.awaitVotes()
	}
	m.decide()
}

func (m *Match) playing() bool { return m.ruling == nil && m.end == nil }

func (m *Match) closeFrame() {
	for i := range m.seats {
		if m.seats[i].Contends() {
			m.gather(i)
		}
	}
	if m.spec.StandIn || m.roster.Players < len(m.seats) {
		m.playBots()
	}
	frame := wire.Frame{Number: uint32(m.log.len() + 1), Events: m.events}
	m.log.add(frame) // first, so that the replay holds a frame which makes the game panic
	if m.sim != nil {
		m.sim.Step(frame)
		m.settle(frame.Number, m.sim.Checksum())
		m.ruleBySimulation()
	}
	clear(m.events)
	m.events = m.events[:0]
}

// gather adds a seat's comings and goings to the frame, and as many of its inputs
// as its allowance covers. The rest wait.
func (m *Match) gather(i int) {
	s := &m.seats[i]
	if s.shown != s.Present {
		kind := wire.EventAway
		if s.shown = s.Present; s.Present {
			kind = wire.EventBack
		}
		m.events = append(m.events, wire.Event{Kind: kind, Seat: i})
	}
	if s.idle++; len(s.pending) > 0 {
		s.idle = 0
	}
	if s.bot && !m.vacant(s) {
		s.bot = false
		m.events = append(m.events, wire.Event{Kind: wire.EventBotOut, Seat: i})
	}
	rate := m.spec.FrameRate
	s.credit = min(s.credit+InputRate, InputRate*rate)
	spent := 0
	for _, data := range s.pending {
		cost := max(MinInputCost, wire.EventHeader+len(data)) * rate
		if cost > s.credit {
			break
		}
		s.credit -= cost
		s.logged++
		spent++
		m.events = append(m.events, wire.Event{Kind: wire.EventInput, Seat: i, Data: data})
	}
	waiting := copy(s.pending, s.pending[spent:])
	clear(s.pending[waiting:])
	s.pending = s.pending[:waiting]
}

// Forfeits lists the seats that gave up or stayed away, in order. It only grows.
func (m *Match) Forfeits() []int { return m.roster.Forfeits }

// End is the result, or nil while the match goes on.
func (m *Match) End() *wire.End { return m.end }

// Simulation is the node's own, or nil in a relay match.
func (m *Match) Simulation() gamedef.Simulation { return m.sim }

// Record returns the match so far, which nothing changes afterwards. It runs none
// of the game's code, so it works after a panic.
func (m *Match) Record() *replay.Replay {
	r := &replay.Replay{Start: m.setup, Frames: m.log.frames, Checksums: m.sums.list()}
	if m.end != nil {
		r.End = *m.end
	}
	return r
}
