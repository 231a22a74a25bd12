package store

import (
	"context"
	"fmt"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Enqueue gives a player, or the party that they lead, their one ticket, or refreshes it.
// A refresh keeps the waiting time unless the queue or the logic version changed.
func (s *Store) Enqueue(ctx context.Context, id PlayerID, q *config.Queue, asked protocol.Ticket) (Player, error) {
	plan := func(t *tx, p Player) ([]Player, error) {
		if err := p.checkLeads(); err != nil {
			return nil, err
		}
		players, err := t.planTicket(q, Ticket{LogicVersion: asked.LogicVersion, NoBots: asked.NoBots, NoBackfill: asked.NoBackfill}, p, asked.Choice())
		if err != nil || p.Ticket.Queue == q.Name {
			return players, err
		}
		if !t.hasSpace(q, len(players)) {
			return nil, fmt.Errorf("%w: %q has a limit of %d players", ErrQueueFull, q.Name, q.Capacity)
		}
		return players, nil
	}
	// A refusal should not cost a turn of the writer.
	var planned []Player
	if err := s.read(ctx, func(t *tx) error {
		t.now = s.options.Now()
		p, err := t.playerOutsideRooms(id)
		if err == nil {
			planned, err = plan(t, p)
		}
		return err
	}); err != nil {
		return Player{}, err
	}
	needs := func(t *tx) {
		queueSize.ask(t, q.Name)
		for _, p := range planned {
			t.askPlayer(p.ID)
			standingRow.ask(t, int64(p.ID), t.ladder(q.Name))
		}
	}
	return s.changePlayerNeeding(ctx, id, needs, func(t *tx, p Player) error {
		players, err := plan(t, p)
		if err == nil {
			t.issue(q, players, id)
			t.remember(id, asked.Choice())
		}
		return err
	})
}

var queueSize = lookup[int]{"queue_sizes", `SELECT tickets FROM queue_sizes WHERE queue = $1`, scanValue[int]}

// hasSpace reports whether a queue can take so many more players.
func (t *tx) hasSpace(q *config.Queue, players int) bool {
	// A trigger keeps the size, so one that was asked ahead is behind, by at most the players written since.
	if t.ahead != nil && queueSize.asked(t, []any{q.Name}) != nil {
		if size, _ := queueSize.get(t, q.Name); size+len(t.written.players)+players <= q.Capacity {
			return true
		}
	}
	size, _ := one(t, queueSize.scan, queueSize.query, q.Name)
	return size+players <= q.Capacity
}

// Cancel ends a player's ticket, if they have one. Any member may end a party's.
func (s *Store) Cancel(ctx context.Context, id PlayerID) (p Player, err error) {
	err = s.writeForPlayer(ctx, func(t *tx) (err error) {
		if p, err = t.playerOutsideRooms(id); err == nil && p.State == protocol.Queued {
			t.move(&p, protocol.Idle, Cancelled)
		}
		return err
	})
	return p, err
}

func (t *tx) playerOutsideRooms(id PlayerID) (Player, error) {
	p, err := t.player(id)
	if p.RoomID != "" {
		return p, fmt.Errorf("%w: they are %s", ErrInRoom, p.State)
	}
	return p, err
}

// maxSharedEvictions bounds one transaction, for which the other lobbies wait with their leases running.
const maxSharedEvictions = 1024

// Eviction is the lobby's decision to end one version of a ticket.
type Eviction struct {
	Player  PlayerID
	Version int64
	Cause   Cause
	// Fence is that of the lease on the ticket's queue.
	Fence int64
}

// Evict ends tickets. One that was refreshed since the decision stays, as does one whose queue has changed hands.
func (s *Store) Evict(ctx context.Context, evictions []Eviction) error {
	for ; s.peers != nil && len(evictions) > maxSharedEvictions; evictions = evictions[maxSharedEvictions:] {
		if err := s.evict(ctx, evictions[:maxSharedEvictions]); err != nil {
			return err
		}
	}
	return s.evict(ctx, evictions)
}

func (s *Store) evict(ctx context.Context, evictions []Eviction) error {
	return s.work(ctx, func(t *tx) error {
		for _, e := range evictions {
			t.askPlayer(e.Player)
		}
		for _, e := range evictions {
			p, _ := t.player(e.Player)
			if p.State == protocol.Queued && p.Version == e.Version && t.holds(p.Ticket.Queue, e.Fence) {
				t.move(&p, protocol.Idle, e.Cause)
			} else {
				p.ID = e.Player
				t.publishPlayer(p)
			}
		}
		return nil
	})
}

// PublishTickets puts every ticket on the feed. It takes a turn of the writer, so that no change falls
// between this list and the feed that follows it. It takes none from other lobbies, since the list may be long.
func (s *Store) PublishTickets(ctx context.Context) error {
	if s.peers != nil { // a sweep adopts the ladders, once the lobbies agree
		return s.submit(ctx, &write{then: (*tx).publishTickets})
	}
	return s.work(ctx, func(t *tx) error {
		t.adoptLadders(t.options.Queues())
		t.publishTickets()
		return nil
	})
}

func (t *tx) publishTickets() {
	t.changes.AllTickets, t.changes.Players = true, nil
	t.each(func(row Scanner) error {
		var p Player
		err := scanPlayer(row, &p)
		t.publishPlayer(p)
		return err
	}, selectPlayers+`WHERE state = 'queued' ORDER BY queued_at, id`)
}
