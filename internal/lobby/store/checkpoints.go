package store

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/skirmish/skirmish/internal/protocol"
)

// checkpointHead is a room's checkpoint without its contents.
type checkpointHead struct {
	epoch         int64
	pieces, bytes int
}

var headRow = lookup[checkpointHead]{"checkpoints", `SELECT epoch, pieces, bytes FROM checkpoints WHERE room_id = $1`,
	func(row Scanner, h *checkpointHead) error { return row.Scan(&h.epoch, &h.pieces, &h.bytes) }}

// SaveCheckpoints takes what is new in a node's rooms, in one transaction. The store does not look inside.
func (s *Store) SaveCheckpoints(ctx context.Context, updates []protocol.CheckpointUpdate) (acks []protocol.CheckpointAck, err error) {
	err = s.write(ctx, func(t *tx) error {
		for i := range updates {
			headRow.ask(t, updates[i].RoomID)
		}
		acks = make([]protocol.CheckpointAck, len(updates))
		for i := range updates {
			acks[i] = t.saveCheckpoint(&updates[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return acks, nil
}

func (t *tx) saveCheckpoint(u *protocol.CheckpointUpdate) protocol.CheckpointAck {
	stale := protocol.CheckpointAck{State: protocol.CheckpointStale}
	r, _ := t.room(u.RoomID)
	switch {
	case u.AllocationID == "" || r.Attempt().ID != u.AllocationID:
		return stale
	case r.State == Reserved && u.Handover: // nobody has played there
		t.abandonAttempt(&r, string(HandedOver))
		return stale
	case r.State != Active:
		return protocol.CheckpointAck{State: protocol.CheckpointEarly}
	}
	ack, whole := t.extend(&r, u)
	if u.Handover && (whole || ack.State == protocol.CheckpointUnwanted) {
		t.interrupt(&r, HandedOver)
		return stale
	}
	return ack
}

// extend adds an update to an active room's checkpoint, and reports whether that now ends where the update does.
func (t *tx) extend(r *Room, u *protocol.CheckpointUpdate) (ack protocol.CheckpointAck, whole bool) {
	// An epoch past the attempt's own would outrank those of the next.
	if !r.Attempt().Saves || u.Forgo || u.Epoch >= r.Epoch()+protocol.EpochsPerAttempt {
		return t.forgo(r), false
	}
	head, _ := headRow.get(t, r.ID)
	epoch, end := int64(u.Epoch), u.From+len(u.Pieces)
	if u.From < 0 || u.From > head.pieces || epoch < head.epoch || epoch == head.epoch && end < head.pieces {
		return head.ack(), false
	}
	if epoch > head.epoch && u.From < head.pieces {
		t.exec(`DELETE FROM checkpoint_runs WHERE room_id = $1 AND start >= $2`, r.ID, u.From)
		head.bytes, _ = one(t, scanValue[int], `SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM checkpoint_runs WHERE room_id = $1`, r.ID)
		head.pieces = u.From
	}
	run, bytes := packRun(u.Pieces[head.pieces-u.From:])
	if end > protocol.MaxRoomPieces || head.bytes+bytes > protocol.MaxRoomLog {
		return t.forgo(r), false
	}
	if end > head.pieces {
		t.exec(`INSERT INTO checkpoint_runs (room_id, start, bytes, data) VALUES ($1, $2, $3, $4)`, r.ID, head.pieces, bytes, run)
	}
	var state any
	if len(u.State) > 0 {
		state = u.State
	}
	head = checkpointHead{epoch, end, head.bytes + bytes}
	t.exec(`INSERT INTO checkpoints (room_id, epoch, pieces, bytes, state) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (room_id) DO UPDATE SET epoch = $2, pieces = $3, bytes = $4, state = coalesce(excluded.state, checkpoints.state)`,
		r.ID, head.epoch, head.pieces, head.bytes, state)
	return head.ack(), true
}

func (h checkpointHead) ack() protocol.CheckpointAck {
	return protocol.CheckpointAck{State: protocol.CheckpointKept, Epoch: uint32(h.epoch), Pieces: h.pieces}
}

// forgo rules out resuming an active room, since its checkpoint would fall ever further behind.
func (t *tx) forgo(r *Room) protocol.CheckpointAck {
	if r.Attempt().Saves {
		r.Attempts[len(r.Attempts)-1].Saves = false
		t.deleteCheckpoint(r)
		t.saveRoom(r, Active)
	}
	return protocol.CheckpointAck{State: protocol.CheckpointUnwanted}
}

func (t *tx) deleteCheckpoint(r *Room) {
	if r.Resume.Key != "" {
		t.exec(`DELETE FROM checkpoints WHERE room_id = $1`, r.ID)
		t.exec(`DELETE FROM checkpoint_runs WHERE room_id = $1`, r.ID)
	}
}

// Checkpoint returns what is saved of a room, to the node of the attempt that counts.
// If pieces are missing it voids the room, since the rest would pass for an earlier checkpoint.
func (s *Store) Checkpoint(ctx context.Context, roomID, allocation string) (c protocol.Checkpoint, err error) {
	intact := true
	read := func(t *tx) error {
		if r, _ := t.room(roomID); allocation == "" || r.Attempt().ID != allocation {
			return fmt.Errorf("%w: it is not the room's current attempt", ErrStaleAllocation)
		}
		c, intact = t.checkpoint(roomID)
		return nil
	}
	if err = s.snapshot(ctx, read); err != nil || intact {
		return c, err
	}
	err = s.write(ctx, func(t *tx) error {
		if err := read(t); err != nil || intact {
			return err
		}
		r, _ := t.room(roomID)
		t.endRoom(&r, Void, CheckpointDamaged, protocol.Idle)
		return fmt.Errorf("%w: the room is void, as its checkpoint is damaged", ErrStaleAllocation)
	})
	return c, err
}

func (t *tx) checkpoint(roomID string) (c protocol.Checkpoint, intact bool) {
	var pieces int
	t.each(func(row Scanner) error {
		var epoch int64
		err := row.Scan(&epoch, &pieces, &c.State)
		c.Epoch = uint32(epoch)
		return err
	}, `SELECT epoch, pieces, state FROM checkpoints WHERE room_id = $1`, roomID)
	intact = true
	t.each(func(row Scanner) error {
		var start int
		var run []byte
		err := row.Scan(&start, &run)
		if intact = intact && start >= 0 && start <= len(c.Pieces); intact {
			c.Pieces, intact = unpackRun(c.Pieces[:start], run)
		}
		return err
	}, `SELECT start, data FROM checkpoint_runs WHERE room_id = $1 ORDER BY start`, roomID)
	// The last run reaches past the end if a later epoch cut it and has added nothing yet.
	if !intact || pieces < 0 || len(c.Pieces) < pieces {
		return protocol.Checkpoint{}, false
	}
	c.Pieces = c.Pieces[:pieces]
	return c, true
}

// packRun puts pieces into one column, each after its size, so that an update costs one row.
func packRun(pieces [][]byte) (run []byte, bytes int) {
	for _, piece := range pieces {
		run = append(binary.AppendUvarint(run, uint64(len(piece))), piece...)
		bytes += len(piece)
	}
	return run, bytes
}

func unpackRun(pieces [][]byte, run []byte) (_ [][]byte, ok bool) {
	for len(run) > 0 {
		size, n := binary.Uvarint(run)
		if n <= 0 || size > uint64(len(run)-n) {
			return nil, false
		}
		pieces, run = append(pieces, run[n:][:size]), run[n:][size:]
	}
	return pieces, true
}
