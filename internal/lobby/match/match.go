// Package match decides who plays with whom, and on which team. It is pure: the
// same tickets at the same time give the same groups, in whatever order they come.
// Storing tickets and finding a room for a group are left to its caller.
package match

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

const (
	// warmBatch is how many tickets' surroundings are fetched at once; they fit the nearest cache.
	warmBatch = 64
	// slabGroups is how many groups share an allocation, which any one of them keeps alive.
	slabGroups = 128
)

// Seat is a ticket with its team, counted from 0.
type Seat struct {
	Ticket
	Team int
}

// Group is the players of one room, by falling rating.
type Group []Seat

// Matcher runs passes, one at a time. It holds only scratch space, so one serves
// any number of pools. The zero value is ready.
type Matcher struct {
	sorter   sorter
	ladder   ladder
	search   search
	splitter splitter
}

// Pass forms at most limit groups from tickets of distinct players; now is in Unix
// microseconds. Each ticket in turn, oldest first, takes the nearest ratings with
// which it makes a valid group, if there are any. A group is valid if every pair's
// gap is within the smaller of the two windows.
//
// Pass may reorder tickets. The groups are the caller's to keep.
func (m *Matcher) Pass(tickets []Ticket, q *config.Queue, now int64, limit int) []Group {
	seats := q.Seats()
	limit = min(limit, len(tickets)/seats)
	if limit <= 0 {
		return nil
	}
	var (
		groups []Group
		slab   []Seat
	)
	l := &m.ladder
	for batch := range slices.Chunk(l.build(&m.sorter, tickets, q.Window, now), warmBatch) {
		batch = slices.DeleteFunc(batch, func(e entry) bool { return l.gone.has(e.index) })
		l.warm(batch)
		for _, e := range batch {
			if l.gone.has(e.index) {
				continue
			}
			partners := m.search.partners(l, e.index, seats-1)
			// A ticket without a group is in nobody else's either, so it goes in any case.
			anchor := l.take(e.index)
			if partners == nil {
				continue
			}
			if len(slab) == 0 {
				slab = make([]Seat, seats*min(slabGroups, limit-len(groups)))
				groups = slices.Grow(groups, limit-len(groups))
			}
			group := Group(slab[:seats:seats])
			slab = slab[seats:]
			group[0].Ticket = anchor
			for i, p := range partners {
				group[i+1].Ticket = l.take(p.rung)
			}
			m.splitter.split(group, q)
			if groups = append(groups, group); len(groups) == limit {
				return groups
			}
		}
	}
	return groups
}

// resize returns n elements of any value, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
