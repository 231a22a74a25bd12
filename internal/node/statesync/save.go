package statesync

import (
	"errors"
	"math"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/saved"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/save"
)

var errCannotResume = errors.New("the game has no Snapshot and Restore methods")

// standing is what a match knows besides its roster, its world and its tape's reels. Connections are
// not in it: their waiting inputs and commands are lost as in any reconnect, and bots start afresh.
type standing struct {
	Ticks  int
	Seats  []savedSeat
	Events []savedEvent
	End    wire.End // zero while the match goes on

	TapeEvents, Replacements [][]byte
	Logged                   int
}

type savedSeat struct {
	Shown, Bot, Joined     bool
	Idle, Inputs, Commands int
	Joiner                 wire.Seat
}

// savedEvent is a forfeit or a join that the game has yet to hear of.
type savedEvent struct {
	Kind   wire.EventKind
	Seat   int
	Player wire.Seat
}

// Save implements room.Resumable. The log is the tape.
func (m *Match) Save(log, state []byte) (newLog, newState []byte, err error) {
	if !m.spec.Resumes() {
		return nil, nil, errCannotResume
	}
	log = m.tape.save(log)
	own, err := save.Marshal(m.standing())
	if err != nil {
		return nil, nil, err
	}
	state, err = m.spec.State.Save(saved.Bytes(m.roster.Save(state), own), m.world, m.game)
	return log, state, err
}

func (m *Match) standing() *standing {
	s := &standing{Ticks: m.ticks, TapeEvents: m.tape.events, Replacements: m.tape.replacements, Logged: m.tape.logged}
	s.Seats = make([]savedSeat, len(m.seats))
	for i, seat := range m.seats {
		s.Seats[i] = savedSeat{seat.shown, seat.bot != nil, seat.joiner != nil, seat.idle, seat.inputs, seat.commands, orZero(seat.joiner)}
	}
	for _, e := range m.events {
		s.Events = append(s.Events, savedEvent{e.Kind, e.Seat, orZero(e.Player)})
	}
	s.End = orZero(m.end)
	return s
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// Restore implements room.Resumable.
func (m *Match) Restore(logs [][]byte, state []byte) (ticks uint32, err error) {
	if !m.spec.Resumes() {
		return 0, errCannotResume
	}
	var s standing
	from := saved.NewReader(state)
	m.roster.Restore(from)
	own, game := from.Bytes(), from.Rest()
	if from.Close() != nil || save.Unmarshal(own, &s) != nil || !m.fits(&s) {
		return 0, saved.ErrMalformed
	}
	m.stand(&s)
	if err := m.spec.State.Restore(game, m.world, m.game, m.seated(0)); err != nil {
		return 0, err
	}
	ticks = m.world.Source.Tick()
	if int64(ticks) > int64(m.ticks) || int(ticks) < m.ticks && m.end == nil {
		return 0, saved.ErrMalformed
	}
	m.tape.events, m.tape.replacements, m.tape.logged = s.TapeEvents, s.Replacements, s.Logged // and not what the constructor emitted
	if err := m.tape.restore(logs, ticks); err != nil {
		return 0, err
	}
	m.restorePublic()
	for i, seat := range s.Seats {
		if seat.Bot {
			m.seats[i].bot = m.newBot(i)
		}
	}
	m.Start()
	return ticks, nil
}

// fits reports whether a standing can be this match's.
func (m *Match) fits(s *standing) bool {
	seats := len(m.seats)
	ok := s.Ticks >= 0 && s.Ticks < math.MaxInt32 && len(s.Seats) == seats && (s.Replacements == nil || len(s.Replacements) == seats)
	for _, seat := range s.Seats {
		ok = ok && seat.Inputs >= 0 && (!seat.Bot || m.spec.PlaysBots())
	}
	for _, e := range s.Events {
		ok = ok && e.Seat >= 0 && e.Seat < seats
	}
	return ok
}

func (m *Match) stand(s *standing) {
	if m.ticks = s.Ticks; s.End.Outcome != 0 {
		m.end = &s.End
	}
	for i, was := range s.Seats {
		seat := &m.seats[i]
		if seat.shown, seat.idle, seat.allowance = was.Shown, was.Idle, (allowance{was.Inputs, was.Commands}); was.Joined {
			seat.joiner = &was.Joiner
		}
	}
	for _, e := range s.Events {
		event := gamedef.StateEvent{Kind: e.Kind, Seat: e.Seat}
		if e.Kind == wire.EventJoined {
			event.Player = &e.Player
		}
		m.events = append(m.events, event)
	}
}

// Expel implements room.Resumable.
func (m *Match) Expel(seat int) {
	if m.end == nil && m.seats[seat].Contends() {
		m.forfeit(seat)
		m.conclude(m.roster.Walkover())
	}
}

// Overstay implements room.Resumable.
func (m *Match) Overstay(seat int) { m.roster.Overstay(seat) }
