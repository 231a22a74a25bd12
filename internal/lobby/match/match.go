// Package match decides who plays with whom, and on which team. It is pure: the
// same tickets at the same time give the same groups, in whatever order they come.
// Storing tickets and finding a room for a group are left to its caller.
package match

import (
	"slices"

	"github.com/skirmish/skirmish/internal/config"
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
	ladder   ladder
	search   search
	splitter splitter
	chosen   []int32 // indexes of tickets, group after group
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
	m.ladder.build(tickets, q.Window, now)
	m.choose(tickets, seats, limit)
	if len(m.chosen) == 0 {
		return nil
	}
	all := make([]Seat, len(m.chosen))
	for i, ticket := range m.chosen {
		all[i].Ticket = tickets[ticket]
	}
	groups := make([]Group, 0, len(all)/seats)
	for group := range slices.Chunk(all, seats) {
		m.splitter.split(group, q)
		groups = append(groups, group)
	}
	return groups
}

func (m *Matcher) choose(tickets []Ticket, seats, limit int) {
	l := &m.ladder
	m.chosen = m.chosen[:0]
	for _, anchor := range l.oldestFirst {
		if l.rungs[anchor].gone {
			continue
		}
		partners := m.search.partners(l, tickets, anchor, seats-1)
		// A ticket without a group is in nobody else's either, so it goes too.
		l.remove(anchor)
		if partners == nil {
			continue
		}
		m.chosen = append(m.chosen, l.rungs[anchor].ticket)
		for _, p := range partners {
			l.remove(p.rung)
			m.chosen = append(m.chosen, l.rungs[p.rung].ticket)
		}
		if len(m.chosen) == limit*seats {
			return
		}
	}
}

// resize returns n elements of any value, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
