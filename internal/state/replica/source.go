// Package replica copies entities from a node to its clients. A [Source] remembers their recent
// rows, a [Viewer] sends one client what it lacks, and that client's [Mirror] puts it together.
//
// Each entity travels as a delta from the last tick at which the client is known to have had it
// right, until the client says that it has it right again. No packet is ever sent twice, and
// none depends on another that may be lost.
//
// It is pure, and knows entities only as rows. Who may see which is for its caller to say.
package replica

import (
	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// MaxState is the most words in all of a room's entities, each counting for at least
// MinEntityWords: 16 MiB, or 65,536 small ones.
const (
	MaxState       = 4 << 20
	MinEntityWords = 64
)

// Weight is what an entity counts towards MaxState.
func Weight(layout *schema.Layout) int { return max(layout.Words(), MinEntityWords) }

// Source is the node's end. Its viewers share the deltas that it encodes.
type Source struct {
	rate    int
	history uint32
	tick    uint32
	patches bitio.Writer // of this tick, each from a whole byte
	packet  bitio.Writer // scratch, like the next two
	merged  []entry
	due     []candidate
}

// NewSource makes a source at tick 0.
func NewSource(rate int) *Source { return &Source{rate: rate, history: History(rate)} }

// Tick is the number of the latest tick.
func (s *Source) Tick() uint32 { return s.tick }

// Seek sets the tick of a source that has no entity or viewer yet.
func (s *Source) Seek(tick uint32) { s.tick = tick }

// Advance begins the next tick. Set every entity before the viewers are updated.
func (s *Source) Advance() {
	s.tick++
	s.patches.Reset()
}

// Entity is one entity of a Source.
type Entity struct {
	ID     uint32
	Kind   int
	Layout *schema.Layout
	// Team is whose members see its team fields, or Nobody.
	Team int
	// X and Y are its position as last set, if it has one.
	X, Y float64

	timeline
	// changed is for each level the last tick at which the entity looked different there.
	// Nothing else decides when it is sent, so a hidden change causes no traffic.
	changed [schema.Levels]uint32
	patched uint32 // the tick for which patches holds
	patches []patch
	space   [3]patch // for the usual few, which then cost a large room no cache miss of their own
}

// patch is an encoded delta in Source.patches.
type patch struct {
	base        uint32
	level       schema.Level
	start, bits int32
}

// NewEntity makes an entity, which nobody may view before it is Set.
func NewEntity(id uint32, kind int, layout *schema.Layout) Entity {
	return Entity{ID: id, Kind: kind, Layout: layout, Team: Nobody, timeline: newTimeline(layout)}
}

// Known reports whether the entity has been Set.
func (e *Entity) Known() bool { return e.size > 0 }

// Release frees the rows of an entity that will be in no view again. Viewers may hold it for long.
func (e *Entity) Release() { e.timeline, e.patches = timeline{}, nil }

// Set gives an entity's row in this tick, and reports whether its public part has changed.
func (s *Source) Set(e *Entity, row schema.Row) bool {
	least := schema.Public
	if e.size > 0 {
		if least = e.Layout.Changed(e.Latest(), row); least == schema.Levels {
			return false
		}
		e.newest().hold(s.tick - 1)
	}
	for level := least; level < schema.Levels; level++ {
		e.changed[level] = s.tick
	}
	e.put(s.tick, s.history, row)
	if e.patched = 0; e.size > 1 { // the recording will want this delta, and now both rows are in the cache
		s.patch(e, s.tick-1, schema.Owner)
	}
	if e.Layout.Placed() {
		e.X, e.Y = e.Layout.Locate(row)
	}
	return least == schema.Public
}

// patch returns the delta from an entity's row at a tick, or from nothing if that is 0.
func (s *Source) patch(e *Entity, base uint32, level schema.Level) patch {
	if e.patched != s.tick {
		e.patched, e.patches = s.tick, e.patches[:0]
		if e.patches == nil {
			e.patches = e.space[:0]
		}
	}
	level = min(level, e.Layout.Secrecy())
	for _, p := range e.patches {
		if p.base == base && p.level == level {
			return p
		}
	}
	var from schema.Row
	if base != 0 {
		from = e.version(e.find(base)).row()
	}
	start := s.patches.Len()
	e.Layout.WriteDelta(&s.patches, from, e.Latest(), level)
	p := patch{base: base, level: level, start: int32(start / 8), bits: int32(s.patches.Len() - start)}
	s.patches.Bytes()
	e.patches = append(e.patches, p)
	return p
}
