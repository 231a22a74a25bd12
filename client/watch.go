package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// downloadTime lets the largest replay through at 256 KiB a second.
const downloadTime = 2 * time.Minute

// Watch joins a running match as a spectator, from its first frame and behind the
// players by the queue's delay. It fails with the code "unknown_room", "not_watchable"
// or "full". The room's Send, Vote and the like return [ErrSpectator].
func (c *Client) Watch(ctx context.Context, roomID string) (*Room, error) {
	pass, err := c.pass(ctx, roomID)
	for retries := c.backoff(); Code(err) == "resuming"; pass, err = c.pass(ctx, roomID) {
		if err := retries.wait(ctx, err); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	room := newRoom(c, protocol.Room{ID: pass.RoomID, Seat: -1, Key: pass.Key, Entry: pass.Entry}, 0)
	room.spectator = pass.Spectator
	return room.reach(ctx)
}

func (c *Client) pass(ctx context.Context, roomID string) (pass protocol.Pass, err error) {
	err = c.call(ctx, request{method: http.MethodPost, path: "/v1/rooms/" + url.PathEscape(roomID) + "/spectators"}, &pass)
	return pass, err
}

// Replay downloads the replay file of a match that the player was in. That is there
// as a rule once [Room.Counted] has returned; if not, the error's code is "no_replay".
func (c *Client) Replay(ctx context.Context, roomID string) (file []byte, err error) {
	err = c.call(ctx, request{method: http.MethodGet, path: "/v1/rooms/" + url.PathEscape(roomID) + "/replay", wait: downloadTime}, &file)
	return file, err
}
