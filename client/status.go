package client

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// pollWait is the length of a long poll: with callTimeout, short enough to
// leave a hung lobby before a ticket or a join deadline ends.
const pollWait = 15 * time.Second

// State is where a player is. A player is always in exactly one.
type State string

// The four states.
const (
	Idle       State = "idle"
	Queued     State = "queued"
	Allocating State = "allocating" // a room is being found for the player
	Matched    State = "matched"
)

// Status says where a player is.
type Status struct {
	State State
	// Revision grows with each change.
	Revision int64
	// Cause is what led to this state, such as "enqueued", "finished" or "void".
	Cause string
	// Queue is set unless the player is idle.
	Queue string
	// QueuedAt and Window are set while queued: since when the ticket has waited,
	// and the largest rating gap that it accepts now.
	QueuedAt time.Time
	Window   float64
	// Outdated is set while queued if the servers host only later logic versions: the player should update.
	Outdated bool
	// RoomID is set while matched or Resuming. Role and Region are set while matched, in a queue that has those.
	RoomID, Role, Region string
	// Resuming is set while allocating, if the player's match was interrupted and is about to go on.
	Resuming bool
	// Void is set while idle because a match was void. It says why, in words.
	Void string
	// Late is set while matched into a leaver's seat, in a running match that will not rate the player.
	Late bool
	// Party is nil for a player who is in none.
	Party *Party
	// PrivateRoom is nil for a player who is in none.
	PrivateRoom *PrivateRoom
	// ReadyCheck is set while allocating, in a queue that has one.
	ReadyCheck *ReadyCheck
	// Cooldown is how long the player may not queue, after declining or missing a ready check.
	Cooldown time.Duration

	// seat is a pointer, so that printing a Status does not show the key.
	seat *protocol.Room
}

// holds reports whether the status still shows the seat that key opens.
func (s Status) holds(key string) bool { return s.seat != nil && s.seat.Key == key }

// Status returns where the player is now.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return c.status(ctx, request{method: http.MethodGet, path: "/v1/me/status"})
}

// WaitStatus returns the status once its revision differs from since, or after 15 seconds.
func (c *Client) WaitStatus(ctx context.Context, since int64) (Status, error) {
	return c.waitStatus(ctx, since, pollWait)
}

func (c *Client) waitStatus(ctx context.Context, since int64, wait time.Duration) (Status, error) {
	return c.status(ctx, request{method: http.MethodGet, path: fmt.Sprintf("/v1/me/status?since=%d&wait=%v", since, wait), wait: wait})
}

func (c *Client) status(ctx context.Context, r request) (Status, error) {
	var reply protocol.Status
	if err := c.call(ctx, r, &reply); err != nil {
		return Status{}, err
	}
	status := Status{
		State:    State(reply.State),
		Revision: reply.Revision,
		Cause:    reply.Cause,
		Queue:    reply.Queue,
		QueuedAt: reply.QueuedAt,
		Outdated: reply.Outdated,
		RoomID:   reply.Resuming,
		Resuming: reply.Resuming != "",
		Void:     reply.Void,
		Party:    c.newParty(reply.Party),
		Cooldown: time.Duration(reply.CooldownMS) * time.Millisecond,
		seat:     reply.Room,
	}
	status.PrivateRoom = c.newPrivateRoom(reply.PrivateRoom)
	if reply.Window != nil {
		status.Window = *reply.Window
	}
	if reply.Room != nil {
		status.RoomID, status.Role, status.Region, status.Late = reply.Room.ID, reply.Room.Role, reply.Room.Region, reply.Room.Late
	}
	if r := reply.ReadyCheck; r != nil {
		status.ReadyCheck = &ReadyCheck{r.RoomID, r.Accepted, r.Ready, r.Players, time.Duration(r.LeftMS) * time.Millisecond}
	}
	return status, nil
}
