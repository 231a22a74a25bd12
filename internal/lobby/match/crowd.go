package match

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// crowd is the tickets of a pass with parties, roles or regions, by rising rating. Each region
// has lanes through it, so that a scarce role or size is found without a walk over the rest.
// A queue without regions has one, which everybody accepts.
type crowd struct {
	composition
	queue   *config.Queue
	parties []party
	members []Member
	pings   []uint16 // a row of regions for each member; a party has its first member's
	regions []region
	open    uint32 // the regions with space
	sized   bool   // the lanes by size are filled
	warmth  int64  // keeps the reads of warm from being compiled away
}

// party is a ticket, of any size, with what the rules allow it now. It fills one cache line.
type party struct {
	Ticket
	window  float64
	kind    *kind
	heroes  uint64 // a bit for each hero, which several share; zero if heroes may repeat
	regions uint32 // zero once it has a room, or if it can have none
	search  int32  // the last that listed it
	first   int32  // of its members, among the crowd's
	excused uint32 // the regions in which a ticket just like it has searched in vain
}

type region struct {
	rooms  int
	all    lane
	byRole [protocol.MaxRoles]lane
	// Few searches need the sizes, so these lanes are filled late, and keep taken tickets until a walk meets them.
	bySize [protocol.MaxParty]lane
}

// build fills the crowd and returns its places, oldest ticket first.
func (c *crowd) build(s *sorter, from Snapshot, q *config.Queue, now int64, space Space) []entry {
	n := len(from.Tickets)
	c.queue, c.sized = q, false
	c.reset(q)
	c.resetRegions(n, space)
	c.parties, c.members, c.pings = slices.Grow(c.parties[:0], n), c.members[:0], c.pings[:0]
	for batch := range slices.Chunk(s.byRating(from.Tickets), warmBatch) {
		c.warm(from, batch)
		for _, e := range batch {
			c.parties = append(c.parties, c.newParty(from.Tickets[e.index], from.details(e.index), now))
		}
	}
	for i := range c.parties {
		c.eachLane(int32(i), (*lane).add)
	}
	return s.order(0, n,
		func(i int32) uint64 { return intKey(c.parties[i].Since) },
		func(i int32) uint64 { return intKey(c.parties[i].Player) },
	)
}

func (c *crowd) resetRegions(tickets int, space Space) {
	c.regions, c.open = resize(c.regions, max(len(c.queue.Regions), 1)), 0
	for i := range c.regions {
		r := &c.regions[i]
		if r.rooms = math.MaxInt; len(c.queue.Regions) > 0 && space.Regions != nil {
			r.rooms = space.Regions[i]
		}
		if r.rooms > 0 {
			c.open |= 1 << i
		}
		r.all.reset(tickets)
		for role := range c.counts {
			r.byRole[role].reset(tickets)
		}
		for size := range c.sizes() {
			r.bySize[size].reset(tickets)
		}
	}
}

func (c *crowd) indexSizes() {
	if c.sized {
		return
	}
	c.sized = true
	for place := range c.parties {
		p := &c.parties[place]
		for set := p.regions; set != 0; set &= set - 1 {
			c.regions[bits.TrailingZeros32(set)].bySize[p.kind.size-1].add(int32(place))
		}
	}
}

// sizes is the size of the largest party that a team could hold.
func (c *crowd) sizes() int { return min(c.queue.TeamSize, protocol.MaxParty) }

// newParty copies a ticket's details to where its neighbours' are.
func (c *crowd) newParty(t Ticket, d *Details, now int64) party {
	q, waited := c.queue, waited(t.Since, now)
	p := party{Ticket: t, window: q.Window.At(waited), first: int32(len(c.members))}
	if d == nil {
		d = &Details{Members: []Member{{Player: t.Player}}}
	}
	c.members = append(c.members, d.Members...)
	c.pings = slices.Grow(c.pings, len(d.Members)*len(q.Regions))[:len(c.members)*len(q.Regions)]
	p.kind = c.kindOf(d.Members)
	if !p.kind.possible {
		return p
	}
	if q.UniqueHeroes {
		for _, m := range d.Members {
			p.heroes |= 1 << (m.Hero & 63)
		}
		if bits.OnesCount64(p.heroes) < len(d.Members) && RepeatedHero(d.Members) != 0 {
			return p
		}
	}
	if len(q.Regions) == 0 {
		p.regions = 1
		return p
	}
	allowed := q.Ping.At(waited)
	for region := range q.Regions {
		ping := Unmeasured(q)
		if region < len(d.Pings) {
			ping = d.Pings[region]
		}
		if c.pingsOf(&p)[region] = ping; float64(ping) <= allowed {
			p.regions |= 1 << region
		}
	}
	return p
}

func (c *crowd) membersOf(p *party) []Member { return c.members[p.first:][:p.kind.size] }

func (c *crowd) pingsOf(p *party) []uint16 { return c.pings[int(p.first)*len(c.queue.Regions):] }

// warm reads the details that come next. They are scattered over memory,
// and the processor fetches them far sooner together than one by one.
func (c *crowd) warm(from Snapshot, next []entry) {
	for _, e := range next {
		c.warmth += from.Tickets[e.index].Since
		if d := from.details(e.index); d != nil {
			c.warmth += int64(len(d.Members) + len(d.Pings))
		}
	}
	for _, e := range next {
		if d := from.details(e.index); d != nil && len(d.Pings) > 0 {
			c.warmth += d.Members[0].Player + int64(d.Pings[0])
		}
	}
}

// warmAround does the same for the likely partners of the tickets that come next.
func (c *crowd) warmAround(next []entry) {
	const eachSide = 6
	var sum int64
	for _, e := range next {
		sum += int64(c.parties[e.index].regions)
	}
	for _, e := range next {
		p := &c.parties[e.index]
		if p.regions&^p.excused == 0 {
			continue
		}
		all := &c.regions[c.nearest(p.regions, p)].all
		lower, upper := e.index, e.index
		for range eachSide {
			lower, upper = max(all.below(lower), 0), max(all.above(upper), upper)
			sum += c.parties[lower].Since + c.parties[upper].Since
		}
	}
	c.warmth = sum
}

// nearest returns the region, out of a set, in which the parties' worst ping is best. Ties go to the first.
func (c *crowd) nearest(set uint32, parties ...*party) int {
	best, least := bits.TrailingZeros32(set), math.MaxInt
	if set&(set-1) == 0 {
		return best
	}
	for ; set != 0; set &= set - 1 {
		region, worst := bits.TrailingZeros32(set), 0
		for _, p := range parties {
			worst = max(worst, int(c.pingsOf(p)[region]))
		}
		if worst < least {
			best, least = region, worst
		}
	}
	return best
}

// host picks the region for a room of these parties, and spends its space.
func (c *crowd) host(parties []*party) int {
	shared := c.open
	for _, p := range parties {
		shared &= p.regions
	}
	best := c.nearest(shared, parties...)
	if c.regions[best].rooms--; c.regions[best].rooms == 0 {
		c.open &^= 1 << best
	}
	return best
}

func (c *crowd) take(place int32) {
	c.eachLane(place, (*lane).remove)
	c.parties[place].regions = 0
}

func (c *crowd) eachLane(place int32, do func(*lane, int32)) {
	p := &c.parties[place]
	for set := p.regions; set != 0; set &= set - 1 {
		r := &c.regions[bits.TrailingZeros32(set)]
		do(&r.all, place)
		for role := range c.counts {
			if p.kind.offering[role] > 0 {
				do(&r.byRole[role], place)
			}
		}
	}
}
