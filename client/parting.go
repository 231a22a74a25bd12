package client

import (
	"context"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// parting is the last seat that is over for a player.
type parting struct {
	// key is that seat's. The lobby may go on showing it for a moment.
	room, key string
	// ending is the match's last save, if the lobby had yet to count it. Should the result be lost with its node,
	// the match is resumed from before its end, where a loser could beat a winner who has gone.
	ending wire.Luggage
	// offered says that a later Room has taken the ending to the match.
	offered bool
}

// part notes that the room's seat is over. Only the goroutine that connects calls it.
func (r *Room) part() {
	word := r.latest().word
	last := parting{room: r.seat.ID, key: word.door.key}
	if !word.over {
		last.ending = r.luggage
	}
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	r.client.parting = last
}

func (c *Client) isSpent(status Status) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return status.holds(c.parting.key)
}

// roomFor returns the room of a matched status, which carries the match's ending if the player has seen one.
func (c *Client) roomFor(status Status) *Room {
	r := newRoom(c, *status.seat, status.Revision)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.parting.room == r.seat.ID {
		r.luggage, c.parting.offered = c.parting.ending.Clone(), true
	}
	return r
}

// offerEnding returns to a match that was resumed after the player saw it end, so that it ends the same way.
func (c *Client) offerEnding(ctx context.Context, status Status) {
	c.mu.Lock()
	last := c.parting
	c.mu.Unlock()
	if status.seat == nil || status.RoomID != last.room || status.holds(last.key) || last.offered || last.ending.Empty() {
		return
	}
	if room, err := c.roomFor(status).reach(ctx); err == nil { // the status tells of any failure
		room.Close()
	}
}
