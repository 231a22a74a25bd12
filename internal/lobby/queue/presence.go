package queue

import (
	"cmp"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

const (
	// scanEvery is how often the tickets are checked for vanished players.
	scanEvery = time.Second
	// maxEvictions bounds one transaction. It ends 100,000 tickets in four turns.
	maxEvictions = 25_000
)

// presence tells who is still there.
type presence struct {
	// awake is a clock that stands still while the lobby does, since nobody can poll it then.
	awake, readAt time.Duration
	polls         map[store.PlayerID]int
}

func (p *presence) advance(now time.Duration) {
	p.awake += min(max(now-p.readAt, 0), 2*scanEvery)
	p.readAt = now
}

// Touch notes that a player has just polled or refreshed.
func (m *Machine) Touch(id store.PlayerID, now time.Duration) {
	m.presence.advance(now)
	if t := m.tickets[id]; t != nil {
		t.seen, t.fresh = m.presence.awake, true
	}
}

// PollOpened keeps a player's ticket alive until the matching PollClosed.
func (m *Machine) PollOpened(id store.PlayerID) { m.presence.polls[id]++ }

// PollClosed ends a long poll.
func (m *Machine) PollClosed(id store.PlayerID, now time.Duration) {
	if m.presence.polls[id]--; m.presence.polls[id] <= 0 {
		delete(m.presence.polls, id)
	}
	m.Touch(id, now)
}

// scan returns the tickets that should end.
func (m *Machine) scan(wall time.Time) []store.Eviction {
	var evictions []store.Eviction
	for id, t := range m.tickets {
		if t.pool == nil {
			continue
		}
		fence, held := m.leases.Fence(t.pool.queue)
		e := store.Eviction{Player: id, Version: t.version, Fence: fence}
		switch {
		case !held:
			t.widened = t.steps(wall) // its matcher counts them
		case t.pool.settings == nil && fence != 0: // the next sweep gives up the lease, perhaps to a lobby that has the queue
		case t.pool.settings == nil:
			e.Cause = store.QueueRemoved
		case t.hopeless:
			e.Cause = store.RulesChanged
		case m.presence.awake-t.seen >= t.pool.settings.TicketTTL && m.presence.polls[id] == 0 && m.missedEverywhere(t):
			e.Cause = store.Expired
		default:
			m.countWidenings(t, wall)
		}
		if e.Cause != "" {
			evictions = append(evictions, e)
		}
	}
	slices.SortFunc(evictions, func(a, b store.Eviction) int { return cmp.Compare(a.Player, b.Player) })
	return evictions[:min(len(evictions), maxEvictions)]
}
