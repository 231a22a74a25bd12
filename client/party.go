package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Party is players who queue together and play on one team.
type Party struct {
	// Code lets anyone join. It changes when a member is kicked.
	Code string
	// Members are in the order of joining. The first is the leader.
	Members []PartyMember
	// Leading says that this player is the leader.
	Leading bool
}

// PartyMember is what the members of a party see of each other. HeroID and Roles are set once they have chosen.
type PartyMember struct {
	PlayerID, Name string
	HeroID         int
	Roles          []string
}

func (s Status) follows() bool { return s.Party != nil && !s.Party.Leading }

// CreateParty makes the player the leader of a new party, unless they are in one. The status has its code.
func (c *Client) CreateParty(ctx context.Context) (Status, error) {
	return c.status(ctx, request{method: http.MethodPost, path: "/v1/me/party"})
}

// JoinParty moves the player into the party with that code, as a person typed it.
// It fails with the codes "unknown_party", "party_full" and "rate_limited".
func (c *Client) JoinParty(ctx context.Context, code string) (Status, error) {
	return c.status(ctx, request{method: http.MethodPut, path: "/v1/me/party", body: protocol.JoinParty{Code: code}})
}

// LeaveParty takes the player out of their party, if they have one. That ends its ticket.
func (c *Client) LeaveParty(ctx context.Context) (Status, error) {
	return c.status(ctx, request{method: http.MethodDelete, path: "/v1/me/party"})
}

// Kick takes a member out of the party that the player leads.
func (c *Client) Kick(ctx context.Context, playerID string) (Status, error) {
	return c.status(ctx, request{method: http.MethodDelete, path: "/v1/me/party/members/" + url.PathEscape(playerID)})
}

// Choose sets the player's hero, roles, pings, data and logic version for their party's tickets, as Play does
// for a member. The ticket's Queue says only where to measure pings, and may be empty.
func (c *Client) Choose(ctx context.Context, ticket Ticket) (Status, error) {
	if ticket.Pings == nil && ticket.Queue != "" {
		var err error
		if ticket.Pings, err = c.recentPings(ctx, ticket.Queue); err != nil {
			return Status{}, err
		}
	}
	return c.status(ctx, request{method: http.MethodPut, path: "/v1/me/party/choice", body: ticket.choice()})
}

func (c *Client) newParty(reply *protocol.Party) *Party {
	if reply == nil || len(reply.Members) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	party := &Party{Code: reply.Code, Leading: reply.Members[0].PlayerID == c.session.PlayerID}
	for _, member := range reply.Members {
		party.Members = append(party.Members, PartyMember(member))
	}
	return party
}
