package queue

import (
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

// maxPassSeats bounds the players that one pass reserves, and so how long its
// transaction keeps other writes waiting: about a tenth of a second.
const maxPassSeats = 2048

// Space is how many more rooms the nodes can take.
type Space interface {
	Free(need store.Need) int
	Take(need store.Need, rooms int)
	// Reaches reports whether a node could be asked to seat a player in a running room.
	Reaches(node string) bool
}

// Pass asks for store.Reserve on its Groups.
type Pass struct {
	now       int64
	space     Space
	leases    *store.Leases
	snapshots []snapshot
	backfill  backfill
	matcher   *match.Matcher
}

type snapshot struct {
	pool     *pool
	tickets  match.Snapshot
	fillable match.Snapshot
	served   bool
}

// scratch is memory that one pass hands to the next.
type scratch struct {
	matcher match.Matcher
	tickets []match.Snapshot
}

// newPass copies each pool that could fill a room or a vacancy, or returns nil if there is none.
func (m *Machine) newPass(wall time.Time, space Space) *Pass {
	m.rotate()
	var snapshots []snapshot
	for _, p := range m.turns {
		if p.settings == nil || !m.matches(p.queue) || space.Free(p.need(false)) == 0 {
			continue
		}
		var fillable match.Snapshot
		if space.Free(p.need(true)) > 0 {
			fillable = p.fillable.Snapshot(fillable)
		}
		if p.players < p.settings.Seats() && len(fillable.Tickets) == 0 {
			continue
		}
		var into match.Snapshot
		if i := len(snapshots); i < len(m.scratch.tickets) {
			into = m.scratch.tickets[i]
		}
		snapshots = append(snapshots, snapshot{pool: p, tickets: p.tickets.Snapshot(into), fillable: fillable})
	}
	backfill := m.newBackfill(space)
	if snapshots == nil && len(backfill.offers) == 0 {
		return nil
	}
	return &Pass{now: wall.UnixMicro(), space: space, leases: m.leases, snapshots: snapshots, backfill: backfill, matcher: &m.scratch.matcher}
}

// Groups does the grouping. It touches only the pass's own copies, so it needs no lock. Call it once.
func (p *Pass) Groups() []store.Group {
	// Running matches come first: their players are a seat short, and new rooms would take every ticket.
	groups, taken := p.backfill.groups(time.UnixMicro(p.now))
	seats := maxPassSeats
	for i := range p.snapshots {
		s := &p.snapshots[i]
		s.tickets, s.fillable = without(s.tickets, taken), without(s.fillable, taken)
		q, before := s.pool.settings, len(groups)
		space := s.pool.spaceIn(p.space, false)
		space.Rooms = min(space.Rooms, seats/q.Seats())
		formed := p.matcher.Pass(s.tickets, q, p.now, space)
		groups = p.propose(groups, s.pool, formed, false)
		if len(s.fillable.Tickets) > 0 {
			// Space that people could have used among themselves is never spent on bots.
			left := s.pool.spaceIn(p.space, true)
			left.Rooms = min(left.Rooms, space.Rooms-len(formed))
			groups = p.propose(groups, s.pool, p.matcher.Fill(s.fillable, formed, q, p.now, left), true)
		}
		seats -= (len(groups) - before) * q.Seats()
		s.served = len(groups) > before
	}
	for i := range groups {
		groups[i].Fence, _ = p.leases.Fence(groups[i].Queue.Name)
	}
	return groups
}

func (p *pool) need(bots bool) store.Need {
	return store.Need{Game: p.settings.Game, LogicVersion: p.logicVersion, Bots: bots}
}

// spaceIn is what is free for the pool's rooms. In a queue with regions, only their nodes count.
func (p *pool) spaceIn(space Space, bots bool) match.Space {
	need := p.need(bots)
	free := match.Space{Rooms: space.Free(need)}
	if len(p.settings.Regions) > 0 {
		total := 0
		for _, need.Region = range p.settings.Regions {
			free.Regions = append(free.Regions, space.Free(need))
			total += free.Regions[len(free.Regions)-1]
		}
		free.Rooms = min(free.Rooms, total)
	}
	return free
}

// propose turns the matcher's groups into the store's, and spends their space.
func (p *Pass) propose(groups []store.Group, from *pool, formed []match.Group, bots bool) []store.Group {
	q, need := from.settings, from.need(bots)
	for _, group := range formed {
		if len(q.Regions) > 0 {
			need.Region = q.Regions[group.Region]
		}
		p.space.Take(need, 1)
		groups = append(groups, store.Group{Queue: q, LogicVersion: from.logicVersion, Region: need.Region, Picks: picks(group, q)})
	}
	return groups
}

func picks(group match.Group, q *config.Queue) []store.Pick {
	picks := make([]store.Pick, len(group.Seats))
	for i, seat := range group.Seats {
		picks[i] = store.Pick{Player: store.PlayerID(seat.Player), Rating: seat.Rating, QueuedAt: time.UnixMicro(seat.Since), Team: int(seat.Team)}
		if len(q.Roles) > 0 {
			picks[i].Role = q.Roles[seat.Role].Name
		}
	}
	return picks
}

func (p *Pass) done(m *Machine) {
	m.pass.running = false
	m.scratch.tickets = make([]match.Snapshot, len(p.snapshots))
	for i, s := range p.snapshots {
		s.pool.served = s.served
		m.scratch.tickets[i] = s.tickets
	}
}
