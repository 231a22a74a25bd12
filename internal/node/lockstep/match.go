// Package lockstep holds the rules of a relay match: it orders inputs into
// frames, keeps them, and decides the result from forfeits and votes.
//
// It is pure. Its only clock is the frame count, so a node that was paused blames
// nobody for the pause.
package lockstep

import (
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// InputRate is the bytes of input a second that a seat may put into frames, and
	// the most it can save up. It holds the log to 15 MB a seat an hour.
	InputRate = 4096
	// MinInputCost is what the smallest input counts as, which allows 128 a second.
	MinInputCost = 32
)

// Match is one relay match.
type Match struct {
	rate                            int
	maxFrames, awayLimit, voteLimit int // in frames

	start    []byte
	started  bool
	log      frameLog
	events   []wire.Event // of the frame being built
	seats    []seat
	teams    int
	forfeits []int  // seats, in the order in which they forfeited
	voting   int    // frames for which the missing votes have been awaited
	judged   [2]int // the turnout when votes were last counted; only a change calls for a recount
	end      *wire.End
}

type seat struct {
	team int

	present bool
	shown   bool // whether the frames so far say that the seat is present
	away    int  // frames since it last was

	hasStart bool // on this connection
	held     int  // frames

	taken   uint32 // inputs, ever
	pending [][]byte
	credit  int // bytes of input that it may spend, times the frame rate

	vote        []int
	forfeitedAt int // the frame that says so, or zero
}

// New makes a match that waits for Start.
func New(spec gamedef.Spec, create protocol.Create) *Match {
	frames := func(d time.Duration) int { return max(1, int(d*time.Duration(spec.FrameRate)/time.Second)) }
	m := &Match{
		rate:      spec.FrameRate,
		maxFrames: frames(spec.MatchLimit),
		awayLimit: frames(spec.AwayLimit),
		voteLimit: frames(spec.VoteLimit),
	}
	start := wire.Start{Mode: wire.Relay, FrameRate: spec.FrameRate, LogicVersion: create.LogicVersion, Seed: create.Seed}
	for _, s := range create.Seats {
		m.seats = append(m.seats, seat{team: s.Team, shown: true, credit: InputRate * m.rate})
		m.teams = max(m.teams, s.Team+1)
		start.Seats = append(start.Seats, wire.Seat{Team: s.Team, HeroID: s.HeroID, Rating: s.Rating, PlayerID: s.PlayerID})
	}
	m.start = start.Append(nil)
	return m
}

// Start begins the match.
func (m *Match) Start() { m.started = true }

// Connect seats a new connection, which is fed from the first frame that it lacks.
func (m *Match) Connect(join wire.Join) (wire.Welcome, error) {
	if int64(join.Frames) > int64(m.log.len()) {
		return wire.Welcome{}, wire.Refusef(wire.Malformed, "the client holds %d frames, but the match has only %d", join.Frames, m.log.len())
	}
	s := &m.seats[join.Seat]
	s.present, s.away, s.hasStart, s.held = true, 0, false, int(join.Frames)
	return wire.Welcome{Started: m.started, Inputs: s.taken}, nil
}

// Disconnect starts the seat's time away.
func (m *Match) Disconnect(seat int) { m.seats[seat].present = false }

// Receive takes a player's message. An error is a wire.Refusal.
func (m *Match) Receive(seat int, message wire.Message) error {
	if !m.started {
		return wire.Refusef(wire.Malformed, "the match has not started")
	}
	if m.end != nil || m.seats[seat].forfeitedAt != 0 {
		return nil
	}
	switch message := message.(type) {
	case wire.Input:
		return m.input(&m.seats[seat], message.Data)
	case wire.Vote:
		return m.vote(&m.seats[seat], message.Ranks)
	case wire.Leave:
		m.forfeit(seat)
		m.decide()
		return nil
	}
	return wire.Refusef(wire.Malformed, "a player in a relay match may send only input, a vote or a leave")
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

// Tick closes the next frame.
func (m *Match) Tick() {
	if !m.started || m.end != nil {
		return
	}
	m.countAway()
	for i := range m.seats {
		if m.seats[i].forfeitedAt == 0 {
			m.gather(i)
		}
	}
	m.log.add(m.events)
	clear(m.events)
	m.events = m.events[:0]

	if voters, electorate := m.turnout(); 2*voters >= electorate {
		m.voting++
	} else {
		m.voting = 0
	}
	m.decide()
}

// gather adds a seat's comings and goings to the frame, and as many of its inputs
// as its allowance covers. The rest wait.
func (m *Match) gather(i int) {
	s := &m.seats[i]
	if s.shown != s.present {
		kind := wire.EventAway
		if s.shown = s.present; s.present {
			kind = wire.EventBack
		}
		m.events = append(m.events, wire.Event{Kind: kind, Seat: i})
	}
	s.credit = min(s.credit+InputRate, InputRate*m.rate)
	spent := 0
	for _, data := range s.pending {
		cost := max(MinInputCost, wire.EventHeader+len(data)) * m.rate
		if cost > s.credit {
			break
		}
		s.credit -= cost
		spent++
		m.events = append(m.events, wire.Event{Kind: wire.EventInput, Seat: i, Data: data})
	}
	waiting := copy(s.pending, s.pending[spent:])
	clear(s.pending[waiting:])
	s.pending = s.pending[:waiting]
}

// Feed sends a seat what it lacks for as long as send takes it, and reports
// whether that was everything.
func (m *Match) Feed(seat int, send func([]byte) bool) (caughtUp bool) {
	if !m.started {
		return true
	}
	s := &m.seats[seat]
	if s.hasStart = s.hasStart || send(m.start); !s.hasStart {
		return false
	}
	s.held = m.log.feed(s.held, send)
	return s.held == m.log.len()
}

// Forfeits lists the seats that gave up or stayed away, in order. It only grows.
func (m *Match) Forfeits() []int { return m.forfeits }

// End is the result, or nil while the match goes on.
func (m *Match) End() *wire.End { return m.end }
