package lobby

import (
	"context"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// HostPrivate opens a private room, with the player in it.
func (l *Lobby) HostPrivate(ctx context.Context, id store.PlayerID, host protocol.HostPrivate) (protocol.Status, error) {
	q, err := l.queue(host.Queue)
	if err != nil {
		return protocol.Status{}, err
	}
	return l.status(l.store.HostPrivate(ctx, id, q, host.PrivateChoice))
}

// JoinPrivate moves a player into the private room with that code.
func (l *Lobby) JoinPrivate(ctx context.Context, id store.PlayerID, join protocol.JoinPrivate) (protocol.Status, error) {
	return l.status(l.store.JoinPrivate(ctx, id, join.Code, join.PrivateChoice, l.queues.Settings))
}

// ChoosePrivate replaces what a member brings to their private room's next match.
func (l *Lobby) ChoosePrivate(ctx context.Context, id store.PlayerID, choice protocol.PrivateChoice) (protocol.Status, error) {
	return l.status(l.store.ChoosePrivate(ctx, id, choice, l.queues.Settings))
}

// SetTeam moves a member of a private room to another team.
func (l *Lobby) SetTeam(ctx context.Context, asker, member store.PlayerID, team int) (protocol.Status, error) {
	return l.status(l.store.SetTeam(ctx, asker, member, team, l.queues.Settings))
}

// LeavePrivate takes a player out of their private room, if they have one.
func (l *Lobby) LeavePrivate(ctx context.Context, id store.PlayerID) (protocol.Status, error) {
	return l.status(l.store.LeavePrivate(ctx, id))
}

// KickPrivate takes a member out of the host's private room.
func (l *Lobby) KickPrivate(ctx context.Context, host, member store.PlayerID) (protocol.Status, error) {
	return l.status(l.store.KickPrivate(ctx, host, member))
}

// StartPrivate begins the match of the host's private room.
func (l *Lobby) StartPrivate(ctx context.Context, host store.PlayerID, start protocol.StartPrivate) (protocol.Status, error) {
	l.mu.Lock()
	space := l.alloc.Space(l.clock().Up)
	l.mu.Unlock()
	return l.status(l.store.StartPrivate(ctx, host, start.Bots, l.queues.Settings, space.Free))
}
