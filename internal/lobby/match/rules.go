package match

import (
	"math"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// thoroughTickets is how many tickets of a pass get a thorough search. They take turns, so a
	// pass stays short in any crowd, and a room that the quick searches miss is only delayed.
	thoroughTickets = 16
	// The tries of a search: a quick one has so many for each seat.
	quickTries    = 24
	thoroughTries = 30_000
	// warmAnchors is how many tickets' neighbours are fetched at once.
	warmAnchors = 16
)

// finder forms rooms under parties, roles and regions.
type finder struct {
	crowd    crowd
	list     shortlist
	packer   packer
	balancer balancer
	offered  []uint8
}

func (f *finder) build(s *sorter, from Snapshot, q *config.Queue, now int64, space Space) []entry {
	f.list.crowd, f.list.search = &f.crowd, 0
	return f.crowd.build(s, from, q, now, space)
}

func (m *Matcher) passWithRules(from Snapshot, q *config.Queue, now int64, space Space) (groups []Group) {
	f := &m.finder
	byAge := f.build(&m.sorter, from, q, now, space)
	stride := (len(byAge) + thoroughTickets - 1) / thoroughTickets
	// Scrambling the time keeps the turns from falling into step with the passes.
	turn := int(uint64(now) * 0x9e3779b97f4a7c15 >> 33 % uint64(stride))
	for i, e := range byAge {
		if i%warmAnchors == 0 {
			f.crowd.warmAround(byAge[i:min(i+warmAnchors, len(byAge))])
		}
		if f.crowd.parties[e.index].regions == 0 || !f.find(e.index, i%stride == turn) {
			continue
		}
		if groups = append(groups, m.group(q)); len(groups) == space.Rooms {
			break
		}
	}
	return groups
}

// find looks for a room for the anchor in each region that it accepts, nearest first, and leaves it in the packer.
func (f *finder) find(anchor int32, thorough bool) bool {
	p := &f.crowd.parties[anchor]
	left := p.regions & f.crowd.open
	if !thorough {
		left &^= p.excused
	}
	for left != 0 {
		region := f.crowd.nearest(left, p)
		if f.findIn(&f.crowd.regions[region], anchor, thorough) {
			return true
		}
		f.excuse(region, anchor)
		left &^= 1 << region
	}
	return false
}

// excuse spares the anchor's close neighbours of the same kind a quick search that has just
// failed. They are younger, so their windows are no wider. Such tickets pile up in a queue.
func (f *finder) excuse(region int, anchor int32) {
	const places, shareOfWindow = 64, 0.01
	parties := f.crowd.parties
	a := &parties[anchor]
	for i := max(anchor-places, 0); i < min(anchor+places, int32(len(parties))); i++ {
		if p := &parties[i]; p.kind == a.kind && math.Abs(p.Rating-a.Rating) <= a.window*shareOfWindow {
			p.excused |= 1 << region
		}
	}
}

// findIn tries ever longer shortlists, so that a room is made of near ratings if it can be.
func (f *finder) findIn(r *region, anchor int32, thorough bool) bool {
	q, list := f.crowd.queue, &f.list
	seats := q.Seats()
	wide := 3 * seats
	if thorough {
		wide = max(wide, thoroughTickets*min(q.TeamSize, protocol.MaxParty))
	}

	list.start(anchor)
	_, complete := list.gather(&r.all, anyRole, 2*seats)
	for role, count := range f.crowd.counts {
		if want := count * q.Teams; list.offering(role) < want {
			if got, complete := list.gather(&r.byRole[role], role, want); complete && got < want {
				return false
			}
		}
	}
	packed, certain := f.packer.pack(list, thorough)
	if !packed && !complete {
		_, complete = list.gather(&r.all, anyRole, wide)
		for role, count := range f.crowd.counts {
			list.gather(&r.byRole[role], role, 3*count*q.Teams)
		}
		f.crowd.indexSizes()
		for size := range f.crowd.sizes() {
			list.gather(&r.bySize[size], anyRole, seats+list.picks[0].kind.size)
		}
		packed, certain = f.packer.pack(list, thorough)
	}
	if !packed && thorough && (!complete || !certain) {
		// Every room has a lowest ticket, which finds it here when its turn comes.
		list.start(anchor)
		list.gatherAbove(&r.all)
		packed, _ = f.packer.pack(list, thorough)
	}
	return packed
}

// group takes the tickets that the packer has seated out of the crowd, and settles their teams, roles and region.
func (m *Matcher) group(q *config.Queue) Group {
	f := &m.finder
	g := Group{Seats: m.newSeats(q.Seats())[:0], Region: f.crowd.host(f.packer.seated)}
	for _, p := range f.list.picks {
		if p.team != none {
			f.crowd.take(p.place)
		}
	}
	interchangeable := len(f.packer.seated) == q.Seats() && len(q.Roles) < 2 && !q.UniqueHeroes
	if !interchangeable {
		f.balancer.balance(&f.packer, &f.crowd)
	}
	for team := range f.packer.teams {
		first := len(g.Seats)
		f.offered = f.offered[:0]
		for _, p := range f.packer.teams[team].parties {
			for _, member := range f.crowd.membersOf(p) {
				seat := Seat{Ticket: p.Ticket, Team: int32(team)}
				seat.Player = member.Player
				g.Seats, f.offered = append(g.Seats, seat), append(f.offered, f.crowd.offer(member))
			}
		}
		f.crowd.assign(g.Seats[first:], f.offered)
	}
	if sortByFallingRating(g.Seats); interchangeable {
		m.splitter.split(g.Seats, q)
	}
	return g
}
