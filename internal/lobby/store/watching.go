package store

import (
	"context"
	"fmt"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Spectators returns what the node of the room's attempt needs to let spectators in.
func (r *Room) Spectators() protocol.Spectators {
	settings := r.Setup.Spectators
	if settings.Limit == 0 {
		return protocol.Spectators{}
	}
	return protocol.Spectators{Secret: r.Attempt().Secret, DelayMS: settings.Delay.Milliseconds(), Limit: settings.Limit}
}

// Pass lets a player watch an active room. It stores nothing.
func (s *Store) Pass(ctx context.Context, roomID string, player PlayerID) (protocol.Pass, error) {
	if _, err := s.Player(ctx, player); err != nil {
		return protocol.Pass{}, err
	}
	if p, _ := s.Player(ctx, player); p.Banned {
		return protocol.Pass{}, p.checkBan()
	}
	r, err := s.Room(ctx, roomID)
	switch seat := r.seatOf(player.String()); {
	case err != nil:
		return protocol.Pass{}, err
	case r.Resuming():
		return protocol.Pass{}, ErrResuming
	case r.State == Void && protocol.VoidReason(string(r.Cause())) != "":
		return protocol.Pass{}, voidError(r.Cause())
	case r.State != Active:
		return protocol.Pass{}, fmt.Errorf("%w: it is %s", ErrNotWatchable, r.State)
	case r.Setup.Spectators.Limit == 0:
		return protocol.Pass{}, fmt.Errorf("%w: queue %q allows no spectators", ErrNotWatchable, r.Setup.Queue)
	case seat >= 0 && !r.Seats[seat].Left:
		return protocol.Pass{}, fmt.Errorf("%w: you are playing in it", ErrNotWatchable)
	}
	spectators, name := r.Spectators(), player.String()
	return protocol.Pass{RoomID: r.ID, Spectator: name, Key: spectators.Key(name), DelayMS: spectators.DelayMS, Entry: r.Attempt().Entry}, nil
}

// voidError is ErrRoomVoid in the words that the room's players get.
type voidError Cause

func (e voidError) Error() string { return protocol.VoidReason(string(e)) }
func (voidError) Unwrap() error   { return ErrRoomVoid }

// SaveReplay keeps the replay of the attempt that plays the match or whose result
// ended the room. The first one stands. The store does not look inside it.
func (s *Store) SaveReplay(ctx context.Context, roomID, allocation string, data []byte) error {
	return s.write(ctx, func(t *tx) error {
		r, _ := t.room(roomID)
		if (!r.played() || allocation == "" || r.Attempt().ID != allocation) && !r.endedBy(allocation) {
			return fmt.Errorf("%w: it is not the attempt that was played", ErrStaleAllocation)
		}
		if r.hasErased() { // the node is done with it all the same
			return nil
		}
		t.exec(`INSERT INTO replays (room_id, at, data) VALUES ($1, $2, $3) ON CONFLICT (room_id) DO NOTHING`, r.ID, micros(t.now), data)
		return nil
	})
}

// Replay returns the replay of a room that has ended, for a player who sat in it, or for an operator if player is zero.
func (s *Store) Replay(ctx context.Context, roomID string, player PlayerID) (data []byte, err error) {
	err = s.read(ctx, func(t *tx) error {
		if _, err := t.player(player); player != 0 && err != nil {
			return err
		}
		r, err := t.room(roomID)
		switch {
		case err != nil:
			return err
		case player != 0 && r.seatOf(player.String()) < 0:
			return fmt.Errorf("%w among those that you played in", ErrUnknownRoom)
		case r.State.Live():
			return fmt.Errorf("%w: it has not ended", ErrNoReplay)
		}
		var found bool
		if data, found = one(t, scanValue[[]byte], `SELECT data FROM replays WHERE room_id = $1`, r.ID); !found {
			return fmt.Errorf("%w: its node has sent none so far, it is past its retention, or one of its players was erased", ErrNoReplay)
		}
		return nil
	})
	return data, err
}
