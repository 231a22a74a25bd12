package replica

import (
	"cmp"
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/state/schema"
)

// Link is what carries a viewer's updates.
type Link int

// The links.
const (
	Lossy    Link = iota // may lose and reorder them
	Lossless             // delivers all, in order, but the client may be slow
	Recorded             // takes all at once, and acknowledges nothing
)

// The seats of views that are no player's.
const (
	Everything = -2 // has every synced field
	Common     = -3 // has only what every seat has
)

// A viewer is swamped once it has owed its client over maxRemovals for swampedSeconds on end.
const (
	maxRemovals    = 4096
	swampedSeconds = 10
)

// View is what one client may see in this tick.
type View struct {
	// Entities rise by id.
	Entities   []*Entity
	Seat, Team int
	// Avatar is the id of the client's own entity, or 0. It is always sent first.
	Avatar uint32
	// Entities that are near X and Y, as measured by Radius, are sent sooner.
	X, Y, Radius float64
}

func (v *View) level(e *Entity) schema.Level {
	switch {
	case e.Layout.Secrecy() == schema.Public || v.Seat == Common:
		return schema.Public
	case v.Seat == Everything || OwnerOf(e.Latest()) == v.Seat:
		return schema.Owner
	case e.Team == v.Team:
		return schema.Team
	}
	return schema.Public
}

// Viewer is what the node knows of one connection's copy.
type Viewer struct {
	source *Source
	link   Link
	budget int // bytes a tick

	entries []entry // by rising id
	crowded uint32  // the tick since which over maxRemovals of them are leaving, or 0
	split   bool    // the last round took several packets
	window
}

// entry is one entity that the client has or should have.
type entry struct {
	*Entity
	// base is the latest tick at which the client's row is known to be right, or 0.
	base   uint32
	sentAt uint32 // a tick, or 0
	// rounds has bit n set if the entity was sent n rounds ago.
	rounds  uint64
	level   schema.Level
	leaving bool
	// waiting is the tick from which its wait counts.
	waiting uint32
}

// candidate is an entry that has something to send.
type candidate struct {
	index    int32
	priority float32
	patch    patch
}

// NewViewer starts a client from nothing. A budget of 0 bytes a tick is no limit.
func (s *Source) NewViewer(link Link, budget int) *Viewer {
	return &Viewer{source: s, link: link, budget: cmp.Or(budget, math.MaxInt32)}
}

// Due reports whether the client can take this tick's update. One that falls behind is
// passed over, and later gets the difference.
func (v *Viewer) Due() bool { return v.link == Recorded || v.open(v.source, v.link == Lossy) }

// Swamped reports whether removals pile up, as they do for a client that never acknowledges.
// Only a new viewer cures that.
func (v *Viewer) Swamped() bool {
	return v.crowded != 0 && v.sentAt-v.crowded > uint32(swampedSeconds*v.source.rate)
}

// Update sends this tick's packets, which are valid only during the call. input is the
// number of the client's last input that the state includes.
func (v *Viewer) Update(view View, input uint32, send func(packet []byte) (taken bool)) {
	v.merge(&view)
	header := Header{Tick: v.source.tick, Input: input, Avatar: view.Avatar, Fresh: v.link == Recorded && v.round == 0}
	v.begin(header.Tick)
	v.send(header, v.choose(&view), send)
}

// merge brings the entries in line with the view.
func (v *Viewer) merge(view *View) {
	if slices.EqualFunc(v.entries, view.Entities, func(e entry, entity *Entity) bool {
		return e.Entity == entity && !e.leaving && e.level == view.level(entity)
	}) { // as in most ticks
		v.crowded = 0
		return
	}
	old, merged := v.entries, v.source.merged[:0]
	// A newcomer's head start is bounded, or a flood of them would starve the rest.
	arrival := v.source.tick - min(v.source.tick, uint32(v.source.rate/4+1))
	leave := func(e entry) {
		if !e.leaving {
			e.leaving, e.base, e.rounds = true, 0, 0
		}
		if e.sentAt != 0 && e.base == 0 {
			merged = append(merged, e)
		}
	}
	for _, entity := range view.Entities {
		for ; len(old) > 0 && old[0].ID < entity.ID; old = old[1:] {
			leave(old[0])
		}
		e := entry{Entity: entity, level: view.level(entity), waiting: arrival}
		if len(old) > 0 && old[0].Entity == entity {
			if e.sentAt = old[0].sentAt; !old[0].leaving && old[0].level == e.level {
				e = old[0]
			}
			old = old[1:]
		}
		merged = append(merged, e)
	}
	for _, e := range old {
		leave(e)
	}
	if v.crowded = cmp.Or(v.crowded, v.source.tick); len(merged)-len(view.Entities) <= maxRemovals {
		v.crowded = 0
	}
	v.entries = append(v.entries[:0], merged...)
	clear(merged)
	v.source.merged = merged
}

// choose returns what to send, by rising id: everything that is due, or as much as the budget covers.
func (v *Viewer) choose(view *View) []candidate {
	s := v.source
	due, bits := s.due[:0], 0
	for i := range v.entries {
		e := &v.entries[i]
		e.rounds <<= 1
		c := candidate{index: int32(i)}
		if !e.leaving {
			if e.changed[e.level] <= e.base {
				if !v.split || e.ID != view.Avatar {
					e.base = s.tick
					continue
				}
				e.base = s.tick - 1 // it goes all the same, so that prediction needs only its packet
			}
			if e.base+s.history < s.tick {
				e.base = 0
			}
			c.patch = s.patch(e.Entity, e.base, e.level)
		}
		due, bits = append(due, c), bits+c.cost()
	}
	s.due = due
	if bits/8 <= v.budget {
		return due
	}
	for i := range due {
		due[i].priority = v.entries[due[i].index].priority(view, s.tick)
	}
	slices.SortFunc(due, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.index, b.index))
	})
	// Two always go, so that an avatar which fills the budget starves nobody.
	n := 0
	for bits = 0; n < len(due) && (n < 2 || (bits+due[n].cost())/8 <= v.budget); n++ {
		bits += due[n].cost()
	}
	slices.SortFunc(due[:n], func(a, b candidate) int { return cmp.Compare(a.index, b.index) })
	return due[:n]
}

// cost is in bits, with a fair guess at the id and the operation.
func (c candidate) cost() int { return int(c.patch.bits) + 16 }

// priority grows with the wait, at rates that differ by a bounded factor, so every entity gets its turn.
func (e *entry) priority(view *View, tick uint32) float32 {
	rate := 1.0
	switch {
	case e.ID == view.Avatar:
		return math.MaxFloat32
	case e.leaving:
		rate = 4
	case e.Layout.Placed() && view.Radius > 0:
		rate = 1 / (0.25 + min(math.Hypot(e.X-view.X, e.Y-view.Y)/view.Radius, 1))
	}
	if e.rounds != 0 && (e.leaving || e.changed[e.level] <= e.sentAt) { // it is most likely on its way
		rate /= 4
	}
	return float32(rate * float64(tick-e.waiting))
}

// Acknowledge takes the client's word on which packets it has.
func (v *Viewer) Acknowledge(ack Ack) { v.acknowledge(ack, v.source.tick, v.arrived) }

// arrived moves up the base of each entry that a packet carried.
func (v *Viewer) arrived(f flight) {
	bit := uint64(1) << (v.round - f.round)
	i, _ := slices.BinarySearchFunc(v.entries, f.firstID, func(e entry, id uint32) int { return cmp.Compare(e.ID, id) })
	for ; i < len(v.entries) && v.entries[i].ID <= f.lastID; i++ {
		if e := &v.entries[i]; e.rounds&bit != 0 {
			e.base = max(e.base, f.tick)
		}
	}
}
