// Package match decides who plays with whom, and on which team. It is pure: the
// same tickets at the same time give the same groups, in whatever order they come.
// Storing tickets and finding a room for a group are left to its caller.
package match

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

// warmBatch is how many tickets' surroundings are fetched at once; they fit the nearest cache.
const warmBatch = 64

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
	chosen   []Seat // group after group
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
	m.choose(m.ladder.build(&m.sorter, tickets, q.Window, now), seats, limit)
	if len(m.chosen) == 0 {
		return nil
	}
	all := slices.Clone(m.chosen)
	groups := make([]Group, 0, len(all)/seats)
	for group := range slices.Chunk(all, seats) {
		m.splitter.split(group, q)
		groups = append(groups, group)
	}
	return groups
}

func (m *Matcher) choose(oldestFirst []entry, seats, limit int) {
	l := &m.ladder
	m.chosen = m.chosen[:0]
	for batch := range slices.Chunk(oldestFirst, warmBatch) {
		batch = slices.DeleteFunc(batch, func(e entry) bool { return l.gone.has(e.index) })
		l.warm(batch)
		for _, e := range batch {
			if !l.gone.has(e.index) {
				m.seat(e.index, seats)
			}
			if len(m.chosen) == limit*seats {
				return
			}
		}
	}
}

// seat chooses a group for the anchor, if it has one.
func (m *Matcher) seat(anchor int32, seats int) {
	l := &m.ladder
	partners := m.search.partners(l, anchor, seats-1)
	// A ticket without a group is in nobody else's either, so it goes too.
	l.remove(anchor)
	if partners == nil {
		return
	}
	m.chosen = append(m.chosen, Seat{Ticket: l.rungs[anchor].Ticket})
	for _, p := range partners {
		l.remove(p.rung)
		m.chosen = append(m.chosen, Seat{Ticket: l.rungs[p.rung].Ticket})
	}
}

// resize returns n elements of any value, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
