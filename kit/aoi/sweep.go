package aoi

import "slices"

// sweepShare is the inverse of the share of entities that must move for a sweep to pay.
const sweepShare = 4

// sweepState is the grid's scratch for comparing a whole tick in one pass.
type sweepState struct {
	longestStep float64
	walkers     []walker // every cell's, side by side
	candidates  []walker
}

// walker is a copy of an entity that stood still, or moved at most one cell.
type walker struct {
	was, now point
	radius2  float64
	slot     slot
}

func (g *grid) split(dst, changed []slot) []slot {
	// Only moves come in numbers, so no radius changes in a sweep.
	if len(changed) < 2 || len(changed)*sweepShare < g.count {
		return append(dst, changed...)
	}
	for _, s := range changed {
		if g.entities[s].was.stride(g.entities[s].now.point) > g.cellSize {
			dst = append(dst, s)
		}
	}
	return dst
}

// sweep looks at each pair of nearby walkers once, for both directions.
func (g *grid) sweep() {
	g.walkers, g.longestStep = slices.Grow(g.walkers[:0], g.count), 0
	for _, l := range g.layers {
		// Row by row, a cell's neighbours are still in the cache when its turn comes.
		slices.SortFunc(l.cells, func(a, b *cell) int { return a.key.compare(b.key) })
		for at, c := range l.cells {
			c.at = at
			g.snapshot(c)
		}
	}
	for number, l := range g.layers {
		for _, c := range l.cells {
			if len(c.walkers) == 0 {
				continue
			}
			candidates := g.gather(number, c)
			for i := range c.walkers {
				g.compare(&candidates[i], candidates[i+1:])
			}
		}
	}
}

func (g *grid) snapshot(c *cell) {
	first, step, radius := len(g.walkers), 0.0, 0.0
	for _, s := range c.members {
		if e := &g.entities[s]; !e.searched {
			g.walkers = append(g.walkers, walker{e.was.point, e.now.point, e.now.radius * e.now.radius, s})
			step, radius = larger(step, e.was.stride(e.now.point)), larger(radius, e.now.radius)
		}
	}
	c.walkers, c.longestStep, c.reach = g.walkers[first:], step, radius
	g.longestStep = larger(g.longestStep, step)
}

// gather returns a cell's walkers, and then those near enough to matter from
// the cells that it answers for: later ones of its layer, and lower layers.
func (g *grid) gather(number int, home *cell) []walker {
	extent := box{home.walkers[0].now, home.walkers[0].now}
	for i := range home.walkers {
		extent.include(home.walkers[i].was)
		extent.include(home.walkers[i].now)
	}
	// Cells hold entities by where they are now, at most a step from where they were.
	l := &g.layers[number]
	area := extent.grown(l.reach + g.longestStep)
	g.overlapped = l.between(g.overlapped[:0], cellKey{l.keyOf(area.low).x, home.key.y}, l.keyOf(area.high))
	g.overlapped = slices.DeleteFunc(g.overlapped, func(c *cell) bool { return c.key.compare(home.key) <= 0 })
	for i := range number {
		g.overlapped = g.layers[i].overlapping(g.overlapped, area)
	}
	found := g.candidates[:0]
	found = append(found, home.walkers...)
	for _, c := range g.overlapped {
		area := extent.grown(larger(home.reach, c.reach) + c.longestStep)
		for i := range c.walkers {
			if w := &c.walkers[i]; area.holds(w.now) {
				found = append(found, *w)
			}
		}
	}
	g.candidates = found
	return found
}

// compare records the changes of sight between w and the others.
func (g *grid) compare(w *walker, others []walker) {
	for i := nextSuspect(w, others, 0); i < len(others); i = nextSuspect(w, others, i+1) {
		o := &others[i]
		before, after := w.was.distance2(o.was), w.now.distance2(o.now)
		if sees := after <= w.radius2; sees != (before <= w.radius2) {
			g.record(sight{w.slot, o.slot, sees})
		}
		if sees := after <= o.radius2; sees != (before <= o.radius2) {
			g.record(sight{o.slot, w.slot, sees})
		}
	}
}

// nextSuspect is the innermost loop, kept apart so that it runs in registers.
// It skips the walkers whose distance from w stayed on one side of both radii.
//
//go:noinline
func nextSuspect(w *walker, others []walker, from int) int {
	was, now, radius2 := w.was, w.now, w.radius2
	for i := from; uint(i) < uint(len(others)); i++ {
		o := &others[i]
		before, after := o.was.distance2(was), o.now.distance2(now)
		if (before-radius2)*(after-radius2) <= 0 || (before-o.radius2)*(after-o.radius2) <= 0 {
			return i
		}
	}
	return len(others)
}
