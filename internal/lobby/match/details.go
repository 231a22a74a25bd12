package match

import (
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

// Details is what a ticket has beyond a rating. Nil is one player who takes any role and
// has measured no ping. Pools share it with their snapshots, so it must never change.
type Details struct {
	// Members are the ticket's players, its own among them: one, or up to protocol.MaxParty.
	Members []Member
	// Pings has the members' worst ping in milliseconds, for each of the queue's regions in order.
	Pings []uint16
}

// Member is one player of a ticket.
type Member struct {
	Player int64
	// Hero is zero for one that clashes with no other.
	Hero int32
	// Roles has bit i set if the player offers the queue's role i. None is any.
	Roles uint8
}

// PartyRating is the rating that a party plays at: its best member's. So no friend,
// however weak, gets a player easier opponents than they would meet alone.
func PartyRating(members ...float64) float64 { return slices.Max(members) }

// Unmeasured is the ping that stands for a missing one. It is allowed once the limit is at its widest.
func Unmeasured(q *config.Queue) uint16 { return uint16(q.Ping.Widest()) }

// Snapshot is a copy of a pool's tickets.
type Snapshot struct {
	Tickets []Ticket
	// Details is empty, or has an element for each ticket.
	Details []*Details
}

func (s Snapshot) details(i int32) *Details {
	if len(s.Details) == 0 {
		return nil
	}
	return s.Details[i]
}

func (s Snapshot) players() int {
	players := len(s.Tickets)
	for _, d := range s.Details {
		if d != nil {
			players += len(d.Members) - 1
		}
	}
	return players
}

// Space is how many more rooms the nodes can take.
type Space struct {
	Rooms int
	// Regions has the same for each of the queue's regions in order. Nil leaves only Rooms.
	Regions []int
}

// Unlimited is the space of nodes that never fill up.
func Unlimited() Space { return Space{Rooms: math.MaxInt} }
