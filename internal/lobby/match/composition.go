package match

import (
	"math/bits"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// composition is the roles of a team. A queue without roles has one, which everybody offers.
//
// Players can share out the roles exactly if, for every set of roles, those who offer nothing
// outside the set are no more than its seats (Hall's theorem). So a search only adds and
// compares counts, and roles are handed out once a room is certain.
type composition struct {
	counts []int // seats of each role
	size   int
	seats  tally // seats of each set of roles
	solos  [1 << protocol.MaxRoles]*kind
	kinds  map[offers]*kind
}

// offers is the sets of roles that a ticket's players offer, in falling order.
type offers [protocol.MaxParty]uint8

// kind is what tickets with the same offers have in common.
type kind struct {
	size     int
	possible bool  // on an empty team
	confined tally // for each set of roles, the players who offer nothing outside it
	// offering is the players who offer each role, and under anyRole all of them.
	offering [protocol.MaxRoles + 1]uint8
	// rank puts first what is hardest to place: large parties, then those with few offers.
	rank int

	// A shortlist notes here how many of the kind it has, and tells kinds apart by a bit.
	search, listed int
	bit            uint64
}

const anyRole = protocol.MaxRoles

func (c *composition) reset(q *config.Queue) {
	c.counts = c.counts[:0]
	for _, role := range q.Roles {
		c.counts = append(c.counts, role.Count)
	}
	if len(c.counts) == 0 {
		c.counts = append(c.counts, q.TeamSize)
	}
	c.size, c.seats = q.TeamSize, newTally(len(c.counts))
	for set := range 1 << len(c.counts) {
		for role, count := range c.counts {
			c.seats.count(set, count*(set>>role&1))
		}
	}
	clear(c.solos[:])
	c.kinds = map[offers]*kind{}
}

// offer is the set of roles that a member takes.
func (c *composition) offer(m Member) uint8 {
	every := uint8(1<<len(c.counts) - 1)
	if m.Roles&every == 0 {
		return every
	}
	return m.Roles & every
}

func (c *composition) kindOf(members []Member) *kind {
	var o offers
	if len(members) == 1 {
		o[0] = c.offer(members[0])
		if c.solos[o[0]] == nil {
			c.solos[o[0]] = c.newKind(o[:1])
		}
		return c.solos[o[0]]
	}
	for i, m := range members {
		for o[i] = c.offer(m); i > 0 && o[i-1] < o[i]; i-- {
			o[i-1], o[i] = o[i], o[i-1]
		}
	}
	k := c.kinds[o]
	if k == nil {
		k = c.newKind(o[:len(members)])
		c.kinds[o] = k
	}
	return k
}

func (c *composition) newKind(offers []uint8) *kind {
	k := &kind{size: len(offers), confined: newTally(len(c.counts)), rank: -len(offers) << 8}
	k.offering[anyRole] = uint8(len(offers))
	for _, offer := range offers {
		k.rank += bits.OnesCount8(offer)
		for set := range 1 << len(c.counts) {
			if offer&^uint8(set) == 0 {
				k.confined.count(set, 1)
			}
		}
		for role := range c.counts {
			k.offering[role] += offer >> role & 1
		}
	}
	k.possible = c.seats.covers(k.confined)
	return k
}

// assign gives each of a team's seats a role that its player offers. There must be a way.
func (c *composition) assign(team []Seat, offered []uint8) {
	var (
		taken [protocol.MaxRoles]int
		tried uint8
		place func(seat int) bool
	)
	// A player takes a free role, or else one whose holder can move on.
	place = func(seat int) bool {
		for role, count := range c.counts {
			if offered[seat]>>role&1 != 0 && taken[role] < count {
				team[seat].Role = int32(role)
				taken[role]++
				return true
			}
		}
		for role := range int32(len(c.counts)) {
			if (offered[seat]&^tried)>>role&1 == 0 {
				continue
			}
			tried |= 1 << role
			for holder := range team {
				if team[holder].Role == role && place(holder) {
					team[seat].Role = role
					return true
				}
			}
		}
		return false
	}
	for seat := range team {
		team[seat].Role = -1
	}
	for seat := range team {
		tried = 0
		place(seat)
	}
}

// RolesFit reports whether the members can all have a role on one of the queue's teams.
func RolesFit(q *config.Queue, members []Member) bool {
	var c composition
	c.reset(q)
	return c.kindOf(members).possible
}

// RepeatedHero returns a hero that two of the members chose, or zero.
func RepeatedHero(members []Member) int32 {
	for i, m := range members {
		if hasHero(members[:i], m.Hero) {
			return m.Hero
		}
	}
	return 0
}

func hasHero(members []Member, hero int32) bool {
	return hero != 0 && slices.ContainsFunc(members, func(m Member) bool { return m.Hero == hero })
}
