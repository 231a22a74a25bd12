// Package admission makes every decision of a battle node in the node protocol:
// which rooms it takes, what it answers about them, what it tells the lobby and
// when it gives up on players who never came. It runs no room and does no I/O.
//
// Time is an argument: a monotonic duration since the node started. The same
// calls always give the same answers, so a simulator can replay a node.
package admission

import (
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Config is what a Machine knows of its node.
type Config struct {
	// Start is drawn at random at each start. Stamps carry it.
	Start uint64
	// URL, Instance and Starts go into each heartbeat.
	URL      string
	Instance string
	Starts   int64

	MaxRooms    int
	JoinTimeout time.Duration
	Games       protocol.Games
	Entry       protocol.Entry
	// Region and Ping go into each answer about capacity.
	Region, Ping string
	// MaxFences bounds the fences in memory. Zero means DefaultMaxFences.
	MaxFences int
}

// Machine is one start of one node. It is not safe for concurrent use.
type Machine struct {
	config   Config
	fences   fences
	rooms    map[string]*room   // running, by allocation id
	reports  map[string]Report  // ended and not yet answered, by allocation id
	leavers  []protocol.Leaver  // not yet carried by a heartbeat that was answered
	joiners  map[string]*joiner // by backfill id
	unseated []protocol.Joiner  // given up, and like leavers not yet carried

	draining bool // for good
	pulse
}

// New starts a node that holds the results left in its outbox and nothing else.
func New(config Config, outbox []Report) *Machine {
	if config.MaxFences <= 0 {
		config.MaxFences = DefaultMaxFences
	}
	m := &Machine{
		config:  config,
		fences:  fences{start: config.Start, limit: config.MaxFences, ids: map[string]struct{}{}},
		rooms:   map[string]*room{},
		reports: map[string]Report{},
		joiners: map[string]*joiner{},
	}
	for _, report := range outbox {
		m.reports[report.Result.AllocationID] = report
	}
	return m
}

// Capacity answers GET /v1/capacity.
func (m *Machine) Capacity(now time.Duration) protocol.Capacity {
	return protocol.Capacity{
		Accepting:   !m.Draining() && !m.listFull(),
		ActiveRooms: len(m.rooms),
		MaxRooms:    m.config.MaxRooms,
		Stamp:       m.fences.stamp(now),
		Games:       m.config.Games,
		Region:      m.config.Region,
		Ping:        m.config.Ping,
	}
}

// Admission is the answer to a create.
type Admission struct {
	// Refusal is the code of a 409, or empty for a 200 with Entry.
	Refusal protocol.Code
	Entry   protocol.Entry
	// Open tells the driver to open the room before it answers. It is false for a repeat.
	Open bool
}

// Create answers PUT /v1/allocations/{id}.
func (m *Machine) Create(now time.Duration, id string, create protocol.Create) Admission {
	if m.holds(id) {
		return Admission{Entry: m.config.Entry}
	}
	if refusal := m.refusal(now, id, create); refusal != "" {
		m.fences.add(now, id)
		return Admission{Refusal: refusal}
	}
	m.rooms[id] = newRoom(create)
	return Admission{Entry: m.config.Entry, Open: true}
}

func (m *Machine) refusal(now time.Duration, id string, create protocol.Create) protocol.Code {
	switch {
	case m.fences.has(now, id):
		return protocol.CodeFenced
	case !m.fences.fresh(now, create.Stamp):
		return protocol.CodeStaleStamp
	case !m.supports(create):
		return protocol.CodeUnsupported
	case m.Draining():
		return protocol.CodeDraining
	case len(m.rooms) >= m.config.MaxRooms || m.listFull():
		return protocol.CodeFull
	}
	return ""
}

func (m *Machine) supports(create protocol.Create) bool {
	games := m.config.Games
	if slices.ContainsFunc(create.Seats, func(s protocol.Seat) bool { return s.Bot }) {
		games = slices.DeleteFunc(slices.Clone(games), func(g protocol.Game) bool { return !g.Bots })
	}
	if create.Resume != nil {
		return games.Resumes(create.Game, create.LogicVersion)
	}
	return games.Hosts(create.Game, create.LogicVersion)
}

// Confirm answers POST /v1/allocations/{id}/confirm. A create is decided in one
// step, so the answer is never pending.
func (m *Machine) Confirm(now time.Duration, id string) protocol.Confirmation {
	if m.holds(id) {
		return protocol.Confirmation{State: protocol.Created, Entry: m.config.Entry}
	}
	m.fences.add(now, id)
	return protocol.Confirmation{State: protocol.Absent}
}

// Cancel answers DELETE /v1/allocations/{id}, and reports whether the driver has
// a room to close. A result stays: only the lobby's answer to it removes it.
func (m *Machine) Cancel(now time.Duration, id string) (closed bool) {
	m.fences.add(now, id)
	if j := m.joiners[id]; j != nil {
		m.forgetJoiner(now, j)
	}
	if _, closed = m.rooms[id]; closed {
		m.remove(now, id)
		m.forgetLeavers(id)
	}
	return closed
}

// Drain refuses new rooms from now on, whatever later leases say.
func (m *Machine) Drain() { m.draining = true }

// Draining reports whether the node or the lobby wants no new rooms here.
func (m *Machine) Draining() bool { return m.draining }

// Running lists the allocations whose rooms run, in order.
func (m *Machine) Running() []string { return slices.Sorted(maps.Keys(m.rooms)) }

// Counts returns how many rooms run and how many results await an answer.
func (m *Machine) Counts() (rooms, reports int) { return len(m.rooms), len(m.reports) }

func (m *Machine) holds(id string) bool {
	_, running := m.rooms[id]
	_, ended := m.reports[id]
	return running || ended || m.joiners[id] != nil
}

// listFull reports whether one more allocation would not fit in a heartbeat.
func (m *Machine) listFull() bool { return len(m.rooms)+len(m.reports) >= protocol.MaxNodeRooms }
