package lobby

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// ErrUnknownQueue refuses a queue that is not in the configuration.
var ErrUnknownQueue = errors.New("no such queue")

// Enqueue gives a player a ticket, or refreshes the one that they have.
func (l *Lobby) Enqueue(ctx context.Context, id store.PlayerID, ticket protocol.Ticket) (protocol.Status, error) {
	q, err := l.queue(ticket.Queue)
	if err != nil {
		return protocol.Status{}, err
	}
	if len(q.Regions) > 0 && ticket.Pings == nil {
		return protocol.Status{}, fmt.Errorf("%w: queue %q has the regions %s; GET /v1/queues/%[2]s says where to measure them", ErrPingsRequired, q.Name, strings.Join(q.Regions, ", "))
	}
	l.touch(id)
	return l.status(l.store.Enqueue(ctx, id, q, ticket))
}

// Cancel ends a player's ticket, if they have one.
func (l *Lobby) Cancel(ctx context.Context, id store.PlayerID) (protocol.Status, error) {
	return l.status(l.store.Cancel(ctx, id))
}

// Status returns where a player is, and keeps their ticket alive.
func (l *Lobby) Status(ctx context.Context, id store.PlayerID) (protocol.Status, error) {
	l.touch(id)
	return l.status(l.store.Player(ctx, id))
}

// SetRating sets a player's rating in one queue.
func (l *Lobby) SetRating(ctx context.Context, id store.PlayerID, queue string, rating float64, reason string) (protocol.Rating, error) {
	if _, err := l.queue(queue); err != nil {
		return protocol.Rating{}, err
	}
	return l.store.SetRating(ctx, id, queue, rating, reason)
}

// Leaderboard returns a page of a queue's ratings, and a player's own unless they are zero.
func (l *Lobby) Leaderboard(ctx context.Context, queue string, player store.PlayerID, paging store.Paging) (protocol.Leaderboard, error) {
	if _, err := l.queue(queue); err != nil {
		return protocol.Leaderboard{}, err
	}
	return l.store.Leaderboard(ctx, queue, player, paging)
}

// Heartbeat renews a node's lease.
func (l *Lobby) Heartbeat(ctx context.Context, node string, beat protocol.Heartbeat) (protocol.Lease, error) {
	lease, err := l.store.Heartbeat(ctx, node, beat)
	lease.LeaseMS = l.Config().NodeLease.Milliseconds()
	return lease, err
}

// Report takes a node's result for a room.
func (l *Lobby) Report(ctx context.Context, roomID string, result protocol.Result) error {
	err := l.store.Report(ctx, roomID, result)
	l.monitor.reported(roomID, result, err)
	return err
}

func (l *Lobby) queue(name string) (*config.Queue, error) {
	if q := l.queues.Settings(name); q != nil {
		return q, nil
	}
	return nil, fmt.Errorf("%w: %.64q", ErrUnknownQueue, name)
}

func (l *Lobby) touch(id store.PlayerID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queues.Touch(id, l.clock().Up)
}

func (l *Lobby) outdated(game string, logicVersion int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.alloc.Outdated(game, logicVersion)
}

// status is what a player may see of their row.
func (l *Lobby) status(p store.Player, err error) (protocol.Status, error) {
	if err != nil {
		return protocol.Status{}, err
	}
	status := protocol.Status{State: p.State, Revision: p.Revision, Cause: string(p.Cause), Queue: p.Ticket.Queue, Room: p.Seat}
	if p.State == protocol.Queued {
		var window float64
		if q := l.queues.Settings(p.Ticket.Queue); q != nil {
			window, status.Outdated = q.Window.At(l.clock().Wall.Sub(p.Ticket.QueuedAt)), l.outdated(q.Game, p.Ticket.LogicVersion)
		}
		status.QueuedAt, status.Window = p.Ticket.QueuedAt, &window
	}
	addResume(&status, &p)
	if err := l.addMatching(&status, &p); err != nil {
		return protocol.Status{}, err
	}
	return status, nil
}
