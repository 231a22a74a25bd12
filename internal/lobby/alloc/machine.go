// Package alloc decides how each reserved room finds a node, and what happens
// when a node, the network or the store lets it down.
//
// The Machine does no I/O and reads no clock. It learns what is stored from
// Observe, asks for work through Tasks and hears the outcome in Done. It holds
// nothing that a restart needs: a new Machine resumes from its first Sweep.
package alloc

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// sweepsPerLease and maxSweepEvery set how soon after its lease a node is found lost.
	sweepsPerLease = 8
	maxSweepEvery  = time.Second
	// sweepsPerLobbyLease lets a lobby among others miss a few before it loses its own lease.
	sweepsPerLobbyLease = 4
)

// Machine is the allocation state of one lobby. Its times are readings of one monotonic clock.
type Machine struct {
	concurrency    int
	lease, timeout time.Duration
	leases         *store.Leases // nil for a lobby that is alone

	nodes []*node // by id
	jobs  []*job  // oldest first, within their urgency
	byID  map[jobKey]*job
	// creating counts the rooms between the choice of a node and that node's answer.
	creating int
	silence  silence

	sweeping  bool
	sweepDue  time.Duration
	sweptAt   time.Duration
	sweptLast bool // whether the last sweep succeeded
	// listened is the time that sweeps have counted, and unswept that of the one under way.
	listened, unswept time.Duration
}

// New returns a machine that knows of no node and no room yet.
func New(c config.Config) *Machine {
	return &Machine{concurrency: c.Allocation.Concurrency, lease: c.NodeLease, timeout: c.Allocation.Timeout, byID: map[jobKey]*job{}}
}

// Observe takes in the store's feed.
func (m *Machine) Observe(c store.Changes, now time.Duration) {
	if c.Leases != nil {
		m.observeLeases(c.Leases)
	}
	for _, n := range c.Nodes {
		m.observeNode(n)
	}
	if c.Swept {
		m.forgetUnlisted(c.Nodes)
	}
	for _, r := range c.Rooms {
		m.observeRoom(r.Room, r.State == store.Reserved || r.State == store.Cancelling, now)
		m.observeSeat(&r.Room, now)
	}
	for _, r := range c.Missing {
		if m.leases.Drives(&r) {
			m.observeRoom(r, true, now)
		}
	}
	if c.Swept && m.leases != nil {
		m.forgetForeign(c.Rooms)
	}
}

// Tasks returns the work that should start now, and when to ask again if
// nothing is observed or done before then. Each task must be passed to Done.
func (m *Machine) Tasks(now time.Duration) (tasks []Task, again time.Duration) {
	p := plan{now: now, again: now + maxSweepEvery}
	if !m.sweeping && p.due(m.sweepDue) {
		p.add(m.sweep(now))
	}
	for _, n := range m.nodes {
		if !n.asking && p.due(n.askDue) {
			p.add(n.ask(now))
		}
	}
	m.jobs = slices.DeleteFunc(m.jobs, func(j *job) bool { return j.over })
	slices.SortStableFunc(m.jobs, func(a, b *job) int { return a.urgency() - b.urgency() })
	m.countDoubtful()
	for _, j := range m.jobs {
		if !j.busy && m.drives(j) && p.due(j.retry.until) {
			if task := m.next(j, now); task != nil {
				j.busy = true
				p.add(task)
			}
		}
	}
	return p.tasks, p.again
}

// Done takes in a task whose answer fields have been filled in.
func (m *Machine) Done(task Task, now time.Duration) { task.done(m, now) }

// sweep counts no silence across an outage of the store, and little across a pause of the lobby.
func (m *Machine) sweep(now time.Duration) *Sweep {
	every := m.sweepEvery()
	task := &Sweep{Lease: m.lease}
	if m.sweptLast {
		task.Elapsed = min(now-m.sweptAt, 2*every)
	}
	m.sweeping, m.sweptAt, m.sweepDue, m.unswept = true, now, now+every, task.Elapsed
	return task
}

func (m *Machine) sweepEvery() time.Duration {
	if m.leases != nil {
		return min(m.lease/sweepsPerLease, store.LobbyLease/sweepsPerLobbyLease)
	}
	return min(m.lease/sweepsPerLease, maxSweepEvery)
}

// Stats is a count of what the machine is looking after.
type Stats struct {
	Nodes       int // that hold a lease
	Unreachable int // of those, the ones that did not answer the last question
	Free        int // rooms that the others would take
	Reserved    int // rooms that are reserved or cancelling
	Unconfirmed int // attempts whose create got no definite answer
}

// Stats counts the nodes, and the rooms that this lobby drives.
func (m *Machine) Stats() Stats {
	s := Stats{Nodes: len(m.nodes)}
	for _, n := range m.nodes {
		if n.unreachable {
			s.Unreachable++
		} else if n.Phase == protocol.Serving {
			s.Free += n.capacity.Free()
		}
	}
	for _, j := range m.byID {
		if !m.drives(j) {
			continue
		}
		if j.room.State != store.Active && j.room.Host == nil {
			s.Reserved++
		}
		if j.unconfirmed() {
			s.Unconfirmed++
		}
	}
	return s
}

// plan gathers the answer of one call to Tasks.
type plan struct {
	now, again time.Duration
	tasks      []Task
}

func (p *plan) add(task Task) { p.tasks = append(p.tasks, task) }

// due reports whether a time has come, and otherwise asks to be woken for it.
func (p *plan) due(at time.Duration) bool {
	if at > p.now {
		p.again = min(p.again, at)
	}
	return at <= p.now
}
