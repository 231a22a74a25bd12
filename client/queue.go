package client

import (
	"cmp"
	"context"
	"encoding/json"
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

// Ticket asks for a match.
type Ticket struct {
	Queue string
	// HeroID is passed to the other players. Zero means 1, or for a member of a party or private room the first that is free.
	HeroID int
	// LogicVersion is the version of the game's rules; only equal ones share a room. Zero means 1.
	LogicVersion int
	// Data reaches the game with the player's seat, such as a loadout: any JSON of at most 1 KiB.
	Data json.RawMessage
	// NoBots waits for people, however long, in a queue that fills empty seats with bots.
	NoBots bool
	// NoBackfill never takes a leaver's seat in a running match.
	NoBackfill bool
	// Roles are those that the player offers, in a queue that has roles. None is any.
	Roles []string
	// Pings are by region, for a queue that has regions. Nil has them measured.
	Pings map[string]time.Duration
}

func (t Ticket) body() protocol.Ticket {
	body := protocol.Ticket{
		Queue: t.Queue, HeroID: cmp.Or(t.HeroID, 1), LogicVersion: cmp.Or(t.LogicVersion, 1), Data: t.Data, NoBots: t.NoBots, NoBackfill: t.NoBackfill, Roles: t.Roles,
	}
	if t.Pings != nil {
		body.Pings = protocol.Pings{}
	}
	for region, ping := range t.Pings {
		body.Pings[region] = float64(ping.Milliseconds())
	}
	return body
}

// choice leaves a missing hero to the lobby, which knows what teammates have taken.
func (t Ticket) choice() protocol.Choice {
	choice := t.body().Choice()
	choice.HeroID = t.HeroID
	return choice
}

// Enqueue queues the player and any party that they lead, or refreshes their ticket. A ticket ends unless the
// player goes on polling or refreshing, as Play does.
func (c *Client) Enqueue(ctx context.Context, ticket Ticket) (Status, error) {
	put := func() (Status, error) {
		return c.status(ctx, request{method: http.MethodPut, path: "/v1/me/ticket", body: ticket.body()})
	}
	status, err := put()
	if Code(err) != string(protocol.CodePingsRequired) {
		return status, err
	}
	if ticket.Pings, err = c.recentPings(ctx, ticket.Queue); err != nil {
		return Status{}, err
	}
	return put()
}

// Cancel takes the player out of the queue. Once a room is being found for them it
// fails with the code "in_room".
func (c *Client) Cancel(ctx context.Context) (Status, error) {
	return c.status(ctx, request{method: http.MethodDelete, path: "/v1/me/ticket"})
}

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
