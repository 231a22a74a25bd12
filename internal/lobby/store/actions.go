package store

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// ActionKind is what an operator did.
type ActionKind string

// The kinds.
const (
	VoidRoom   ActionKind = "void_room"
	SetRating  ActionKind = "set_rating"
	Ban        ActionKind = "ban"
	Unban      ActionKind = "unban"
	Rename     ActionKind = "rename"
	SetProfile ActionKind = "set_profile"
	DrainNode  ActionKind = "drain_node"
)

// Action is one entry in the log of what operators did. It is written in the transaction that does it.
type Action struct {
	ID     int64         `json:"id,string"`
	At     time.Time     `json:"at"`
	Kind   ActionKind    `json:"kind" doc:"Such as void_room, set_rating, ban or unban"`
	Reason string        `json:"reason,omitempty"`
	Player PlayerID      `json:"player_id,string,omitempty"`
	RoomID string        `json:"room_id,omitempty"`
	NodeID string        `json:"node_id,omitempty"`
	Queue  string        `json:"queue,omitempty"`
	Rating *RatingChange `json:"rating,omitempty"`
	Name   *NameChange   `json:"name,omitempty"`
}

// NameChange is an operator's renaming of a player. An empty name is none.
type NameChange struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// ActionFilter narrows the log by each field that is not zero.
type ActionFilter struct {
	Player PlayerID
	RoomID string
	Kind   ActionKind
}

// RatingChange is an operator's correction.
type RatingChange struct {
	From *float64 `json:"from,omitempty" doc:"Missing if the player had no rating in the queue"`
	To   float64  `json:"to"`
}

func (t *tx) logAction(a Action) {
	t.exec(`INSERT INTO actions (at, kind, reason, player_id, room_id, queue, rating, name, node_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		micros(t.now), string(a.Kind), a.Reason, int64(a.Player), a.RoomID, a.Queue, encodeUnlessNil(t, a.Rating), encodeUnlessNil(t, a.Name), a.NodeID)
}

// Actions lists the log, newest first.
func (s *Store) Actions(ctx context.Context, filter ActionFilter, paging Paging) (page Page[Action], err error) {
	after, err := paging.position(position{Number: math.MaxInt64})
	if err != nil {
		return page, err
	}
	err = s.read(ctx, func(t *tx) error {
		page = paged(t.actions(filter, after.Number, paging.Limit+1), paging.Limit, func(a *Action) position { return position{Number: a.ID} })
		return nil
	})
	return page, err
}

func (t *tx) actions(filter ActionFilter, before int64, limit int) []Action {
	where, args := `id < $1`, []any{before, limit}
	narrow := func(wanted bool, column string, value any) {
		if wanted {
			args = append(args, value)
			where += fmt.Sprintf(` AND %s = $%d`, column, len(args))
		}
	}
	narrow(filter.Player != 0, "player_id", int64(filter.Player))
	narrow(filter.RoomID != "", "room_id", filter.RoomID)
	narrow(filter.Kind != "", "kind", string(filter.Kind))
	return all(t, func(row Scanner, a *Action) error {
		return row.Scan(&a.ID, instant{&a.At}, (*string)(&a.Kind), &a.Reason, (*int64)(&a.Player), &a.RoomID, &a.Queue, decoded{&a.Rating}, decoded{&a.Name}, &a.NodeID)
	}, `SELECT id, at, kind, reason, player_id, room_id, queue, rating, name, node_id FROM actions WHERE `+where+` ORDER BY id DESC LIMIT $2`, args...)
}

// deleteActions deletes those of a player's entries that are stale.
func (t *tx) deleteActions(id PlayerID, stale func(Action) bool) {
	for _, a := range t.actions(ActionFilter{Player: id}, math.MaxInt64, math.MaxInt32) {
		if stale(a) {
			t.exec(`DELETE FROM actions WHERE id = $1`, a.ID)
		}
	}
}

// Void ends a live room with no result. The players of one that was played become idle;
// those who never got a key are queued again with their waiting time. A room that
// is void already stays as it is, and one that ended otherwise is refused.
//
// The node is not asked. Its attempt stops counting here, so its next heartbeat is
// told to drop it and its result is refused. A create still on its way opens a
// room to which nobody has a key, and that is dropped likewise.
func (s *Store) Void(ctx context.Context, roomID, reason string) error {
	return s.write(ctx, func(t *tx) error {
		r, err := t.room(roomID)
		switch {
		case err != nil || r.State == Void:
			return err
		case !r.State.Live():
			return fmt.Errorf("%w: it is %s", ErrRoomEnded, r.State)
		case r.played():
			t.endRoom(&r, Void, OperatorVoid, protocol.Idle)
		default:
			t.endRoom(&r, Void, OperatorVoid, protocol.Queued)
		}
		t.logAction(Action{Kind: VoidRoom, Reason: reason, RoomID: r.ID, Queue: r.Setup.Queue})
		return nil
	})
}

// SetBan bans a player, which ends their ticket and their stay in a private room, or lifts their ban. A repeat changes nothing.
func (s *Store) SetBan(ctx context.Context, id PlayerID, banned bool, reason string) error {
	return s.write(ctx, func(t *tx) error {
		p, err := t.player(id)
		if err != nil || p.Banned == banned {
			return err
		}
		t.setListed(id, !banned)
		if p.Banned = banned; p.State == protocol.Queued {
			t.move(&p, protocol.Idle, Banned)
		} else {
			t.savePlayer(&p, p.State)
		}
		kind := Unban
		if banned {
			kind = Ban
			t.leavePrivate(id, Banned)
		}
		t.logAction(Action{Kind: kind, Reason: reason, Player: id})
		return nil
	})
}

// checkBan names the player, so that they can quote their id to the studio.
func (p *Player) checkBan() error {
	if p.Banned {
		return fmt.Errorf("%w: their id is %s", ErrBanned, p.ID)
	}
	return nil
}
