package aoi

import "math"

// list is an index that links every entity into two chains, sorted by x and by y.
type list struct {
	*world
	axes  [2]chain
	radii map[float64]int // how many entities have each
	reach float64         // the largest of them
}

// chain is a sorted, doubly linked list. It starts with its two ends, whose
// values are infinite; the link of slot s is at s+ends.
type chain []link

type link struct {
	value      float64 // NaN when unlinked
	prev, next int32
}

const (
	lowEnd = iota
	highEnd
	ends
)

func newList(w *world) *list {
	l := &list{world: w, radii: map[float64]int{}}
	for i := range l.axes {
		l.axes[i] = chain{lowEnd: {value: math.Inf(-1), next: highEnd}, highEnd: {value: math.Inf(1), prev: lowEnd}}
	}
	return l
}

func (l *list) update(s slot) {
	e, at := &l.entities[s], s+ends
	jumps := !e.was.present() || e.was.stride(e.now.point) > l.reach
	for i, value := range [2]float64{e.now.x, e.now.y} {
		if int(at) == len(l.axes[i]) {
			l.axes[i] = append(l.axes[i], link{value: math.NaN()})
		}
		c := l.axes[i]
		from := c[at].prev
		if e.was.present() {
			c.unlink(at)
		}
		if e.now.present() {
			if jumps {
				from = c.landmark(value)
			}
			c.insert(at, from, value)
		}
	}
	if e.now.present() {
		l.radii[e.now.radius]++
		l.reach = larger(l.reach, e.now.radius)
	}
	if e.was.present() {
		l.dropRadius(e.was.radius)
	}
}

func (l *list) dropRadius(radius float64) {
	if l.radii[radius]--; l.radii[radius] > 0 {
		return
	}
	if delete(l.radii, radius); radius == l.reach {
		l.reach = 0
		for r := range l.radii {
			l.reach = larger(l.reach, r)
		}
	}
}

// near walks outwards on both axes at once. Either strip holds every
// neighbour, so it takes the one that ends first.
func (l *list) near(dst []slot, s slot, b body) []slot {
	area := box{b.point, b.point}.grown(min(larger(b.radius, l.reach), 2*maxCoordinate)) // finite, so the ends stop it
	x, y := l.axes[0], l.axes[1]
	left, right, down, up := x[s+ends].prev, x[s+ends].next, y[s+ends].prev, y[s+ends].next
	for {
		if x[left].value < area.low.x && x[right].value > area.high.x {
			return x.appendBetween(dst, left, right, y, area.low.y, area.high.y)
		}
		if y[down].value < area.low.y && y[up].value > area.high.y {
			return y.appendBetween(dst, down, up, x, area.low.x, area.high.x)
		}
		if x[left].value >= area.low.x {
			left = x[left].prev
		}
		if x[right].value <= area.high.x {
			right = x[right].next
		}
		if y[down].value >= area.low.y {
			down = y[down].prev
		}
		if y[up].value <= area.high.y {
			up = y[up].next
		}
	}
}

// appendBetween appends the slots between two links whose value on the other axis is from low to high.
func (c chain) appendBetween(dst []slot, after, before int32, other chain, low, high float64) []slot {
	for at := c[after].next; at != before; at = c[at].next {
		dst = append(dst, at-ends)
		dst = dst[:len(dst)-(one(other[at].value < low)|one(other[at].value > high))]
	}
	return dst
}

func (c chain) unlink(at int32) {
	c[c[at].prev].next, c[c[at].next].prev = c[at].next, c[at].prev
	c[at].value = math.NaN()
}

// insert links at into its sorted place, walking there from a linked one.
func (c chain) insert(at, from int32, value float64) {
	for c[from].value > value {
		from = c[from].prev
	}
	for c[c[from].next].value < value {
		from = c[from].next
	}
	c[at] = link{value, from, c[from].next}
	c[c[from].next].prev = at
	c[from].next = at
}

// landmark returns the nearest to value of √n links, which leaves a walk of about as many.
func (c chain) landmark(value float64) int32 {
	best := lowEnd
	for at, step := ends, int(math.Sqrt(float64(len(c)))); at < len(c); at += step {
		if math.Abs(c[at].value-value) < math.Abs(c[best].value-value) {
			best = at
		}
	}
	return int32(best)
}
