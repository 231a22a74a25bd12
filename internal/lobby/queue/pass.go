package queue

import (
	"time"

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
}

// Pass asks for store.Reserve on its Groups.
type Pass struct {
	now       int64
	space     Space
	snapshots []snapshot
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

// newPass copies each pool that could fill a room, or returns nil if there is none.
func (m *Machine) newPass(wall time.Time, space Space) *Pass {
	m.rotate()
	var snapshots []snapshot
	for _, p := range m.turns {
		if p.settings == nil || space.Free(p.need(false)) == 0 {
			continue
		}
		var fillable match.Snapshot
		if space.Free(p.need(true)) > 0 {
			fillable = p.fillable.Snapshot(fillable)
		}
		if p.tickets.Len() < p.settings.Seats() && len(fillable.Tickets) == 0 {
			continue
		}
		var into match.Snapshot
		if i := len(snapshots); i < len(m.scratch.tickets) {
			into = m.scratch.tickets[i]
		}
		snapshots = append(snapshots, snapshot{pool: p, tickets: p.tickets.Snapshot(into), fillable: fillable})
	}
	if snapshots == nil {
		return nil
	}
	return &Pass{now: wall.UnixMicro(), space: space, snapshots: snapshots, matcher: &m.scratch.matcher}
}

// Groups does the grouping. It touches only the pass's own copies, so it needs no lock. Call it once.
func (p *Pass) Groups() []store.Group {
	var groups []store.Group
	seats := maxPassSeats
	for i := range p.snapshots {
		s := &p.snapshots[i]
		q, version := s.pool.settings, s.pool.logicVersion
		limit := min(p.space.Free(s.pool.need(false)), seats/q.Seats())
		if limit == 0 {
			continue
		}
		formed := p.matcher.Pass(s.tickets, q, p.now, match.Space{Rooms: limit})
		p.space.Take(s.pool.need(false), len(formed))
		// Space that people could have used among themselves is never spent on bots.
		short := p.matcher.Fill(s.fillable, formed, q, p.now, match.Space{Rooms: min(limit-len(formed), p.space.Free(s.pool.need(true)))})
		p.space.Take(s.pool.need(true), len(short))
		formed = append(formed, short...)
		seats -= len(formed) * q.Seats()
		s.served = len(formed) > 0
		for _, group := range formed {
			groups = append(groups, store.Group{Queue: q, LogicVersion: version, Picks: picks(group)})
		}
	}
	return groups
}

func (p *pool) need(bots bool) store.Need {
	return store.Need{Game: p.settings.Game, LogicVersion: p.logicVersion, Bots: bots}
}

func picks(group match.Group) []store.Pick {
	picks := make([]store.Pick, len(group.Seats))
	for i, seat := range group.Seats {
		picks[i] = store.Pick{Player: store.PlayerID(seat.Player), Rating: seat.Rating, QueuedAt: time.UnixMicro(seat.Since), Team: int(seat.Team)}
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
