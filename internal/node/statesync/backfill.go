package statesync

import (
	"cmp"
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/roster"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// WantsJoiners reports whether the game would have a player in a leaver's seat now.
func (m *Match) WantsJoiners() bool { return m.started && m.end == nil && !m.world.Closed }

// Replace puts a player into a seat that was forfeited. The game hears of it in the next tick, and everyone else just before.
func (m *Match) Replace(i int, player protocol.Seat) {
	s, joiner := &m.seats[i], roster.Shown(player)
	s.ForfeitedAt, s.shown, s.allowance, s.joiner = 0, true, newAllowance(m.spec.FrameRate), &joiner
	m.events = append(m.events, gamedef.StateEvent{Kind: wire.EventJoined, Seat: i, Player: &joiner})

	public := joiner
	public.Profile, public.Data = nil, nil
	message := wire.Replacement{Tick: m.world.Source.Tick() + 1, Seat: i, Player: public}.Append(nil)
	m.announce(message, func(int) bool { return true })
	if m.tape.replacements == nil {
		m.tape.replacements = make([][]byte, len(m.seats))
	}
	m.tape.replacements[i] = message
}

// seated returns who has each seat now. Spectators, who are behind, are given those who began.
func (m *Match) seated(viewer int) []wire.Seat {
	seats := slices.Clone(m.setup.Seats)
	for i := 0; viewer >= 0 && i < len(seats); i++ {
		seats[i] = *cmp.Or(m.seats[i].joiner, &seats[i])
	}
	return seats
}

// replaced returns the latest Replacement of each seat that has one.
func (t *tape) replaced() [][]byte {
	return slices.DeleteFunc(slices.Clone(t.replacements), func(message []byte) bool { return message == nil })
}

// Forfeited reports whether a seat was given up, and has no new player.
func (m *Match) Forfeited(seat int) bool { return m.seats[seat].ForfeitedAt != 0 }
