package lobby

import (
	"context"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

const (
	// followEvery spaces out reads of the log while other lobbies commit all the time.
	followEvery = 5 * time.Millisecond
	// leaveWithin bounds the wait of a stopping lobby for the rooms that it is placing.
	leaveWithin = time.Second
)

// Follow asks for store.Follow. Each sweep does as much, so a lost notification costs only delay.
type Follow struct{}

// following paces those tasks, of which one runs at a time.
type following struct {
	wanted, running bool
	due             time.Duration
}

// ready reports whether one should start now, and otherwise may bring again forward.
func (f *following) ready(now time.Duration, again *time.Duration) bool {
	switch {
	case !f.wanted || f.running:
		return false
	case now < f.due:
		*again = min(*again, f.due)
		return false
	}
	*f = following{running: true, due: now + followEvery}
	return true
}

// Notified tells the lobby that another may have committed something.
func (l *Lobby) Notified() {
	defer l.poke()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.following.wanted = true
}

// Leases returns who does what among the lobbies, or nil if this one has its database to itself.
func (l *Lobby) Leases() *store.Leases {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.leases
}

// placed ends the lobby's matching, and reports whether it could now leave with no room half placed.
func (l *Lobby) placed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopping = true
	return !l.alloc.Placing()
}

// leave hands the lobby's work to the others. If that fails, they take it when its lease ends.
func (l *Lobby) leave(ctx context.Context) {
	if err := l.store.Leave(ctx); err != nil {
		l.monitor.log.Warn("the lobby could not give up its leases, which will run out", "error", err)
	}
}

// witness answers the store's questions.
type witness struct{ *Lobby }

func (w witness) Sightings(now time.Duration) ([]store.Sighting, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.queues.Sightings(now)
}

func (w witness) Among(wanted func(store.PlayerID) bool) []store.PlayerID {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.queues.Among(wanted)
}

func (w witness) Stranded() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.alloc.Stranded()
}
