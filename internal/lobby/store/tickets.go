package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Enqueue gives a player their one ticket, or refreshes it. A refresh keeps the
// waiting time unless the queue or the logic version changed.
func (s *Store) Enqueue(ctx context.Context, id PlayerID, q *config.Queue, asked protocol.Ticket) (p Player, err error) {
	admit := func(t *tx) (err error) {
		if p, err = t.playerOutsideRooms(id); err != nil || p.Banned || p.Ticket.Queue == q.Name {
			return cmp.Or(err, p.checkBan())
		}
		if size, _ := one(t, scanValue[int], `SELECT tickets FROM queue_sizes WHERE queue = $1`, q.Name); size >= q.Capacity {
			return fmt.Errorf("%w: %q holds its limit of %d tickets", ErrQueueFull, q.Name, q.Capacity)
		}
		return nil
	}
	// A refusal should not cost a turn of the writer.
	if err := s.read(ctx, admit); err != nil {
		return p, err
	}
	err = s.writeForPlayer(ctx, func(t *tx) error {
		if err := admit(t); err != nil {
			return err
		}
		if p.Ticket.Queue == q.Name && p.Ticket.LogicVersion == asked.LogicVersion {
			p.Ticket.HeroID, p.Ticket.NoBots, p.Ticket.Data = asked.HeroID, asked.NoBots, string(asked.Data)
			t.savePlayer(&p, p.State)
			return nil
		}
		p.Ticket = Ticket{Queue: q.Name, LogicVersion: asked.LogicVersion, HeroID: asked.HeroID, NoBots: asked.NoBots, Data: string(asked.Data), Rating: q.Rating.Initial, QueuedAt: t.now}
		if standing, found := t.rating(id, q.Name); found {
			p.Ticket.Rating = standing.Rating
		}
		t.move(&p, protocol.Queued, Enqueued)
		return nil
	})
	return p, err
}

// Cancel ends a player's ticket, if they have one.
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

// Eviction is the lobby's decision to end one version of a ticket.
type Eviction struct {
	Player  PlayerID
	Version int64
	Cause   Cause
}

// Evict ends tickets. One that was refreshed since the decision stays.
func (s *Store) Evict(ctx context.Context, evictions []Eviction) error {
	return s.write(ctx, func(t *tx) error {
		for _, e := range evictions {
			p, _ := t.player(e.Player)
			if p.State == protocol.Queued && p.Version == e.Version {
				t.move(&p, protocol.Idle, e.Cause)
			} else {
				p.ID = e.Player
				t.publishPlayer(p)
			}
		}
		return nil
	})
}

// PublishTickets puts every ticket on the feed. It takes a turn of the writer,
// so that no change falls between this list and the feed that follows it.
func (s *Store) PublishTickets(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error {
		t.adoptLadders()
		t.changes.AllTickets, t.changes.Players = true, nil
		t.each(func(row Scanner) error {
			var p Player
			err := scanPlayer(row, &p)
			t.publishPlayer(p)
			return err
		}, selectPlayers+`WHERE state = 'queued' ORDER BY queued_at, id`)
		return nil
	})
}
