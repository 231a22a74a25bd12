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
	radius   float64
	slot     slot
}

func (g *grid) split(dst, changed []slot) []slot {
	// Only moves come in numbers, so no radius changes in a sweep.
	if len(changed) < 2 || len(changed)*sweepShare < g.count {
		return append(dst, changed...)
	}
	g.longestStep = 0
	for _, s := range changed {
		if step := g.entities[s].was.stride(g.entities[s].now.point); step <= g.cellSize {
			g.longestStep = larger(g.longestStep, step)
		} else {
			dst = append(dst, s)
		}
	}
	return dst
}

func (g *grid) sweep() {
	g.walkers = slices.Grow(g.walkers[:0], g.count)
	for _, l := range g.layers {
		for _, c := range l.cells {
			first := len(g.walkers)
			for _, s := range c.members {
				if e := &g.entities[s]; !e.searched {
					g.walkers = append(g.walkers, walker{e.was.point, e.now.point, e.now.radius, s})
				}
			}
			c.walkers = g.walkers[first:]
		}
	}
	for _, l := range g.layers {
		for _, c := range l.cells {
			if len(c.walkers) == 0 {
				continue
			}
			candidates := g.gather(c.walkers)
			for i := range c.walkers {
				g.compare(&c.walkers[i], candidates)
			}
		}
	}
}

// gather returns all that one cell's watchers may have seen before or see now.
func (g *grid) gather(watchers []walker) []walker {
	before, after, radius := emptyBox, emptyBox, 0.0
	for i := range watchers {
		w := &watchers[i]
		before, after, radius = before.including(w.was), after.including(w.now), larger(radius, w.radius)
	}
	before, after = before.grown(radius), after.grown(radius)
	// Cells hold entities by where they are now, at most a step from where they were.
	area := before.grown(g.longestStep).including(after.low).including(after.high)
	g.overlapped = g.overlapped[:0]
	for i := range g.layers {
		g.overlapped = g.layers[i].overlapping(g.overlapped, area)
	}
	inView := before.including(after.low).including(after.high)
	g.candidates = slices.Grow(g.candidates[:0], len(g.walkers))
	found, n := g.candidates[:len(g.walkers)], 0
	for _, c := range g.overlapped {
		for i := range c.walkers {
			w := &c.walkers[i]
			found[n] = *w
			n += inView.count(w.was) | inView.count(w.now)
		}
	}
	return found[:n]
}

// compare records the changes in one watcher's sight. It is among the
// candidates itself, but at a distance that never changes.
func (g *grid) compare(w *walker, candidates []walker) {
	for i := 0; ; i++ {
		if i += nextChange(w, candidates[i:]); i == len(candidates) {
			return
		}
		g.record(sight{w.slot, candidates[i].slot, body{w.now, w.radius}.sees(candidates[i].now)})
	}
}

// nextChange is the innermost loop. It is kept apart so that it runs in registers.
//
//go:noinline
func nextChange(w *walker, candidates []walker) int {
	was, now, radius2 := w.was, w.now, w.radius*w.radius
	for i := range candidates {
		if c := &candidates[i]; (c.was.distance2(was) <= radius2) != (c.now.distance2(now) <= radius2) {
			return i
		}
	}
	return len(candidates)
}
