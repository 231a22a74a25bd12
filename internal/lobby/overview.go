package lobby

import (
	"context"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/trend"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Config returns the lobby's configuration, which must not be changed.
func (l *Lobby) Config() *config.Config { return l.config.Load() }

// Queue returns the settings of one queue.
func (l *Lobby) Queue(name string) (*config.Queue, error) { return l.queue(name) }

// Trends returns the recent past of the queues.
func (l *Lobby) Trends() *trend.Recorder { return l.trends }

// Waiting returns who is queued, by queue.
func (l *Lobby) Waiting() map[string][]trend.Player {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queues.Waiting(l.clock().Wall)
}

// WaitingByVersion counts a queue's players by logic version.
func (l *Lobby) WaitingByVersion(queue string) map[int]int {
	queues, _ := l.stats()
	return queues.Tickets[queue]
}

// NodeHealth describes each node that has a lease and an address, by id.
func (l *Lobby) NodeHealth() map[string]alloc.Health {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.alloc.Health()
}

func (l *Lobby) noteMatches(c store.Changes, now time.Time) {
	for i := range c.Players {
		if p := &c.Players[i]; p.State == protocol.Matched && p.From != p.State && p.Cause != store.Resumed && p.Ticket.Waited() {
			l.trends.Matched(p.Ticket.Queue, trend.Player{Rating: p.Ticket.Rating, Waited: now.Sub(p.Ticket.QueuedAt)})
		}
	}
}

func (l *Lobby) sampleTrends(ctx context.Context) {
	ticker := time.NewTicker(trend.Every)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.trends.Record(l.clock().Wall.UTC(), l.Waiting())
		case <-ctx.Done():
			return
		}
	}
}
