package queue

import "github.com/skirmish/skirmish/internal/config"

// SetQueues replaces the settings. The tickets are loaded again and filed by the new ones before the next pass.
func (m *Machine) SetQueues(queues []config.Queue) {
	byName := make(map[string]*config.Queue, len(queues))
	for i := range queues {
		byName[queues[i].Name] = &queues[i]
	}
	m.queues.Store(&byName)
	m.current, m.loadOutdated = false, m.load.running
}

// Settings returns a queue's configuration, or nil. It is safe without the caller's lock.
func (m *Machine) Settings(queue string) *config.Queue { return (*m.queues.Load())[queue] }
