package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Task is one call to the store or to a node. The machine fills in the request,
// and whoever makes the call fills in the answer. An Err decides nothing.
type Task interface {
	done(m *Machine, now time.Duration)
}

// Sweep asks for store.Sweep.
type Sweep struct {
	Elapsed, Lease time.Duration

	Err error
}

// Advance asks for store.Advance.
type Advance struct {
	store.Transition

	Swapped bool
	Err     error

	job *job
}

// Call is what every call to a node has.
type Call struct {
	Node, URL string
	// Room and Allocation are empty in a Capacity.
	Room, Allocation string

	Err error

	node *node
	job  *job
}

// Capacity asks a node how much room it has.
type Capacity struct {
	Call

	Answer protocol.Capacity

	sent int // the node's count of creates when it was asked
}

// Create asks a node to host a room.
type Create struct {
	Call
	Request protocol.Create
	// Backfill, if set, is to be sent instead: it asks for one seat in a running room.
	Backfill *protocol.Backfill

	Entry   protocol.Entry
	Refusal protocol.Code // empty if the room was created
}

// Confirm asks a node whether it holds an allocation.
type Confirm struct {
	Call

	Answer protocol.Confirmation
}

// Cancel asks a node to close an allocation.
type Cancel struct {
	Call
}

func (t *Sweep) done(m *Machine, _ time.Duration) {
	m.sweeping, m.sweptLast, m.unswept = false, t.Err == nil, 0
	if t.Err == nil {
		m.listened += t.Elapsed
	}
}

func (t *Capacity) done(m *Machine, now time.Duration) {
	t.node.answered(t, now)
	m.silence.note(t.Err, now)
}

func (t *Advance) done(m *Machine, now time.Duration) {
	j := t.job
	j.busy = false
	if t.Step == store.BeginAttempt {
		// The version tells our attempt from whatever happened to the room right after it.
		if t.Swapped && !j.over && j.room.Version == t.Version+1 && m.drives(j) {
			j.knows = unsent
			return
		}
		j.slot.chosen -= j.rooms()
		m.releaseSlot(j)
	}
	if t.Swapped || j.room.Version != t.Version {
		return
	}
	// Trying again is also reading again: if the step was committed after all,
	// the next swap fails and publishes the room as it is.
	if t.Step == store.Activate {
		j.knows = unactivated
	}
	j.retry.fail(now)
}

func (t *Create) done(m *Machine, _ time.Duration) {
	j := t.job
	j.busy = false
	m.releaseSlot(j)
	switch {
	case t.Err == nil && t.Refusal != "":
		if t.Backfill == nil {
			t.node.refused()
		}
		j.learnGone(t.Allocation, string(t.Refusal))
	case t.Err == nil:
		j.learnCreated(t.Allocation, t.Entry)
	case j.knows == sent:
		j.knows = nothing
	}
}

func (t *Confirm) done(m *Machine, now time.Duration) {
	j := t.job
	j.busy = false
	t.node.questions--
	switch {
	case t.Err == nil && t.Answer.State == protocol.Absent:
		j.learnGone(t.Allocation, string(protocol.Absent))
	case j.room.State == store.Active:
		m.forget(j) // if it is still missing, the next heartbeat says so
	case t.Err == nil && t.Answer.State == protocol.Created:
		j.learnCreated(t.Allocation, t.Answer.Entry)
	case j.room.Attempt().ID == t.Allocation:
		j.retry.fail(now)
	}
}

func (t *Cancel) done(_ *Machine, now time.Duration) {
	j := t.job
	j.busy = false
	t.node.questions--
	if t.Err == nil {
		j.learnGone(t.Allocation, "cancelled")
	} else {
		j.retry.fail(now)
	}
}
