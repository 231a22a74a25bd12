package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// Among several lobbies each keeps a job for every reserved room, so that it counts their
// space and their ready checks. It works only on those that it drives.

func (m *Machine) drives(j *job) bool { return m.leases.Drives(&j.room) }

// unanswered is unconfirmed for any lobby's job. Another's create is on its way until it must have timed out.
func (m *Machine) unanswered(j *job) bool {
	return j.unconfirmed() && (m.drives(j) || m.sweptAt-j.since > m.timeout)
}

func (m *Machine) observeLeases(leases *store.Leases) {
	m.leases = leases
	for _, j := range m.jobs {
		if !m.drives(j) {
			m.dropUnsent(j)
		}
	}
}

// countForeign adds another lobby's new attempt to its node's load, until the node's next answer.
func (m *Machine) countForeign(before, after *store.Room) {
	if attempt := after.Attempt(); after.Host == nil && attempt.ID != before.Attempt().ID && !m.leases.Drives(after) {
		if n := m.node(attempt.Node); n != nil {
			n.sent++
		}
	}
}

// forgetForeign drops the jobs of other lobbies that a sweep no longer lists. Their end may have been missed.
func (m *Machine) forgetForeign(swept []store.RoomChange) {
	listed := make(map[string]bool, len(swept))
	for i := range swept {
		listed[swept[i].ID] = true
	}
	for _, j := range m.jobs {
		if !listed[j.room.ID] && !m.drives(j) {
			m.forget(j)
		}
	}
}

// strandedAfter is long enough for every node to be asked again, so that one lost answer moves no work.
const strandedAfter = 3 * askEvery

// silence is the questions that have failed since any node last answered one.
type silence struct {
	begun       bool
	first, last time.Duration
}

func (s *silence) note(err error, now time.Duration) {
	if err == nil || !s.begun {
		s.begun, s.first = err != nil, now
	}
	s.last = now
}

// Stranded is for store.Witness.
func (m *Machine) Stranded() bool {
	return len(m.nodes) > 0 && m.silence.last-m.silence.first >= strandedAfter
}

// Placing reports whether a room is between the choice of a node and its activation. A lobby
// that took it over now would have to ask the node, which might then never create it.
func (m *Machine) Placing() bool {
	for _, j := range m.jobs {
		if !j.over && m.drives(j) && (j.slot != nil || j.knows == created) {
			return true
		}
	}
	return false
}
