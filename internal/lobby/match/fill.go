package match

import (
	"cmp"
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

// Fill forms at most limit short groups, whose empty seats are for bots, from the
// tickets that are in none of the formed groups. Each ticket that has waited for
// q.BotFill.After, oldest first, takes the nearest ratings that fit it and each
// other, however briefly those have waited.
//
// Fill may overwrite tickets.
func Fill(tickets []Ticket, formed []Group, q *config.Queue, now int64, limit int) []Group {
	overdue := func(t Ticket) bool { return waited(t.Since, now) >= q.BotFill.After }
	if limit <= 0 || !slices.ContainsFunc(tickets, overdue) {
		return nil
	}
	f := filler{window: q.Window, now: now, taken: map[int64]bool{}}
	for _, seat := range slices.Concat(formed...) {
		f.taken[seat.Player] = true
	}
	f.tickets = slices.DeleteFunc(tickets, func(t Ticket) bool { return f.taken[t.Player] })
	slices.SortFunc(f.tickets, func(a, b Ticket) int { return cmp.Or(cmp.Compare(a.Rating, b.Rating), oldestFirst(a, b)) })
	var anchors []int
	for i, t := range f.tickets {
		if overdue(t) {
			anchors = append(anchors, i)
		}
	}
	slices.SortFunc(anchors, func(a, b int) int { return oldestFirst(f.tickets[a], f.tickets[b]) })

	var groups []Group
	for _, anchor := range anchors {
		if len(groups) < limit && !f.taken[f.tickets[anchor].Player] {
			group := f.gather(anchor, q.Seats())
			sortByFallingRating(group)
			snake(group, q.Teams)
			groups = append(groups, group)
		}
	}
	return groups
}

func oldestFirst(a, b Ticket) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Player, b.Player))
}

// filler holds the tickets that a pass left over, by rising rating.
type filler struct {
	tickets []Ticket
	taken   map[int64]bool
	window  config.Window
	now     int64
}

func (f *filler) candidate(t Ticket) candidate {
	return candidate{rating: t.Rating, window: f.window.At(waited(t.Since, f.now))}
}

// gather walks outwards from the anchor, nearest rating first, as far as its window.
func (f *filler) gather(anchor, seats int) Group {
	a := f.candidate(f.tickets[anchor])
	gap := func(i int) float64 {
		if i < 0 || i >= len(f.tickets) {
			return math.Inf(1)
		}
		return math.Abs(f.tickets[i].Rating - a.rating)
	}
	var group Group
	for next, below, above := anchor, anchor-1, anchor+1; len(group) < seats && gap(next) <= a.window; {
		t := f.tickets[next]
		if !f.taken[t.Player] && !slices.ContainsFunc(group, func(s Seat) bool { return !f.candidate(t).fits(f.candidate(s.Ticket)) }) {
			f.taken[t.Player], group = true, append(group, Seat{Ticket: t})
		}
		if gap(below) < gap(above) {
			next, below = below, below-1
		} else {
			next, above = above, above+1
		}
	}
	return group
}
