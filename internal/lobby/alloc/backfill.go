package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// A reserved seat in a running room is a job like any other: the store shows it as a room of
// one, which has a Host. Only that node can take it, and it needs no space there.

// jobKey tells a room's job from that of its pending seat.
type jobKey struct {
	room string
	seat bool
}

func keyOf(r *store.Room) jobKey { return jobKey{r.ID, r.Host != nil} }

func (m *Machine) observeSeat(r *store.Room, now time.Duration) {
	if pending := r.Backfill.Pending != nil; pending || m.byID[jobKey{r.ID, true}] != nil {
		m.observeRoom(r.PendingSeat(), pending, now)
	}
}

// rooms is what the job adds to its node's load.
func (j *job) rooms() int {
	if j.room.Host != nil {
		return 0
	}
	return 1
}

// chooseHost is choose for a seat.
func (m *Machine) chooseHost(host *store.Host, now time.Duration) (best *node, awaited bool) {
	switch n := m.node(host.Node); {
	case n == nil || n.unreachable:
		return nil, false
	case now >= n.expires:
		return nil, true
	default:
		return n, false
	}
}

func (j *job) backfill(create protocol.Create) *protocol.Backfill {
	if j.room.Host == nil {
		return nil
	}
	vacancy := protocol.Vacancy{AllocationID: j.room.Host.Allocation, Seat: j.room.Place(0)}
	return &protocol.Backfill{Vacancy: vacancy, Stamp: create.Stamp, Player: create.Seats[0]}
}

// Reaches reports whether a node answers, so that it could be asked to seat a player.
func (s *Space) Reaches(node string) bool { return s.answering[node] }
