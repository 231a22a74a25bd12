package client

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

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
