package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/skirmish/skirmish/internal/protocol"
)

// maxCheckpointsBody is MaxCheckpointBytes in base64, with room to spare for the ids and the punctuation.
const maxCheckpointsBody = 2 * protocol.MaxCheckpointBytes

func (s *server) mountCheckpoints(d door) {
	op := d.operation(route{http.MethodGet, "/v1/rooms/{room_id}/checkpoint", "find_checkpoint", "Read what is saved of a match, to resume it",
		map[int]string{409: "stale_allocation"}})
	op.Middlewares = append(op.Middlewares, s.holdTransfer)
	registerOperation(d, op, s.checkpoint)

	op = d.operation(route{http.MethodPut, "/v1/checkpoints", "save_checkpoints", "Save what is new in a node's matches", nil})
	// The schema's validation would decode megabytes a second time.
	op.MaxBodyBytes, op.SkipValidateBody = maxCheckpointsBody, true
	op.Middlewares = append(op.Middlewares, s.limitUploads)
	registerOperation(d, op, s.saveCheckpoints)
}

// heldKey finds, in a request's context, the bytes of transfers that its answer holds.
type heldKey struct{}

// holdTransfer releases those bytes once the answer is written.
func (s *server) holdTransfer(ctx huma.Context, next func(huma.Context)) {
	var held int64
	defer func() { s.transfers.Release(held) }()
	next(huma.WithValue(ctx, heldKey{}, &held))
}

type checkpointRequest struct {
	RoomID       string `path:"room_id" maxLength:"128"`
	AllocationID string `query:"allocation_id" required:"true" maxLength:"128"`
}

func (s *server) checkpoint(ctx context.Context, in *checkpointRequest) (protocol.Checkpoint, error) {
	c, err := s.Lobby.Store().Checkpoint(ctx, in.RoomID, in.AllocationID)
	size := 3 * int64(c.Bytes()) // it is in memory as base64 too
	if !s.transfers.TryAcquire(size) {
		return protocol.Checkpoint{}, errBusy
	}
	*ctx.Value(heldKey{}).(*int64) = size
	return c, err
}

func (s *server) saveCheckpoints(ctx context.Context, in *struct{ Body protocol.Checkpoints }) (protocol.CheckpointAcks, error) {
	if err := checkCheckpoints(in.Body.Rooms); err != nil {
		return protocol.CheckpointAcks{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	acks, err := s.Lobby.SaveCheckpoints(ctx, in.Body.Rooms)
	return protocol.CheckpointAcks{Rooms: acks}, err
}

func checkCheckpoints(updates []protocol.CheckpointUpdate) error {
	pieces, bytes := 0, 0
	for i, u := range updates {
		if u.RoomID == "" || u.AllocationID == "" || u.From < 0 {
			return fmt.Errorf("rooms[%d] needs a room_id, an allocation_id and a from of 0 or more", i)
		}
		pieces, bytes = pieces+len(u.Pieces), bytes+u.Bytes()
	}
	switch {
	case len(updates) > protocol.MaxCheckpoints:
		return fmt.Errorf("it has %d rooms, and the limit is %d", len(updates), protocol.MaxCheckpoints)
	case pieces > protocol.MaxCheckpointPieces:
		return fmt.Errorf("it has %d pieces, and the limit is %d", pieces, protocol.MaxCheckpointPieces)
	case bytes > protocol.MaxCheckpointBytes:
		return fmt.Errorf("its pieces and states have %d bytes, and the limit is %d", bytes, protocol.MaxCheckpointBytes)
	}
	return nil
}
