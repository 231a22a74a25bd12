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
	VoidRoom  ActionKind = "void_room"
	SetRating ActionKind = "set_rating"
	Ban       ActionKind = "ban"
	Unban     ActionKind = "unban"
)

// Action is one entry in the log of what operators did. It is written in the transaction that does it.
type Action struct {
	ID     int64         `json:"id,string"`
	At     time.Time     `json:"at"`
	Kind   ActionKind    `json:"kind" doc:"Such as void_room, set_rating, ban or unban"`
	Reason string        `json:"reason,omitempty"`
	Player PlayerID      `json:"player_id,string,omitempty"`
	RoomID string        `json:"room_id,omitempty"`
	Queue  string        `json:"queue,omitempty"`
	Rating *RatingChange `json:"rating,omitempty"`
}

// RatingChange is an operator's correction.
type RatingChange struct {
	From *float64 `json:"from,omitempty" doc:"Missing if the player had no rating in the queue"`
	To   float64  `json:"to"`
}

func (t *tx) logAction(a Action) {
	var rating any
	if a.Rating != nil {
		rating = t.encode(a.Rating)
	}
	t.exec(`INSERT INTO actions (at, kind, reason, player_id, room_id, queue, rating) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		micros(t.now), string(a.Kind), a.Reason, int64(a.Player), a.RoomID, a.Queue, rating)
}

// Actions lists the log, newest first. A player or a room that is not zero narrows it.
func (s *Store) Actions(ctx context.Context, player PlayerID, roomID string, paging Paging) (page Page[Action], err error) {
	after, err := paging.position(position{Number: math.MaxInt64})
	if err != nil {
		return page, err
	}
	err = s.read(ctx, func(t *tx) error {
		page = paged(t.actions(player, roomID, after.Number, paging.Limit+1), paging.Limit, func(a *Action) position { return position{Number: a.ID} })
		return nil
	})
	return page, err
}

func (t *tx) actions(player PlayerID, roomID string, before int64, limit int) []Action {
	where, args := `id < $1`, []any{before, limit}
	if player != 0 {
		args = append(args, int64(player))
		where += fmt.Sprintf(` AND player_id = $%d`, len(args))
	}
	if roomID != "" {
		args = append(args, roomID)
		where += fmt.Sprintf(` AND room_id = $%d`, len(args))
	}
	return all(t, func(row Scanner, a *Action) error {
		return row.Scan(&a.ID, instant{&a.At}, (*string)(&a.Kind), &a.Reason, (*int64)(&a.Player), &a.RoomID, &a.Queue, decoded{&a.Rating})
	}, `SELECT id, at, kind, reason, player_id, room_id, queue, rating FROM actions WHERE `+where+` ORDER BY id DESC LIMIT $2`, args...)
}

// Void ends a live room with no result. The players of an active one become idle;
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
		case r.State == Active:
			t.endRoom(&r, Void, OperatorVoid, protocol.Idle)
		default:
			t.endRoom(&r, Void, OperatorVoid, protocol.Queued)
		}
		t.logAction(Action{Kind: VoidRoom, Reason: reason, RoomID: r.ID, Queue: r.Setup.Queue})
		return nil
	})
}

// SetBan bans a player, which ends their ticket, or lifts their ban. A repeat changes nothing.
func (s *Store) SetBan(ctx context.Context, id PlayerID, banned bool, reason string) error {
	return s.write(ctx, func(t *tx) error {
		p, err := t.player(id)
		if err != nil || p.Banned == banned {
			return err
		}
		if p.Banned = banned; p.State == protocol.Queued {
			t.move(&p, protocol.Idle, Banned)
		} else {
			t.savePlayer(&p, p.State)
		}
		kind := Unban
		if banned {
			kind = Ban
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
