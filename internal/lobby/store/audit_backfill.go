package store

import (
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// checkBackfill wants each joiner in the team and seat of somebody who left, and so no seat with two players.
func (a *auditor) checkBackfill(r *Room) {
	seats := r.Seats
	if b := &r.Backfill; b.orNil() != nil && r.State != Active {
		a.report("room %q is %s, and looks for players", r.ID, r.State)
	} else if b.Pending != nil {
		seats = append(slices.Clone(seats), b.Pending.Joiner)
		a.hold(b.Pending.Joiner.Player, heldSeat{room: r.ID, state: protocol.Allocating})
	}
	holders := slices.Clone(r.Starters())
	for i := len(holders); i < len(seats); i++ {
		switch s := seats[i]; {
		case !r.Setup.Backfill || s.Late == nil || s.Late.Seat < 0 || s.Late.Seat >= len(holders):
			a.report("room %q has player %s in a seat that it could not offer", r.ID, s.Player)
		case !holders[s.Late.Seat].Left || holders[s.Late.Seat].Team != s.Team:
			a.report("room %q gave seat %d to player %s, though it was taken or is on another team", r.ID, s.Late.Seat, s.Player)
		case slices.ContainsFunc(seats[:i], func(earlier Seat) bool { return earlier.Player == s.Player }):
			a.report("room %q has seated player %s twice", r.ID, s.Player)
		default:
			holders[s.Late.Seat] = s
		}
	}
	for _, place := range r.Backfill.Vacant {
		if place < 0 || place >= len(holders) || !holders[place].Left {
			a.report("room %q offers seat %d, which nobody has left", r.ID, place)
		}
	}
}
