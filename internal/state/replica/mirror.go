package replica

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// maxTick leaves room for sums of ticks. It is over 200 days at the highest rate.
const maxTick = math.MaxInt32

// Mirror is a client's end: the recent rows of the entities that it was sent.
type Mirror struct {
	kinds   schema.Kinds
	history uint32

	copies []*Copy // by rising id
	weight int
	row    schema.Row // scratch

	ack    Ack
	latest Header
	// parts is how many packets of the latest tick have come, and whole how many it has, if that is known.
	parts, whole uint32
	fresh        bool // the next packet starts from nothing
}

// Copy is one entity of a Mirror.
type Copy struct {
	ID   uint32
	Kind int
	timeline
}

// Present reports whether the entity is there in the newest tick.
func (c *Copy) Present() bool { return c.Latest()[0] != 0 }

// NewMirror makes an empty mirror.
func NewMirror(kinds schema.Kinds, rate int) *Mirror {
	return &Mirror{kinds: kinds, history: History(rate)}
}

// Reconnect readies the mirror for a new viewer's packets. What it holds stays until the first comes.
func (m *Mirror) Reconnect() { m.ack, m.fresh = Ack{}, true }

// Ack names the packets that were applied.
func (m *Mirror) Ack() Ack { return m.ack }

// Latest is the header of the last packet that was applied.
func (m *Mirror) Latest() Header { return m.latest }

// Whole reports whether every packet of the latest tick has come.
func (m *Mirror) Whole() bool { return m.whole > 0 && m.parts == m.whole }

// Brought reports whether a packet of the latest tick held an entity.
func (m *Mirror) Brought(id uint32) bool {
	c := m.Find(id)
	return c != nil && c.Present() && c.newest().tick() == m.latest.Tick
}

// Copies rise by id, and include entities that have just gone. The slice is valid until Apply.
func (m *Mirror) Copies() []*Copy { return m.copies }

// Find returns an entity, or nil.
func (m *Mirror) Find(id uint32) *Copy {
	if i, found := m.search(id); found {
		return m.copies[i]
	}
	return nil
}

func (m *Mirror) search(id uint32) (int, bool) {
	return slices.BinarySearchFunc(m.copies, id, func(c *Copy, id uint32) int { return cmp.Compare(c.ID, id) })
}

// Apply takes a packet. One that a later tick has overtaken is passed over, as if it were lost.
// After an error the mirror is safe to read, but no longer right.
func (m *Mirror) Apply(packet []byte) error {
	r := bitio.NewReader(packet)
	h := readHeader(&r)
	if r.Failed() || h.Tick > maxTick {
		return errors.New("an update has no valid header")
	}
	fresh := h.Fresh || m.fresh
	if h.Tick < m.latest.Tick || !fresh && h.Tick == m.latest.Tick && m.ack.has(h.Packet) {
		return nil
	}
	if h.Tick > m.latest.Tick || fresh {
		m.beginTick(h.Tick, fresh)
	}
	m.latest, m.parts = h, m.parts+1
	if h.Last {
		m.whole = h.Part + 1
	}
	m.ack.add(h.Packet)
	for id, age := uint32(0), uint32(1); !r.Done(); {
		id += r.Small() + 1
		op := r.Small()
		if op == opDeltaAge {
			age = r.Small()
		}
		if err := m.applyEntry(&r, id, op, age); err != nil {
			return fmt.Errorf("the update of tick %d: entity %d %w", h.Tick, id, err)
		}
	}
	if r.Failed() {
		return fmt.Errorf("the update of tick %d is cut short or malformed", h.Tick)
	}
	return nil
}

// beginTick forgets entities that are long gone. In a fresh tick all go, unless it brings them back.
func (m *Mirror) beginTick(tick uint32, fresh bool) {
	m.copies = slices.DeleteFunc(m.copies, func(c *Copy) bool {
		if fresh && c.Present() {
			c.newest().hold(min(m.latest.Tick, tick-1))
			c.put(tick, m.history, m.blank(c.Kind))
		}
		stale := !c.Present() && c.newest().tick()+m.history < tick
		if stale {
			m.weight -= Weight(m.kinds[c.Kind])
		}
		return stale
	})
	if fresh {
		m.ack = Ack{}
	}
	m.parts, m.whole, m.fresh = 0, 0, false
}

func (m *Mirror) blank(kind int) schema.Row {
	m.row = append(m.row[:0], make(schema.Row, m.kinds[kind].Words())...)
	return m.row
}

func (m *Mirror) applyEntry(r *bitio.Reader, id, op, age uint32) error {
	tick := m.latest.Tick
	i, known := m.search(id)
	switch {
	case op == opRemove:
		if known && m.copies[i].Present() {
			m.copies[i].put(tick, m.history, m.blank(m.copies[i].Kind))
		}
		return nil
	case op == opSpawn:
		kind := int(min(r.Small(), schema.MaxKinds))
		if kind >= len(m.kinds) || known && m.copies[i].Kind != kind {
			return errors.New("is of a wrong kind")
		}
		if !known {
			// The limit leaves room for a second of entities that have gone.
			if m.weight += Weight(m.kinds[kind]); m.weight > 4*MaxState {
				return errors.New("is one more than a client holds")
			}
			m.copies = slices.Insert(m.copies, i, &Copy{ID: id, Kind: kind, timeline: newTimeline(m.kinds[kind])})
		}
		m.blank(kind)
	case op > opRemove:
		return errors.New("has an unknown operation")
	case !known || age == 0 || age > min(m.history, tick) || m.copies[i].find(tick-age) < 0:
		return errors.New("changes from a state that the client does not have")
	default:
		base := m.copies[i].version(m.copies[i].find(tick - age))
		base.hold(tick - age)
		m.row = append(m.row[:0], base.row()...)
	}
	c := m.copies[i]
	m.kinds[c.Kind].ReadDelta(r, m.row)
	c.put(tick, m.history, m.row)
	return nil
}
