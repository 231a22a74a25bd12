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
	// slabSeats is how many seats share an allocation, which any one of them keeps alive.
	slabSeats = 1024
)

// Seat is one player, with the rating and waiting time of their ticket.
type Seat struct {
	Ticket
	// Team counts from 0, and Role is an index into the queue's roles, if it has any.
	Team, Role int32
}

// Group is one room.
type Group struct {
	// Seats are by falling rating.
	Seats []Seat
	// Region is an index into the queue's regions, if it has any.
	Region int
}

// Matcher runs passes, one at a time. It holds only scratch space, so one serves
// any number of pools. The zero value is ready.
type Matcher struct {
	sorter   sorter
	ladder   ladder
	search   search
	splitter splitter
	finder   finder
	slab     []Seat
}

// Pass forms as many groups as there is space for, from tickets of distinct players; now
// is in Unix microseconds. Each ticket in turn, oldest first, takes the nearest ratings with
// which it makes a valid group, if there are any. In a valid group every pair's gap is within
// the smaller of the two windows, and the queue's rules on roles, heroes and regions hold.
//
// The groups are the caller's to keep.
func (m *Matcher) Pass(from Snapshot, q *config.Queue, now int64, space Space) []Group {
	switch players := from.players(); {
	case space.Rooms <= 0 || players < q.Seats():
		return nil
	case players > len(from.Tickets) || len(q.Roles) > 0 || len(q.Regions) > 0 || q.UniqueHeroes:
		return m.passWithRules(from, q, now, space)
	default:
		return m.plainPass(from.Tickets, q, now, space.Rooms)
	}
}

// plainPass is for single players among whom only ratings matter. Its search is exact in any crowd.
func (m *Matcher) plainPass(tickets []Ticket, q *config.Queue, now int64, limit int) []Group {
	seats := q.Seats()
	limit = min(limit, len(tickets)/seats)
	var groups []Group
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
			groups = slices.Grow(groups, limit-len(groups))
			group := m.newSeats(seats)
			group[0].Ticket = anchor
			for i, p := range partners {
				group[i+1].Ticket = l.take(p.rung)
			}
			m.splitter.split(group, q)
			if groups = append(groups, Group{Seats: group}); len(groups) == limit {
				return groups
			}
		}
	}
	return groups
}

func (m *Matcher) newSeats(n int) []Seat {
	if len(m.slab) < n {
		m.slab = make([]Seat, slabSeats)
	}
	seats := m.slab[:n:n]
	m.slab = m.slab[n:]
	return seats
}

// resize returns n elements of any value, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
