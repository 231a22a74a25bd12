package queue

import (
	"cmp"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// A player may poll any lobby, and a write for each poll would cost too much. So a lobby tells the others
// of a poll only when the last that they know of is half a ttl old, and a ticket's silence counts only up to
// the time until which every lobby has told. These times are readings of the clock of the leases.

// maxSightings bounds what one sweep tells. More go in the next, and no ticket expires meanwhile.
const maxSightings = 25_000

// sighting is a ticket's part in that.
type sighting struct {
	revision int64
	// fresh stands for a poll since the last sweep, or for a doubt whether there was one.
	fresh bool
	// here is this lobby's last word on the player, and told a time that every lobby knows them to have been there.
	here, told time.Duration
}

func (m *Machine) observeLobbies(c *store.Changes) {
	if c.Leases != nil {
		m.leases = c.Leases
	}
	if m.leases == nil {
		return
	}
	if c.Leases != nil || c.AllTickets { // a lobby may have gone with polls untold, or this one have missed some
		for _, t := range m.tickets {
			t.fresh = true
		}
	}
	for i := range c.Players {
		// Every lobby sees a new revision and takes it for a poll, so it needs no telling.
		if p, t := &c.Players[i], m.tickets[c.Players[i].ID]; t != nil && t.revision != p.Revision {
			if t.revision, t.fresh = p.Revision, true; p.From != p.State {
				t.told = max(t.told, m.reported)
			}
		}
	}
	for _, s := range c.Seen {
		if t := m.tickets[s.Player]; t != nil {
			t.told = max(t.told, s.At)
		}
	}
	if c.Swept {
		m.reported = c.Reported
	}
}

// Sightings is for store.Witness. What it returns counts as told once it comes back through the feed.
func (m *Machine) Sightings(now time.Duration) (seen []store.Sighting, complete bool) {
	if !m.current {
		return nil, false
	}
	for id, t := range m.tickets {
		t.here, t.told = min(t.here, now), min(t.told, now) // a database that was restored sets the clock back
		if t.fresh || m.presence.polls[id] > 0 {
			t.here, t.fresh = now, false
		}
		if t.pool != nil && t.here > t.told && now-t.told >= m.leases.Queues[t.pool.queue].TicketTTL/2 {
			seen = append(seen, store.Sighting{Player: id, At: t.here})
		}
	}
	slices.SortFunc(seen, func(a, b store.Sighting) int { return cmp.Compare(a.Player, b.Player) })
	return seen[:min(len(seen), maxSightings)], len(seen) <= maxSightings
}

// Among returns the wanted players who have a ticket or an open poll. One may be named twice.
func (m *Machine) Among(wanted func(store.PlayerID) bool) (players []store.PlayerID) {
	for id := range m.tickets {
		if wanted(id) {
			players = append(players, id)
		}
	}
	for id := range m.presence.polls {
		if wanted(id) {
			players = append(players, id)
		}
	}
	return players
}

func (m *Machine) missedEverywhere(t *ticket) bool {
	return m.leases == nil || !t.fresh && m.reported-max(t.here, t.told) >= t.pool.settings.TicketTTL
}

// matches reports whether this lobby is the queue's matcher. The others keep its tickets too, to take over at once.
func (m *Machine) matches(queue string) bool {
	_, held := m.leases.Fence(queue)
	return held
}
