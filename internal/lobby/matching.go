package lobby

import (
	"context"
	"errors"

	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// ErrPingsRequired refuses a ticket without pings for a queue with regions.
var ErrPingsRequired = errors.New("the ticket has no pings")

// CreateParty makes a player the leader of a new party, unless they are in one.
func (l *Lobby) CreateParty(ctx context.Context, id store.PlayerID) (protocol.Status, error) {
	return l.status(l.store.CreateParty(ctx, id))
}

// JoinParty moves a player into the party with that code.
func (l *Lobby) JoinParty(ctx context.Context, id store.PlayerID, join protocol.JoinParty) (protocol.Status, error) {
	return l.status(l.store.JoinParty(ctx, id, join.Code, join.Choice))
}

// LeaveParty takes a player out of their party, if they have one.
func (l *Lobby) LeaveParty(ctx context.Context, id store.PlayerID) (protocol.Status, error) {
	return l.status(l.store.LeaveParty(ctx, id))
}

// Kick takes a member out of the leader's party.
func (l *Lobby) Kick(ctx context.Context, leader, member store.PlayerID) (protocol.Status, error) {
	return l.status(l.store.Kick(ctx, leader, member))
}

// Choose sets a member's part of their party's tickets.
func (l *Lobby) Choose(ctx context.Context, id store.PlayerID, choice protocol.Choice) (protocol.Status, error) {
	l.touch(id)
	return l.status(l.store.Choose(ctx, id, choice, l.queues.Settings))
}

// Answer takes a player's answer to a ready check.
func (l *Lobby) Answer(ctx context.Context, id store.PlayerID, ready protocol.Ready) (protocol.Status, error) {
	l.touch(id)
	return l.status(l.store.Answer(ctx, id, ready.RoomID, ready.Accept))
}

// Rules returns what players need to know of a queue.
func (l *Lobby) Rules(queue string) (protocol.QueueRules, error) {
	q, err := l.queue(queue)
	if err != nil {
		return protocol.QueueRules{}, err
	}
	rules := protocol.QueueRules{
		Teams: q.Teams, TeamSize: q.TeamSize, MaxParty: q.MaxParty, Heroes: q.Heroes, UniqueHeroes: q.UniqueHeroes,
		ReadyCheckMS: q.ReadyCheck.Timeout.Milliseconds(), Backfill: q.Backfill, PrivateRooms: q.PrivateRooms.Enabled,
	}
	for _, role := range q.Roles {
		rules.Roles = append(rules.Roles, protocol.RoleSeats(role))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, region := range q.Regions {
		rules.Regions = append(rules.Regions, protocol.Region{Name: region, Ping: l.alloc.Beacon(region, q.Game)})
	}
	return rules, nil
}

// WhyWaiting says for each of the players who is queued what keeps them from a room.
func (l *Lobby) WhyWaiting(players ...store.PlayerID) map[store.PlayerID]match.Reason {
	l.mu.Lock()
	now := l.clock()
	inquiry := l.queues.Inquire(players, now.Wall, l.alloc.Space(now.Up))
	l.mu.Unlock()
	return inquiry.Reasons()
}

// addMatching adds a player's party, private room, ready check and cooldown to their status.
func (l *Lobby) addMatching(status *protocol.Status, p *store.Player) (err error) {
	// A long poll that has run out must still answer.
	ctx := context.Background()
	if p.Cooldown != nil {
		status.CooldownMS = (p.CooldownLeft(l.clock().Wall).Microseconds() + 999) / 1000
	}
	if status.PrivateRoom, err = l.store.PrivateRoomOf(ctx, p); err != nil {
		return err
	}
	if status.Party, err = l.store.Party(ctx, p); err != nil || p.State != protocol.Allocating || p.Cause != store.AskedReady {
		return err
	}
	r, err := l.store.Room(ctx, p.RoomID)
	if err != nil {
		return err
	}
	status.ReadyCheck = r.ReadyCheck(p.ID)
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.AwaitsReady() {
		status.ReadyCheck.LeftMS = l.alloc.ReadyLeft(&r, l.clock().Up).Milliseconds()
	}
	return nil
}
