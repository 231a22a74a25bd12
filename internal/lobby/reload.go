package lobby

import "github.com/skirmish/skirmish/internal/config"

// SetQueues puts other queues in force, with the effect that a restart would have on tickets and rooms.
func (l *Lobby) SetQueues(queues []config.Queue) {
	defer l.poke()
	l.mu.Lock()
	defer l.mu.Unlock()
	next := *l.Config()
	next.Queues = queues
	l.config.Store(&next)
	l.queues.SetQueues(queues)
	l.trends.Keep(queueNames(queues)...)
}

func queueNames(queues []config.Queue) []string {
	names := make([]string, len(queues))
	for i, q := range queues {
		names[i] = q.Name
	}
	return names
}
