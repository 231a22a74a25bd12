package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const privatePath = "/v1/me/private-room"

// dismissals are the causes that leave a player outside their private room.
var dismissals = map[string]string{
	"private_kicked":  "the host kicked the player",
	"private_expired": "the private room went unused for too long",
	"private_closed":  "an operator closed the private room",
	"no_show":         "the player did not reach the match in time",
}

// PrivateRoom is players who have gathered by a code. They are idle until the host starts a match, which is unrated.
type PrivateRoom struct {
	// Code lets anyone join. It changes when a member is kicked.
	Code, Queue     string
	Teams, TeamSize int
	// Members are in the order of joining. The first is the host.
	Members []PrivateMember
	// Hosting says that this player is the host.
	Hosting bool
	// RoomID is set during a match. Between matches, the room closes after Left unless something changes.
	RoomID string
	Left   time.Duration
}

// PrivateMember is what the members of a private room see of each other.
type PrivateMember struct {
	PartyMember
	Team int
}

// StartOptions are the host's say on one match.
type StartOptions struct {
	// Bots gives the empty seats to the game's bot.
	Bots bool
}

// HostPrivate opens a private room for the ticket's queue. The status has its code.
// Here and in the other calls for private rooms, a HeroID of zero lets the lobby choose.
func (c *Client) HostPrivate(ctx context.Context, ticket Ticket) (Status, error) {
	choice, err := c.privateChoice(ctx, ticket)
	if err != nil {
		return Status{}, err
	}
	return c.status(ctx, request{method: http.MethodPost, path: privatePath, body: protocol.HostPrivate{Queue: ticket.Queue, PrivateChoice: choice}})
}

// JoinPrivate moves the player into the private room with that code, as a person typed it. The ticket needs no Queue.
// It fails with the codes "unknown_private_room", "private_room_full" and "rate_limited".
func (c *Client) JoinPrivate(ctx context.Context, code string, ticket Ticket) (Status, error) {
	ticket.Queue = ""
	choice, _ := c.privateChoice(ctx, ticket) // without a queue, nothing is measured
	status, err := c.status(ctx, request{method: http.MethodPut, path: privatePath, body: protocol.JoinPrivate{Code: code, PrivateChoice: choice}})
	if err != nil || ticket.Pings != nil || status.PrivateRoom == nil {
		return status, err
	}
	if ticket.Pings, err = c.recentPings(ctx, status.PrivateRoom.Queue); len(ticket.Pings) == 0 {
		return status, err
	}
	return c.ChoosePrivate(ctx, ticket)
}

// ChoosePrivate replaces the player's hero, roles, pings and data for the next match.
// The ticket's Queue says only where to measure pings, and may be empty.
func (c *Client) ChoosePrivate(ctx context.Context, ticket Ticket) (Status, error) {
	choice, err := c.privateChoice(ctx, ticket)
	if err != nil {
		return Status{}, err
	}
	choice.LogicVersion = ticket.LogicVersion // zero is the room's
	return c.status(ctx, request{method: http.MethodPut, path: privatePath + "/choice", body: choice})
}

// SetTeam moves the player, or as the host any member, to a team that counts from 0.
func (c *Client) SetTeam(ctx context.Context, playerID string, team int) (Status, error) {
	return c.status(ctx, request{method: http.MethodPut, path: privatePath + "/members/" + url.PathEscape(playerID) + "/team", body: protocol.SetTeam{Team: team}})
}

// LeavePrivate takes the player out of their private room, if they have one.
func (c *Client) LeavePrivate(ctx context.Context) (Status, error) {
	return c.status(ctx, request{method: http.MethodDelete, path: privatePath})
}

// KickPrivate takes a member out of the private room that the player hosts.
func (c *Client) KickPrivate(ctx context.Context, playerID string) (Status, error) {
	return c.status(ctx, request{method: http.MethodDelete, path: privatePath + "/members/" + url.PathEscape(playerID)})
}

// StartPrivate starts a match of the private room that the player hosts. It fails
// with the code "rules_not_met" if the teams are not ready, and with "no_capacity".
func (c *Client) StartPrivate(ctx context.Context, options StartOptions) (Status, error) {
	for {
		status, err := c.status(ctx, request{method: http.MethodPost, path: privatePath + "/start", body: protocol.StartPrivate(options)})
		if err != nil || !c.isSpent(status) {
			return status, err
		}
		// The lobby has yet to hear that the last match is over, and took this for a repeat.
		if _, err := c.WaitStatus(ctx, status.Revision); err != nil {
			return Status{}, err
		}
	}
}

// PlayPrivate waits for the host to start, and enters the match. Every member calls it, the host too.
// It never queues, and waits on if a start falls through. Once the player is in no private room it fails,
// with the code "private_kicked", "private_expired", "private_closed", "no_show" or else "not_member".
//
// Ending ctx leaves the player in the private room.
func (c *Client) PlayPrivate(ctx context.Context) (room *Room, err error) {
	s := search{client: c, joins: c.backoff()}
	for err = s.update(ctx, func() (Status, error) { return c.Status(ctx) }); err == nil && room == nil; {
		switch status := s.status; {
		case status.seat != nil && !c.isSpent(status):
			room, err = s.join(ctx)
		case status.PrivateRoom == nil && status.Cause != "private_started":
			err = dismissal(status.Cause)
		default:
			err = s.update(ctx, func() (Status, error) { return c.WaitStatus(ctx, status.Revision) })
		}
	}
	return room, err
}

func dismissal(cause string) error {
	if dismissals[cause] == "" {
		cause = string(protocol.CodeNotMember)
	}
	return &Error{Code: cause, Detail: cmp.Or(dismissals[cause], "the player is in no private room")}
}

func (c *Client) privateChoice(ctx context.Context, ticket Ticket) (choice protocol.PrivateChoice, err error) {
	if ticket.Pings == nil && ticket.Queue != "" {
		ticket.Pings, err = c.recentPings(ctx, ticket.Queue)
	}
	choice.Choice = ticket.choice()
	return choice, err
}

func (c *Client) newPrivateRoom(reply *protocol.PrivateRoom) *PrivateRoom {
	if reply == nil || len(reply.Members) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	room := &PrivateRoom{
		Code: reply.Code, Queue: reply.Queue, Teams: reply.Teams, TeamSize: reply.TeamSize, RoomID: reply.RoomID,
		Hosting: reply.Members[0].PlayerID == c.session.PlayerID, Left: time.Duration(reply.LeftMS) * time.Millisecond,
	}
	for _, member := range reply.Members {
		room.Members = append(room.Members, PrivateMember{PartyMember(member.PartyMember), member.Team})
	}
	return room
}
