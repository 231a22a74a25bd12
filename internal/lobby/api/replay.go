package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	replayType = "application/octet-stream"
	// maxTransferBytes bounds the replays and checkpoints in memory on their way in or out. A usual replay has a few kilobytes.
	maxTransferBytes = 8 * protocol.MaxReplay
	// uploadTimeout lets the largest replay through at a megabyte a second.
	uploadTimeout = 40 * time.Second
)

type uploadRequest struct {
	RoomID       string `path:"room_id" maxLength:"128"`
	AllocationID string `query:"allocation_id" required:"true" maxLength:"128"`
	RawBody      []byte `contentType:"application/octet-stream"`
}

func registerUpload(d door) {
	s := d.server
	op := d.operation(route{http.MethodPut, "/v1/rooms/{room_id}/replay", "save_replay", "Upload a match's replay",
		map[int]string{409: "stale_allocation"}})
	op.MaxBodyBytes, op.BodyReadTimeout = protocol.MaxReplay+1, uploadTimeout
	op.Middlewares = append(op.Middlewares, s.limitUploads)
	registerOperation(d, op, func(ctx context.Context, in *uploadRequest) (receipt, error) {
		return receipt{in.RoomID}, s.Lobby.Store().SaveReplay(ctx, in.RoomID, in.AllocationID, in.RawBody)
	})
}

func (s *server) limitUploads(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	size, limit := r.ContentLength, min(ctx.Operation().MaxBodyBytes, protocol.MaxReplay)
	if size < 0 {
		size = limit
	}
	switch {
	case size > limit:
		httpd.Refuse(w, http.StatusRequestEntityTooLarge, protocol.CodeTooLarge, "the body has %d bytes, and the limit is %d", size, limit)
	case s.transfers.TryAcquire(size):
		defer s.transfers.Release(size)
		next(ctx)
	default:
		httpd.Refuse(w, http.StatusServiceUnavailable, protocol.CodeUnavailable, "%v", errBusy)
	}
}

// registerDownload serves a player their own replays, and an operator any.
func registerDownload(d door, path, id, summary string) {
	s := d.server
	op := d.operation(route{http.MethodGet, path, id, summary, map[int]string{404: "unknown_room, no_replay"}})
	op.Responses["200"] = &huma.Response{Description: "The replay file", Content: map[string]*huma.MediaType{replayType: {}}}
	huma.Register(d.api, op, func(ctx context.Context, in *roomPath) (*huma.StreamResponse, error) {
		data, err := s.Lobby.Store().Replay(ctx, in.RoomID, playerOf(ctx))
		if err == nil && !s.transfers.TryAcquire(int64(len(data))) {
			err = errBusy
		}
		if err != nil {
			return nil, s.explain(ctx, err)
		}
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			defer s.transfers.Release(int64(len(data)))
			ctx.SetHeader("Content-Type", replayType)
			ctx.SetHeader("Content-Length", fmt.Sprint(len(data)))
			ctx.SetHeader("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.replay"`, in.RoomID)) // an id that the store made
			_, _ = ctx.BodyWriter().Write(data)                                                              // fails only if the caller has gone
		}}, nil
	})
}
