package queue

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

// maxPassVacancies is how many seats one pass looks at, each of which costs a walk through its pool. More take turns.
const maxPassVacancies = 64

// backfill is one pass's copy of some vacancies, and of the players who could take them.
type backfill struct {
	offers  []offer
	joiners map[*pool][]*store.Player
}

type offer struct {
	store.Vacancy
	pool *pool
}

func (m *Machine) observeRoom(r *store.Room) {
	if len(r.Backfill.Vacant) == 0 {
		delete(m.vacancies, r.ID)
	} else {
		m.vacancies[r.ID] = new(*r).Vacancies()
	}
}

// newBackfill copies the vacancies whose turn it is, longest empty first.
func (m *Machine) newBackfill(space Space) (b backfill) {
	for _, vacancies := range m.vacancies {
		for _, v := range vacancies {
			p := m.pools[poolKey{v.Room.Setup.Queue, v.Room.Setup.LogicVersion}]
			if p != nil && len(p.joiners) > 0 && m.matches(p.queue) && space.Reaches(v.Room.Attempt().Node) {
				b.offers = append(b.offers, offer{v, p})
			}
		}
	}
	slices.SortFunc(b.offers, func(x, y offer) int {
		return cmp.Or(x.Leaver.LeftAt.Compare(y.Leaver.LeftAt), cmp.Compare(x.Room.ID, y.Room.ID), x.Seat-y.Seat)
	})
	if m.vacancyTurn += maxPassVacancies; m.vacancyTurn >= len(b.offers) {
		m.vacancyTurn = 0
	}
	b.offers = b.offers[m.vacancyTurn:min(m.vacancyTurn+maxPassVacancies, len(b.offers))]
	for _, o := range b.offers {
		if b.joiners == nil {
			b.joiners = map[*pool][]*store.Player{}
		}
		if b.joiners[o.pool] == nil {
			b.joiners[o.pool] = slices.Collect(maps.Values(o.pool.joiners))
		}
	}
	return b
}

// groups gives one vacancy of each room the player who fits it and is nearest to its leaver's rating,
// which keeps the teams as even as they were.
func (b *backfill) groups(now time.Time) (groups []store.Group, taken map[store.PlayerID]bool) {
	taken, served := map[store.PlayerID]bool{}, map[string]bool{}
	for _, o := range b.offers {
		if served[o.Room.ID] {
			continue
		}
		var best *store.Player
		gap := func(p *store.Player) float64 { return math.Abs(p.Ticket.Rating - o.Leaver.Rating - o.Leaver.Lift) }
		better := func(p *store.Player) bool {
			return best == nil || cmp.Or(cmp.Compare(gap(p), gap(best)), p.Ticket.QueuedAt.Compare(best.Ticket.QueuedAt), cmp.Compare(p.ID, best.ID)) < 0
		}
		for _, p := range b.joiners[o.pool] {
			if better(p) && o.Fits(p, o.pool.settings, now) && !taken[p.ID] {
				best = p
			}
		}
		if best != nil {
			taken[best.ID], served[o.Room.ID] = true, true
			groups = append(groups, store.Group{Queue: o.pool.settings, Vacancy: &o.Vacancy, Picks: []store.Pick{{Player: best.ID}}})
		}
	}
	return groups, taken
}

// without removes single players from a snapshot, in place.
func without(s match.Snapshot, taken map[store.PlayerID]bool) match.Snapshot {
	if len(taken) == 0 {
		return s
	}
	kept := match.Snapshot{Tickets: s.Tickets[:0], Details: s.Details[:0]}
	for i, t := range s.Tickets {
		if taken[store.PlayerID(t.Player)] {
			continue
		}
		if kept.Tickets = append(kept.Tickets, t); len(s.Details) > 0 {
			kept.Details = append(kept.Details, s.Details[i])
		}
	}
	return kept
}
