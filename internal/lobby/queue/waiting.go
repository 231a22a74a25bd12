package queue

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/trend"
)

// Waiting returns who is queued, by queue.
func (m *Machine) Waiting(wall time.Time) map[string][]trend.Player {
	waiting := map[string][]trend.Player{}
	for _, t := range m.tickets {
		if t.pool != nil {
			waiting[t.pool.queue] = append(waiting[t.pool.queue], trend.Player{Rating: t.rating, Waited: t.waited(wall)})
		}
	}
	return waiting
}
