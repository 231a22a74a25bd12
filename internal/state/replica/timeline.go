package replica

import "github.com/skirmish/skirmish/internal/state/schema"

// History is for how many ticks both ends remember an entity's rows: a second, and never under 16.
func History(rate int) uint32 { return uint32(max(rate, 16)) }

// Nobody is the owner of an entity that has none.
const Nobody = -1

// An entity's first word holds its owner plus two in its low bits, and counts its jumps above
// them. So it is never zero, and a row in which it is stands for an entity that is not there.
const ownerBits = 9

// Lead returns the first word of an entity's row.
func Lead(owner int, jumps uint32) uint32 { return jumps<<ownerBits | uint32(owner+2) }

// OwnerOf returns the seat that owns the entity of a row, or Nobody.
func OwnerOf(row schema.Row) int { return int(row[0]&(1<<ownerBits-1)) - 2 }

// timeline is the recent rows of one entity, as a ring. Each is in force until the next.
type timeline struct {
	width       int // of a version
	words       []uint32
	first, size int // in versions
}

// version is the tick at which a row came, the last at which it is known to have held, and the row.
type version []uint32

func (v version) tick() uint32     { return v[0] }
func (v version) held() uint32     { return v[1] }
func (v version) hold(tick uint32) { v[1] = max(v[1], tick) }
func (v version) row() schema.Row  { return schema.Row(v[2:]) }

func newTimeline(layout *schema.Layout) timeline { return timeline{width: 2 + layout.Words()} }

func (t *timeline) version(i int) version {
	at := (t.first + i) * t.width
	if at >= len(t.words) {
		at -= len(t.words)
	}
	return t.words[at : at+t.width]
}

func (t *timeline) newest() version { return t.version(t.size - 1) }

// find returns the index of the version in force at a tick, or -1.
func (t *timeline) find(tick uint32) int {
	i := t.size - 1
	for i >= 0 && t.version(i).tick() > tick {
		i--
	}
	return i
}

// put records a row, and forgets those that were replaced over history ticks ago.
func (t *timeline) put(tick, history uint32, row schema.Row) {
	if t.size > 0 && t.newest().tick() == tick {
		t.size--
	}
	for t.size > 1 && t.version(1).tick()+history <= tick {
		t.first, t.size = (t.first+1)%(len(t.words)/t.width), t.size-1
	}
	if t.size*t.width == len(t.words) {
		words := make([]uint32, 0, min(2*t.size+1, int(history)+2)*t.width)
		for i := range t.size {
			words = append(words, t.version(i)...)
		}
		t.words, t.first = words[:cap(words)], 0
	}
	t.size++
	v := t.newest()
	v[0], v[1] = tick, tick
	copy(v.row(), row)
}

// At returns the entity at a moment, counted in ticks, unless it was not there.
// The rows are valid until the entity next changes.
func (t *timeline) At(moment float64) (_ schema.Blend, ok bool) {
	i := t.find(uint32(max(moment, 0)))
	if i < 0 || t.version(i).row()[0] == 0 {
		return schema.Blend{}, false
	}
	from := t.version(i)
	blend := schema.Exactly(from.row())
	if since := moment - float64(from.held()); since > 0 && i+1 < t.size {
		if to := t.version(i + 1); to.row()[0] == from.row()[0] { // neither gone nor teleported
			blend.To, blend.Fraction = to.row(), since/float64(to.tick()-from.held())
		}
	}
	return blend, true
}

// Latest returns the newest row.
func (t *timeline) Latest() schema.Row { return t.newest().row() }
