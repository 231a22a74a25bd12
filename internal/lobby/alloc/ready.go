package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// A ready check runs on the clock of the leases: the sum of the sweeps that succeeded. So it stands
// still while the lobby or its store is down and no answer could get in, and a restart begins it anew.

// listenedBy is that clock's reading once the sweeps have caught up with now.
func (m *Machine) listenedBy(now time.Duration) time.Duration {
	return m.listened + m.unswept + min(now-m.sweptAt, 2*m.sweepEvery())
}

// awaitReady ends a ready check whose time is up.
func (m *Machine) awaitReady(j *job) Task {
	if m.listened < j.readyBy {
		return nil
	}
	return j.advance(store.Transition{Step: store.ExpireReadyCheck})
}

// ReadyLeft is how long a room's players still have to accept.
func (m *Machine) ReadyLeft(r *store.Room, now time.Duration) time.Duration {
	timeout := r.Setup.ReadyCheck.Timeout
	if j := m.byID[keyOf(r)]; j != nil {
		return min(max(j.readyBy-m.listenedBy(now), 0), timeout)
	}
	return timeout
}
