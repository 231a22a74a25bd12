package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// cancelGrace is how long Play tries to cancel its ticket after its context
	// ends. A ticket that it misses expires.
	cancelGrace = 3 * time.Second
	// maxNoShows is how many rooms in a row Play may fail to reach. Each one keeps
	// other players waiting.
	maxNoShows = 3
	// maxVoids is how many may be void before they start, as when the game fails to.
	maxVoids = 3
)

const partyChanged = "party_changed"

// endings are the causes after which Play does not queue again.
var endings = map[string]string{
	partyChanged:      "the party gained or lost a member",
	"party_withdrawn": "another member of the party dropped out of its ticket",
	"declined":        "the player declined the room",
	"not_ready":       "the player did not accept the room in time",
}

// Play takes the player from wherever they are into a match that has started.
//
// It logs in, queues, and joins the room. It retries while the lobby is away or
// busy, and queues again if the ticket expires or the room falls through. A player
// who is in a match already returns to it, whatever the ticket asks for.
//
// In a party, every member calls Play: the leader's queues them all, and the others' wait for
// that. It fails with the code "party_changed" or "party_withdrawn" if the party's ticket ends,
// and with "declined" or "not_ready" if the player does not accept a ready check.
//
// Ending ctx cancels the ticket, or declines its ready check. It has no effect on a Room that was returned.
func (c *Client) Play(ctx context.Context, ticket Ticket) (*Room, error) {
	s := search{client: c, ticket: ticket, joins: c.backoff()}
	room, err := s.run(ctx)
	s.prompt.follow(ctx, c, nil)
	if err != nil && ctx.Err() != nil {
		c.withdraw(ctx)
	}
	return room, err
}

// Rejoin returns to the match that the player is in, as after a restart. Unlike Play
// it never queues: without a match, the error is [ErrRoomGone].
func (c *Client) Rejoin(ctx context.Context) (*Room, error) {
	status, err := c.insist(ctx, func() (Status, error) { return c.Status(ctx) })
	for err == nil && status.Resuming {
		since := status.Revision
		status, err = c.insist(ctx, func() (Status, error) { return c.WaitStatus(ctx, since) })
	}
	if err != nil {
		return nil, err
	}
	if status.seat == nil || c.isSpent(status) {
		return nil, ErrRoomGone
	}
	return c.roomFor(status).reach(ctx)
}

// reach enters a room that is known already, with retries.
func (r *Room) reach(ctx context.Context) (*Room, error) {
	r.follow()
	err := r.retry(ctx, r.enter(ctx), func() error { return r.enter(ctx) })
	if errors.Is(err, ErrOver) {
		err = ErrRoomGone
	}
	if err != nil {
		r.end(err)
		return nil, err
	}
	return r, nil
}

// search is one call of Play.
type search struct {
	client *Client
	ticket Ticket

	status      Status
	enqueued    bool // whether the lobby has taken this ticket
	following   bool // whether it is another player's to queue
	prompt      prompt
	joins       backoff
	unreachable error // why the last room could not be joined
	noShows     int
	voids       int
}

func (s *search) run(ctx context.Context) (room *Room, err error) {
	for err = s.enqueue(ctx); err == nil && room == nil; {
		switch state := s.status.State; {
		case state == Idle && s.enqueued && (s.status.Cause == "cancelled" || s.status.Cause == "erased"):
			err = ErrCancelled
		case state == Idle && s.enqueued && endings[s.status.Cause] != "":
			err = &Error{Code: s.status.Cause, Detail: endings[s.status.Cause]}
		case state == Idle && s.following && !s.status.follows():
			err = &Error{Code: partyChanged, Detail: endings[partyChanged]}
		case state == Idle && s.noShows >= maxNoShows:
			err = fmt.Errorf("missed %d rooms in a row: %w", s.noShows, s.unreachable)
		case state == Idle && s.voids >= maxVoids:
			err = &Error{Code: "void", Detail: fmt.Sprintf("%d rooms in a row were void before they started; the node's log says why", s.voids)}
		case !s.following && (state == Idle || state == Queued && !s.enqueued):
			err = s.enqueue(ctx)
		case s.status.seat != nil && !s.client.isSpent(s.status):
			room, err = s.join(ctx)
		default:
			err = s.update(ctx, func() (Status, error) { return s.client.WaitStatus(ctx, s.status.Revision) })
		}
	}
	return room, err
}

func (s *search) enqueue(ctx context.Context) error {
	return s.update(ctx, func() (Status, error) {
		status, err := s.client.Enqueue(ctx, s.ticket)
		s.enqueued = err == nil
		switch protocol.Code(Code(err)) {
		case protocol.CodeNotLeader:
			status, err = s.client.Choose(ctx, s.ticket)
			s.following = err == nil
			if code := protocol.Code(Code(err)); code == protocol.CodeRulesNotMet || code == protocol.CodeInvalidRequest {
				s.client.withdraw(ctx) // or the party would be matched with a member who has gone
			}
		case protocol.CodeInRoom:
			refusal := err
			if status, err = s.client.Status(ctx); err == nil && status.State == Idle && status.Party != nil {
				err = s.joins.wait(ctx, refusal) // another member has yet to come out of their room
			}
		}
		return status, err
	})
}

// update replaces the status with the answer to a call.
func (s *search) update(ctx context.Context, call func() (Status, error)) error {
	status, err := s.client.insist(ctx, call)
	if err != nil {
		return err
	}
	changed := status.Revision != s.status.Revision || status.State != s.status.State || status.Outdated != s.status.Outdated
	s.status, s.enqueued = status, s.enqueued || s.following && status.State != Idle || status.ReadyCheck != nil
	s.prompt.follow(ctx, s.client, status.ReadyCheck)
	if changed && status.Cause == "no_show" && s.unreachable != nil {
		s.noShows++
	}
	if changed && status.Cause == "void" {
		s.voids++
	}
	if changed && s.client.options.OnStatus != nil && !s.client.isSpent(status) {
		s.client.options.OnStatus(status)
	}
	return nil
}

// join tries once to enter the room of the status. With neither a room nor an
// error, the search goes on.
func (s *search) join(ctx context.Context) (*Room, error) {
	room := s.client.roomFor(s.status)
	room.follow()
	err := room.enter(ctx)
	if err == nil {
		return room, nil
	}
	switch room.end(err); {
	case errors.Is(err, ErrOver), errors.Is(err, ErrRoomGone): // the lobby will hear of it
		room.part()
		s.unreachable, s.noShows = nil, 0
		return nil, nil
	case !passing(err):
		return nil, err
	}
	s.unreachable = err
	if err := s.joins.wait(ctx, err); err != nil {
		return nil, err
	}
	// One attempt only: a lobby that is away must not keep the player from the node.
	if status, err := s.client.glance(ctx); err == nil {
		return nil, s.update(ctx, func() (Status, error) { return status, nil })
	}
	return nil, nil
}

// glance asks for the status without waiting long for a lobby that is away.
func (c *Client) glance(ctx context.Context) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, maxRetry)
	defer cancel()
	return c.Status(ctx)
}

// withdraw cancels the ticket of a Play that gives up.
func (c *Client) withdraw(ctx context.Context) {
	c.mu.Lock()
	loggedIn := c.session.Token != ""
	c.mu.Unlock()
	if !loggedIn {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
	defer cancel()
	if _, err := c.insist(ctx, func() (Status, error) { return c.Cancel(ctx) }); Code(err) != string(protocol.CodeInRoom) {
		return
	}
	// Unless the room can still be declined, the player becomes its no-show.
	if status, _ := c.Status(ctx); status.ReadyCheck.open() {
		_, _ = c.Answer(ctx, status.ReadyCheck.RoomID, false)
	}
}
