package aoi

import (
	"cmp"
	"math"
)

const (
	// layerGrowth is how much larger each layer's cells are than the one's before.
	layerGrowth = 4
	// maxLayers covers radii of a billion cells; the last layer takes all beyond.
	maxLayers = 16
	// maxCell keeps the arithmetic on cell numbers from overflowing. Places beyond share the last cells.
	maxCell = 1 << 60
)

// grid is an index of square cells. Entities that see far go to layers of
// larger cells, so that a few of them do not widen everybody's search.
type grid struct {
	*world
	cellSize float64
	layers   []layer
	seats    []seat // by slot
	count    int
	spare    []*cell

	overlapped []*cell
	sweepState
}

type layer struct {
	perUnit float64 // cells in a unit of length
	reach   float64 // at least the largest radius in it
	byKey   map[cellKey]*cell
	cells   []*cell // the same, in a repeatable order
}

type cellKey struct{ x, y int64 }

func (k cellKey) compare(other cellKey) int {
	if k.y != other.y {
		return cmp.Compare(k.y, other.y)
	}
	return cmp.Compare(k.x, other.x)
}

type cell struct {
	key     cellKey
	at      int // in its layer's cells
	members []slot
	// During a sweep:
	walkers            []walker
	longestStep, reach float64
}

// seat is an entity's place in the grid.
type seat struct {
	key       cellKey
	cell      *cell
	layer, at int32
}

func (l *layer) keyOf(p point) cellKey {
	return cellKey{cellNumber(p.x * l.perUnit), cellNumber(p.y * l.perUnit)}
}

func cellNumber(v float64) int64 {
	if math.Abs(v) > maxCell {
		v = math.Copysign(maxCell, v)
	}
	return int64(math.Floor(v))
}

// overlapping appends the cells that meet an area.
func (l *layer) overlapping(dst []*cell, area box) []*cell {
	return l.between(dst, l.keyOf(area.low), l.keyOf(area.high))
}

// between appends the cells from one corner to another.
func (l *layer) between(dst []*cell, low, high cellKey) []*cell {
	// Looking a cell up costs about as much as passing four by.
	if 4*float64(high.x-low.x+1)*float64(high.y-low.y+1) > float64(len(l.cells)) {
		for _, c := range l.cells {
			if c.key.x >= low.x && c.key.x <= high.x && c.key.y >= low.y && c.key.y <= high.y {
				dst = append(dst, c)
			}
		}
		return dst
	}
	for y := low.y; y <= high.y; y++ {
		for x := low.x; x <= high.x; x++ {
			if c := l.byKey[cellKey{x, y}]; c != nil {
				dst = append(dst, c)
			}
		}
	}
	return dst
}

func (g *grid) near(dst []slot, _ slot, b body) []slot {
	for i := range g.layers {
		l := &g.layers[i]
		g.overlapped = l.overlapping(g.overlapped[:0], box{b.point, b.point}.grown(larger(b.radius, l.reach)))
		for _, c := range g.overlapped {
			dst = append(dst, c.members...)
		}
	}
	return dst
}

func (g *grid) update(s slot) {
	if int(s) == len(g.seats) {
		g.seats = append(g.seats, seat{})
	}
	e, old := &g.entities[s], &g.seats[s]
	if old.cell != nil {
		if e.now.present() && e.now.radius == e.was.radius && g.layers[old.layer].keyOf(e.now.point) == old.key {
			return
		}
		g.remove(s)
	}
	if e.now.present() {
		g.insert(s, e.now)
	}
}

// layerFor returns the first layer in which a radius is at most two cells.
func (g *grid) layerFor(radius float64) int32 {
	for i, size := 0, g.cellSize; ; i, size = i+1, size*layerGrowth {
		if i == len(g.layers) {
			g.layers = append(g.layers, layer{perUnit: 1 / size, byKey: map[cellKey]*cell{}})
		}
		if radius <= 2*size || i == maxLayers-1 {
			return int32(i)
		}
	}
}

func (g *grid) insert(s slot, b body) {
	number := g.layerFor(b.radius)
	l := &g.layers[number]
	l.reach = larger(l.reach, b.radius)
	key := l.keyOf(b.point)
	c := l.byKey[key]
	if c == nil {
		if last := len(g.spare) - 1; last >= 0 {
			c, g.spare = g.spare[last], g.spare[:last]
		} else {
			c = new(cell)
		}
		c.key, c.at = key, len(l.cells)
		l.byKey[key], l.cells = c, append(l.cells, c)
	}
	g.seats[s] = seat{key, c, number, int32(len(c.members))}
	c.members = append(c.members, s)
	g.count++
}

func (g *grid) remove(s slot) {
	old := g.seats[s]
	c, l := old.cell, &g.layers[old.layer]
	g.seats[swapOut(&c.members, int(old.at))].at = old.at
	g.seats[s].cell = nil
	g.count--
	if len(c.members) > 0 {
		return
	}
	delete(l.byKey, c.key)
	swapOut(&l.cells, c.at).at = c.at
	c.walkers = nil
	g.spare = append(g.spare, c)
	if len(l.cells) == 0 {
		l.reach = 0
	}
}

// swapOut removes an item by putting the last in its place, and returns that last one.
func swapOut[T any](items *[]T, at int) T {
	last := len(*items) - 1
	moved := (*items)[last]
	(*items)[at] = moved
	*items = (*items)[:last]
	return moved
}
