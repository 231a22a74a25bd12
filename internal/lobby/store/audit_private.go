package store

import (
	"maps"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// checkPrivateRooms wants rooms and players to agree on who is where, and members to be
// idle or in their room's own match. Codes stay out of the report, since they let anyone join.
func (a *auditor) checkPrivateRooms() {
	type place struct{ private, match string }
	listed := map[PlayerID]place{}
	a.each(func(row Scanner) error {
		var r PrivateRoom
		var state RoomState
		var setup Setup
		if err := row.Scan(&r.ID, &r.RoomID, (*string)(&state), decoded{&setup}, decoded{&r.Members}); err != nil || len(r.Members) == 0 {
			a.report("private room %q has no members that can be read", r.ID)
		} else if r.RoomID != "" && (!state.Live() || !setup.Private) {
			a.report("private room %q waits for room %q, which is no live private match", r.ID, r.RoomID)
		}
		for _, m := range r.Members {
			if other, twice := listed[m.Player]; twice {
				a.report("player %s is in private room %q and in %q", m.Player, other.private, r.ID)
			}
			listed[m.Player] = place{r.ID, r.RoomID}
		}
		return nil
	}, `SELECT p.id, p.room_id, coalesce(r.state, ''), r.setup, p.members FROM private_rooms p LEFT JOIN rooms r ON r.id = p.room_id ORDER BY p.id`)
	a.each(func(row Scanner) error {
		var p Player
		if scanPlayer(row, &p) != nil {
			return nil // checkPlayers reports it
		}
		switch at := listed[p.ID]; {
		case at.private != p.Private:
			a.report("player %s is in private room %q, which does not list them", p.ID, p.Private)
		case p.Banned:
			a.report("player %s is banned, and in private room %q", p.ID, p.Private)
		case p.State == protocol.Queued || p.RoomID != "" && p.RoomID != at.match:
			a.report("player %s is in private room %q, and %s elsewhere", p.ID, p.Private, p.State)
		}
		delete(listed, p.ID)
		return nil
	}, selectPlayers+`WHERE private_room <> '' ORDER BY id`)
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		a.report("private room %q lists player %s, who is not in it", listed[id].private, id)
	}
}
