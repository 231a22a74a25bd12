package alloc

import (
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// An interrupted room is reserved again, and is a job like any other. It goes before new rooms, and
// it has no queue to go back to: it waits for a node, and asks one again, until the store gives it up.

// urgency orders the jobs' turns at the concurrency slots.
func (j *job) urgency() int {
	if j.room.Resuming() {
		return 0
	}
	return 1
}

// rulesOut reports whether a node has had its one chance at a room.
func rulesOut(r *store.Room, n *node) bool { return !r.Resuming() && r.Tried(n.ID) }

// prefers is before, except that a node which has let the room down comes last.
func prefers(r *store.Room, n, other *node) bool {
	if spurned := r.Spurns(other.ID); spurned != r.Spurns(n.ID) {
		return spurned
	}
	return n.before(other)
}

// addResume adds the room's key to a create and, if the match has begun, what became of its seats since.
func addResume(request *protocol.Create, r *store.Room) {
	if r.Attempt().Saves {
		request.RoomKey = r.Resume.Key
	}
	if !r.Resuming() {
		return
	}
	resume, starters := &protocol.Resume{Epoch: r.Epoch()}, len(r.Starters())
	for i, seat := range r.Seats {
		if seat.Left {
			resume.Left = append(resume.Left, seat.ID())
		}
		if i >= starters {
			resume.Joiners = append(resume.Joiners, protocol.ResumedJoiner{BackfillID: seat.Late.Backfill, Seat: seat.Late.Seat, Player: request.Seats[i]})
		}
	}
	request.Seats, request.Resume = request.Seats[:starters], resume
}
