// Package queue keeps the waiting tickets: it follows the store's feed, says when
// to run a matching pass, and notices players who have vanished.
//
// Like alloc, its Machine does no I/O and reads no clock. It is only a cache;
// the store checks each of its proposals again.
package queue

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// reloadEvery spaces out rebuilds of the cache while commits keep failing.
const reloadEvery = time.Second

// Now is one instant on both of the lobby's clocks.
type Now struct {
	// Wall measures waiting times, which outlive the process.
	Wall time.Time
	// Up is monotonic, and measures everything else.
	Up time.Duration
}

// Machine is the queues of one lobby.
type Machine struct {
	tick   time.Duration
	queues atomic.Pointer[map[string]*config.Queue]

	tickets map[store.PlayerID]*ticket
	pools   map[poolKey]*pool
	// turns holds the pools, least recently served first, so that they share scarce nodes.
	turns []*pool
	// vacancies is by room, and vacancyTurn where the last pass began among them.
	vacancies   map[string][]store.Vacancy
	vacancyTurn int
	// current is false until the tickets are loaded, and again after a commit of unknown outcome.
	current bool
	// loadOutdated says that the load under way began before the settings last changed.
	loadOutdated bool

	// leases is nil for a lobby that is alone. Every lobby has told of its polls up to reported.
	leases   *store.Leases
	reported time.Duration

	presence  presence
	widenings map[string]int
	scratch   scratch

	load, pass, evict schedule
}

// ticket is a player who is queued, or allocating and so may soon be queued again.
type ticket struct {
	pool     *pool // nil while allocating
	version  int64
	queuedAt int64 // Unix microseconds
	rating   float64
	seen     time.Duration
	widened  int
	leader   store.PlayerID
	// row is kept if the matcher needs details. A hopeless ticket is one that the queue's rules, changed since, can never match.
	row      *store.Player
	hopeless bool
	sighting
}

type poolKey struct {
	queue        string
	logicVersion int
}

// pool is the tickets that may share a room.
type pool struct {
	poolKey
	settings *config.Queue // nil if the queue has been removed
	tickets  match.Pool
	fillable match.Pool                       // those of the tickets that may be given bots
	joiners  map[store.PlayerID]*store.Player // those who may be given a leaver's seat
	players  int                              // on those tickets, and on any that are not whole
	served   bool
}

// schedule paces one kind of task, of which one runs at a time.
type schedule struct {
	running bool
	due     time.Duration
}

func (s *schedule) ready(now time.Duration, again *time.Duration) bool {
	if !s.running && s.due > now {
		*again = min(*again, s.due)
	}
	return !s.running && s.due <= now
}

// New returns a machine that has yet to load its tickets.
func New(c config.Config) *Machine {
	m := &Machine{
		tick:      c.Tick,
		tickets:   map[store.PlayerID]*ticket{},
		pools:     map[poolKey]*pool{},
		presence:  presence{polls: map[store.PlayerID]int{}},
		widenings: map[string]int{},
		vacancies: map[string][]store.Vacancy{},
	}
	m.SetQueues(c.Queues)
	return m
}

// Observe takes in the store's feed.
func (m *Machine) Observe(c store.Changes, now Now) {
	m.presence.advance(now.Up)
	if c.Unknown {
		m.current = false
		clear(m.vacancies) // the next sweep lists them
	}
	before := m.tickets
	if c.AllTickets {
		m.current = !m.loadOutdated
		m.tickets, m.turns = make(map[store.PlayerID]*ticket, len(c.Players)), nil
		clear(m.pools)
	}
	for _, p := range c.Players {
		t := before[p.ID]
		if t == nil {
			t = &ticket{seen: m.presence.awake}
		}
		m.observePlayer(t, &p.Player, now.Wall)
	}
	for i := range c.Rooms {
		m.observeRoom(&c.Rooms[i].Room)
	}
	m.observeLobbies(&c)
}

func (m *Machine) observePlayer(t *ticket, p *store.Player, wall time.Time) {
	if t.pool != nil {
		m.countWidenings(t, wall)
		t.pool.players--
		t.pool.tickets.Remove(int64(t.leader))
		t.pool.fillable.Remove(int64(t.leader))
		delete(t.pool.joiners, p.ID)
		t.pool, t.row, t.hopeless = nil, nil, false
	}
	if p.State != protocol.Queued && p.State != protocol.Allocating {
		delete(m.tickets, p.ID)
		return
	}
	m.tickets[p.ID] = t
	if p.State == protocol.Queued {
		t.pool = m.pool(poolKey{p.Ticket.Queue, p.Ticket.LogicVersion})
		t.pool.players++
		t.version, t.queuedAt, t.rating = p.Version, p.Ticket.QueuedAt.UnixMicro(), p.Ticket.Rating
		t.widened, t.leader = t.steps(wall), leaderOf(p)
		if q := t.pool.settings; q != nil && p.Ticket.Backfills(q) {
			t.pool.joiners[p.ID] = new(*p)
		}
		if needsDetails(t.pool.settings, &p.Ticket) {
			t.row = new(*p)
			m.assemble(t)
		} else {
			t.pool.put(match.Ticket{Player: int64(p.ID), Rating: p.Ticket.Rating, Since: t.queuedAt}, nil, p.Ticket.NoBots)
		}
	}
}

func (m *Machine) pool(key poolKey) *pool {
	p := m.pools[key]
	if p == nil {
		p = &pool{poolKey: key, settings: m.Settings(key.queue), joiners: map[store.PlayerID]*store.Player{}}
		m.pools[key], m.turns = p, append(m.turns, p)
	}
	return p
}

// Tasks returns the work that should start now, and when to ask again if
// nothing is done before then. Each task must be passed to Done. Space is
// called when a pass is due.
func (m *Machine) Tasks(now Now, space func() Space) (tasks []Task, again time.Duration) {
	m.presence.advance(now.Up)
	again = now.Up + scanEvery
	if !m.current {
		if m.load.ready(now.Up, &again) {
			m.load = schedule{running: true, due: now.Up + reloadEvery}
			tasks = append(tasks, &Load{})
		}
		return tasks, again
	}
	if m.evict.ready(now.Up, &again) {
		m.evict.due = now.Up + scanEvery
		if evictions := m.scan(now.Wall); len(evictions) > 0 {
			m.evict.running = true
			tasks = append(tasks, &Evict{Evictions: evictions})
		}
	}
	if len(m.turns) > 0 && m.pass.ready(now.Up, &again) {
		m.pass.due = now.Up + m.tick
		again = min(again, m.pass.due)
		if pass := m.newPass(now.Wall, space()); pass != nil {
			m.pass.running = true
			tasks = append(tasks, pass)
		}
	}
	return tasks, again
}

// Done takes in a task that has been carried out. Its effects have come through Observe.
func (m *Machine) Done(task Task) { task.done(m) }

// rotate forgets empty pools and sends those just served to the back.
func (m *Machine) rotate() {
	var served []*pool
	m.turns = slices.DeleteFunc(m.turns, func(p *pool) bool {
		switch {
		case p.players == 0:
			delete(m.pools, p.poolKey)
		case p.served:
			p.served, served = false, append(served, p)
		default:
			return false
		}
		return true
	})
	m.turns = append(m.turns, served...)
}
