package lobby

import (
	"context"
	"slices"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// watch is shared by the long polls of one player, and fires once.
type watch struct {
	polls int
	fired chan struct{}
	// player is the news. It is nil if a commit failed, when the store must be asked.
	player *store.Player
}

// Await returns a player's status once its revision is not since, or once ctx
// ends. Their ticket stays alive meanwhile.
func (l *Lobby) Await(ctx context.Context, id store.PlayerID, since int64) (protocol.Status, error) {
	for {
		p, err := l.awaitNews(ctx, id, since)
		if err != nil || p.Revision != since || ctx.Err() != nil {
			return l.status(p, err)
		}
	}
}

func (l *Lobby) awaitNews(ctx context.Context, id store.PlayerID, since int64) (store.Player, error) {
	// Watching before reading leaves no gap for a change to fall into.
	w := l.watch(id)
	defer l.unwatch(id, w)
	p, err := l.store.Player(context.WithoutCancel(ctx), id)
	if err != nil || p.Revision != since {
		return p, err
	}
	select {
	case <-w.fired:
		// A commit is readable a moment before it is published, so the news can be the older of the two.
		if w.player != nil && w.player.Version > p.Version {
			p = *w.player
		} else if w.player != nil && w.player.Cause == store.Erased { // by another lobby, which left no row to read
			p = store.Player{ID: id, State: protocol.Idle, Cause: store.Erased, Revision: p.Revision + 1}
		}
	case <-ctx.Done():
	}
	return p, nil
}

func (l *Lobby) watch(id store.PlayerID) *watch {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := l.watches[id]
	if w == nil {
		w = &watch{fired: make(chan struct{})}
		l.watches[id] = w
	}
	w.polls++
	l.queues.PollOpened(id)
	return w
}

func (l *Lobby) unwatch(id store.PlayerID, w *watch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w.polls--; w.polls == 0 && l.watches[id] == w {
		delete(l.watches, id)
	}
	l.queues.PollClosed(id, l.clock().Up)
}

// notifyWatches runs under the lock.
func (l *Lobby) notifyWatches(c store.Changes) {
	for i := range slices.Backward(c.Players) { // one write may change a player twice, and the last is what it stored
		p := &c.Players[i].Player
		if w := l.watches[p.ID]; w != nil {
			w.player = p
			close(w.fired)
			delete(l.watches, p.ID)
		}
	}
	if c.Unknown {
		for _, w := range l.watches {
			close(w.fired)
		}
		clear(l.watches)
	}
}
