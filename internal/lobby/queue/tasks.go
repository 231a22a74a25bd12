package queue

import "github.com/skirmish/skirmish/internal/lobby/store"

// Task is one call to the store. A failed one is simply asked for again later.
type Task interface {
	done(m *Machine)
}

// Load asks for store.PublishTickets.
type Load struct{}

// Evict asks for store.Evict.
type Evict struct {
	Evictions []store.Eviction
}

func (*Load) done(m *Machine)  { m.load.running, m.loadOutdated = false, false }
func (*Evict) done(m *Machine) { m.evict.running = false }
