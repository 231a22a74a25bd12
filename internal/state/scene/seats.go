package scene

import (
	"fmt"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// seating is the part of a Scene that follows who has which seat.
type seating struct {
	replacedAt map[int]uint32 // ticks, by seat
	onJoin     []func(seat int)
}

// OnJoin adds a callback for when a seat has a new player, which Start then shows.
func (s *Scene) OnJoin(f func(seat int)) { s.onJoin = append(s.onJoin, f) }

// replace passes over a repeat, and over the older news that a spectator gets after reconnecting.
func (s *Scene) replace(m wire.Replacement) error {
	if m.Seat >= len(s.Start.Seats) {
		return fmt.Errorf("seat %d has a new player, and the match has %d seats", m.Seat, len(s.Start.Seats))
	}
	if m.Tick < s.replacedAt[m.Seat] || m.Player.PlayerID == s.Start.Seats[m.Seat].PlayerID {
		return nil
	}
	if s.replacedAt == nil {
		s.replacedAt = map[int]uint32{}
	}
	s.replacedAt[m.Seat], s.Start.Seats[m.Seat] = m.Tick, m.Player
	for _, f := range s.onJoin {
		f(m.Seat)
	}
	return nil
}
