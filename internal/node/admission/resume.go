package admission

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Holders returns who may take each seat of a create: the last to be given it. One who has left has no key.
func Holders(create protocol.Create) []protocol.Seat {
	holders := slices.Clone(create.Seats)
	if create.Resume == nil {
		return holders
	}
	for i, s := range holders {
		if slices.Contains(create.Resume.Left, s.PlayerID) {
			holders[i].Key = ""
		}
	}
	for _, j := range create.Resume.Joiners {
		holders[j.Seat] = j.Player
	}
	return holders
}

// resume makes a new room one whose match has begun, so that it never ends as a no-show.
func (r *room) resume(create protocol.Create) {
	r.started = true
	r.roll = protocol.Resume{Left: slices.Clone(create.Resume.Left), Joiners: slices.Clone(create.Resume.Joiners)}
	for i, holder := range Holders(create) {
		r.seats[i].player, r.seats[i].left = holder.PlayerID, holder.Key == "" && !holder.Bot
	}
	for _, j := range r.roll.Joiners { // until Restored knows better, or an early end would strike those who played
		r.joined = append(r.joined, j.BackfillID)
	}
}

// Inherit takes a room from the journal of an earlier start. Its create has the Roll of that time.
// keyed says that it was played under this attempt, so that its players have their keys.
func (m *Machine) Inherit(now time.Duration, id string, create protocol.Create, keyed bool) {
	r := newRoom(create)
	if m.rooms[id] = r; keyed {
		r.dueAt = now + m.config.JoinTimeout
	}
	for _, s := range r.seats {
		if s.left { // the lobby may not have heard
			m.leavers = append(m.leavers, protocol.Leaver{AllocationID: id, PlayerID: s.player})
		}
	}
}

// Roll returns who has left and joined a running room. It has no epoch.
func (m *Machine) Roll(id string) (roll protocol.Resume) {
	if r := m.rooms[id]; r != nil {
		roll.Left, roll.Joiners = slices.Clone(r.roll.Left), slices.Clone(r.roll.Joiners)
	}
	return roll
}

// Joined lists the backfills whose player has taken the seat.
func (m *Machine) Joined(id string) []string {
	if r := m.rooms[id]; r != nil {
		return slices.Clone(r.joined)
	}
	return nil
}

// strike notes in the roll that a seat's player has left.
func (r *room) strike(seat int) {
	r.roll.Left = append(r.roll.Left, r.seats[seat].player)
	for i := range r.roll.Joiners {
		if j := &r.roll.Joiners[i]; j.Seat == seat {
			j.Player.Key = ""
		}
	}
}

// Patience returns how much longer a resumed room waits for its players. As at a first
// start, the time runs only once they can have their keys.
func (m *Machine) Patience(now time.Duration, id string) (left time.Duration, runs bool) {
	switch r := m.rooms[id]; {
	case r == nil:
		return 0, false
	case r.dueAt != 0:
		return r.dueAt - now, true
	default:
		return m.config.JoinTimeout - r.waited, r.namedIn != 0
	}
}

// Restored squares a resumed room with its checkpoint, which knows these backfills. It returns who has
// each seat there, with no key if they have left since. A joiner whom it does not know is awaited again.
func (m *Machine) Restored(id string, began []protocol.Seat, joined []string) (seated []protocol.Seat) {
	r := m.rooms[id]
	if r == nil {
		return began
	}
	r.joined, seated = joined, slices.Clone(began)
	latest := map[int]protocol.ResumedJoiner{}
	for _, j := range r.roll.Joiners {
		if latest[j.Seat] = j; slices.Contains(joined, j.BackfillID) {
			seated[j.Seat] = j.Player
		}
	}
	for i := range r.seats {
		s := &r.seats[i]
		if j, ok := latest[i]; ok && !s.left && !slices.Contains(joined, j.BackfillID) {
			vacancy := protocol.Vacancy{AllocationID: id, Seat: i}
			s.left, s.joiner = true, &joiner{id: j.BackfillID, Backfill: protocol.Backfill{Vacancy: vacancy, Player: j.Player}}
			m.joiners[j.BackfillID] = s.joiner
		}
		if s.player = seated[i].PlayerID; s.left {
			seated[i].Key = ""
		}
	}
	return seated
}
