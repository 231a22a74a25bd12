package client

import (
	"context"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// ReadyCheck asks the player to accept a room.
type ReadyCheck struct {
	RoomID string
	// Accepted says that this player has, and Ready how many of the Players have.
	Accepted       bool
	Ready, Players int
	// Left is the time left to answer.
	Left time.Duration
}

func (r *ReadyCheck) open() bool { return r != nil && r.Ready < r.Players }

// Answer accepts or declines a ready check, as Play does. Declining brings a
// cooldown. Once the check is over it fails with the code "no_ready_check".
func (c *Client) Answer(ctx context.Context, roomID string, accept bool) (Status, error) {
	return c.status(ctx, request{method: http.MethodPut, path: "/v1/me/ready", body: protocol.Ready{RoomID: roomID, Accept: accept}})
}

// prompt is the ready check that a search has put to its player.
type prompt struct {
	roomID string
	close  context.CancelFunc
}

// follow closes the prompt if its check is over, and opens one for a new check.
// The search goes on polling meanwhile, and so learns what came of the answer.
func (p *prompt) follow(ctx context.Context, c *Client, check *ReadyCheck) {
	if p.close != nil && (check == nil || check.RoomID != p.roomID) {
		p.close()
		*p = prompt{}
	}
	if p.close != nil || check == nil || check.Accepted {
		return
	}
	p.roomID = check.RoomID
	ctx, p.close = context.WithCancel(ctx)
	go func(check ReadyCheck) {
		if accept := c.options.OnReadyCheck == nil || c.options.OnReadyCheck(ctx, check); ctx.Err() == nil {
			_, _ = c.insist(ctx, func() (Status, error) { return c.Answer(ctx, check.RoomID, accept) })
		}
	}(*check)
}
