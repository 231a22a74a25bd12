package match

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

// Fill forms short groups, whose empty seats are for bots, from the tickets that are in none
// of the groups that Pass formed. Each ticket that has waited for q.BotFill.After, oldest first,
// takes as many others as fit it and each other under every rule, however briefly those have
// waited. They are spread over the teams, and a team may be left empty.
func (m *Matcher) Fill(from Snapshot, formed []Group, q *config.Queue, now int64, space Space) (groups []Group) {
	overdue := func(t Ticket) bool { return waited(t.Since, now) >= q.BotFill.After }
	if q.BotFill.After == 0 || space.Rooms <= 0 || !slices.ContainsFunc(from.Tickets, overdue) {
		return nil
	}
	f := &m.finder
	byAge := f.build(&m.sorter, from, q, now, space)
	seated := map[int64]bool{}
	for _, g := range formed {
		for _, seat := range g.Seats {
			seated[seat.Player] = true
		}
	}
	for place, p := range f.crowd.parties {
		if seated[p.Player] {
			f.crowd.take(int32(place))
		}
	}
	for _, e := range byAge {
		anchor := &f.crowd.parties[e.index]
		if !overdue(anchor.Ticket) || len(groups) == space.Rooms {
			break
		}
		best, most := 0, 0
		for left := anchor.regions & f.crowd.open; left != 0; {
			region := f.crowd.nearest(left, anchor)
			if people := f.spread(region, e.index); people > most {
				best, most = region, people
			}
			left &^= 1 << region
		}
		if most > 0 {
			f.spread(best, e.index)
			groups = append(groups, m.group(q))
		}
	}
	return groups
}

// spread seats those near the anchor, each on the emptiest team that admits them, and counts the players.
func (f *finder) spread(region int, anchor int32) (people int) {
	r, k, q := &f.crowd.regions[region], &f.packer, f.crowd.queue
	f.list.start(anchor)
	f.list.gather(&r.all, anyRole, 3*q.Seats()+thoroughTickets)
	for role, count := range f.crowd.counts {
		f.list.gather(&r.byRole[role], role, count*q.Teams)
	}
	k.begin(&f.list)
	for i, p := range k.picks {
		if i > 0 && k.ratingFits(p.party) {
			emptiest := none
			for team := range k.teams {
				if t := &k.teams[team]; (emptiest == none || t.free > k.teams[emptiest].free) && t.admits(p.party) {
					emptiest = team
				}
			}
			if emptiest != none {
				k.seat(i, emptiest)
			}
		}
	}
	for _, p := range k.seated {
		people += p.kind.size
	}
	return people
}
