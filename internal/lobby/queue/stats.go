package queue

import (
	"maps"
	"math"
	"time"
)

// Stats is a count of what is waiting.
type Stats struct {
	// Tickets is by queue and logic version. Each configured queue is there, even if empty.
	Tickets map[string]map[int]int
	// LongestWait is that of the oldest ticket, by queue.
	LongestWait map[string]time.Duration
	// Widenings is how often a ticket's window has grown, by queue.
	Widenings map[string]int
}

// Stats counts the tickets.
func (m *Machine) Stats(wall time.Time) Stats {
	s := Stats{Tickets: map[string]map[int]int{}, LongestWait: map[string]time.Duration{}, Widenings: maps.Clone(m.widenings)}
	for name := range *m.queues.Load() {
		s.Tickets[name] = map[int]int{}
	}
	for key, p := range m.pools {
		if n := p.players; n > 0 && p.settings != nil {
			s.Tickets[key.queue][key.logicVersion] = n
		}
	}
	for _, t := range m.tickets {
		if t.pool != nil {
			s.LongestWait[t.pool.queue] = max(s.LongestWait[t.pool.queue], t.waited(wall))
		}
	}
	return s
}

func (t *ticket) waited(wall time.Time) time.Duration {
	return time.Duration(wall.UnixMicro()-t.queuedAt) * time.Microsecond
}

// steps is how often a queued ticket's window has grown.
func (t *ticket) steps(wall time.Time) int {
	if t.pool.settings == nil || t.pool.settings.Window.Step == 0 {
		return 0
	}
	w := t.pool.settings.Window
	grown := w.At(t.waited(wall)) - w.Initial
	const rounding = 1e-9
	return int(math.Ceil(grown/w.Step - rounding))
}

func (m *Machine) countWidenings(t *ticket, wall time.Time) {
	if steps := t.steps(wall); steps > t.widened && m.matches(t.pool.queue) {
		m.widenings[t.pool.queue] += steps - t.widened
		t.widened = steps
	}
}
