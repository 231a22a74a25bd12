package admission

import (
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Report is a result on its way to POST /v1/rooms/{RoomID}/result. The driver
// stores it, ends the room if that still runs, and sends it until Answered.
type Report struct {
	RoomID string          `json:"room_id"`
	Result protocol.Result `json:"result"`
}

type room struct {
	id      string
	seats   []seat
	started bool
	deadline

	backfill, wants bool     // whether the lobby, and the game too, would have leavers replaced
	joined          []string // the backfills whose player came

	roll  protocol.Resume // who has left and joined, over all its attempts
	dueAt time.Duration   // for a room from the journal: when it stops waiting, whatever the lobby says
}

// deadline is the time that players have to connect.
type deadline struct {
	waited  time.Duration // how much of it is spent
	namedIn uint64        // the last lease that said they had their keys, or zero
}

type seat struct {
	player  string
	present bool
	left    bool
	team    int
	joiner  *joiner // for whom a leaver's seat is kept
}

func newRoom(create protocol.Create) *room {
	r := &room{id: create.RoomID, seats: make([]seat, len(create.Seats)), backfill: create.Backfill}
	for i, s := range create.Seats {
		r.seats[i] = seat{player: s.PlayerID, present: s.Bot, team: s.Team}
	}
	if create.Resume != nil {
		r.resume(create)
	}
	return r
}

func (r *room) absent() (players []string) {
	for _, s := range r.seats {
		if !s.present {
			players = append(players, s.player)
		}
	}
	return players
}

// Join records that a seat's player is connected, and reports whether the match
// has started. It starts, and the join deadline ends, once all are there together.
func (m *Machine) Join(id string, seat int) (started bool) {
	r := m.rooms[id]
	if r == nil {
		return false
	}
	r.seats[seat].present = true
	r.started = r.started || len(r.absent()) == 0
	return r.started
}

// Disconnect records that a seat's player is no longer connected.
func (m *Machine) Disconnect(id string, seat int) {
	if r := m.rooms[id]; r != nil {
		r.seats[seat].present = false
	}
}

// Leave records that a player gave up their seat for good. Heartbeats say so from
// now on. Before the start it ends the room instead, with that player as the
// only no-show, so that the others need not sit out the deadline.
func (m *Machine) Leave(now time.Duration, id string, seat int) (report Report, ended bool) {
	r := m.rooms[id]
	if r == nil || r.seats[seat].left {
		return Report{}, false
	}
	player := r.seats[seat].player
	if !r.started {
		return m.Finish(now, id, protocol.Result{Outcome: protocol.NoShow, Absent: []string{player}, Reason: "a player left before the start"})
	}
	r.seats[seat].left = true
	r.strike(seat)
	m.leavers = append(m.leavers, protocol.Leaver{AllocationID: id, PlayerID: player})
	return Report{}, false
}

// Finish ends a running room with that result. The first ending wins: for a room
// that was closed or has a result already, it reports false.
func (m *Machine) Finish(now time.Duration, id string, result protocol.Result) (report Report, ended bool) {
	r := m.rooms[id]
	if r == nil {
		return Report{}, false
	}
	m.fences.add(now, id)
	m.remove(now, id)
	result.AllocationID, result.Joined = id, r.joined
	report = Report{RoomID: r.id, Result: result}
	m.reports[id] = report
	return report, true
}

// Shutdown drains the node and voids every running room.
func (m *Machine) Shutdown(now time.Duration) []Report {
	m.Drain()
	var reports []Report
	for _, id := range m.Running() {
		report, _ := m.Finish(now, id, protocol.Result{Outcome: protocol.Void, Reason: "the node shut down"})
		reports = append(reports, report)
	}
	return reports
}

// Reports lists the results that await an answer, by allocation id.
func (m *Machine) Reports() []Report {
	reports := make([]Report, 0, len(m.reports))
	for _, id := range slices.Sorted(maps.Keys(m.reports)) {
		reports = append(reports, m.reports[id])
	}
	return reports
}

// Answered takes the lobby's answer to a result: its HTTP status and, for an
// error, its code. It reports whether that was definite, so that the driver may
// delete the result. Otherwise the driver sends it again after RetryAfter.
func (m *Machine) Answered(now time.Duration, id string, status int, code protocol.Code) (definite bool) {
	const ok, conflict = 200, 409
	if status != ok && (status != conflict || code != protocol.CodeStaleAllocation) {
		return false
	}
	if _, ended := m.reports[id]; ended {
		m.fences.add(now, id)
		delete(m.reports, id)
		m.forgetLeavers(id)
	}
	return true
}

// Fallback returns what to send instead of a result that the lobby will never take,
// by the status of its answer: the result without the game's data, and then a void.
// Otherwise the players would stay matched.
func (r Report) Fallback(status int) (_ Report, ok bool) {
	const tooLarge, invalid = 413, 422
	switch result := &r.Result; {
	case status != tooLarge && status != invalid:
		return r, false
	case result.Data != nil:
		result.Data = nil
	case result.Outcome != protocol.Void || result.Flags != nil:
		*result = protocol.Result{AllocationID: result.AllocationID, Joined: result.Joined, Outcome: protocol.Void, Reason: "the lobby refused the result"}
	default:
		return r, false
	}
	return r, true
}

func (m *Machine) forgetLeavers(id string) {
	m.leavers = slices.DeleteFunc(m.leavers, func(l protocol.Leaver) bool { return l.AllocationID == id })
	m.unseated = slices.DeleteFunc(m.unseated, func(j protocol.Joiner) bool { return j.AllocationID == id })
}
