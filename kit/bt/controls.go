package bt

import (
	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// A series' word holds the child to resume at in its low half, and counts skipped children in its high half.
const oneSkipped = 1 << 32

// series ticks children in turn while they give onward, and resumes at a running one.
// Most of a tick is spent in its loop, so all that is rare stays out of it.
func series(onward Status) tickFunc {
	return func(r *runner, n *node) Status {
		for i := int(uint32(r.words[n.state])); i < len(n.children); i++ {
			switch status := r.tick(n.children[i]); status {
			case onward:
			case Skipped:
				r.words[n.state] += oneSkipped
			default:
				return r.leaveSeries(n, i, status)
			}
		}
		return r.endSeries(n, onward)
	}
}

// pausingSeries is a series that waits a tick after each child that finished at once.
func pausingSeries(onward Status) tickFunc {
	return func(r *runner, n *node) Status {
		for i := int(uint32(r.words[n.state])); i < len(n.children); i++ {
			instant := !r.running(n.children[i])
			switch status := r.tick(n.children[i]); {
			case status == Skipped:
				r.words[n.state] += oneSkipped
			case status != onward:
				return r.leaveSeries(n, i, status)
			case instant && i+1 < len(n.children):
				return r.leaveSeries(n, i+1, Running)
			}
		}
		return r.endSeries(n, onward)
	}
}

// leaveSeries stops short at child i.
func (r *runner) leaveSeries(n *node, i int, status Status) Status {
	if word := &r.words[n.state]; status == Running || n.kind.remembers {
		*word = *word&^(oneSkipped-1) | int64(i)
	} else {
		*word = 0
	}
	return r.settle(n, status)
}

// endSeries is reached when no child stopped the series.
func (r *runner) endSeries(n *node, status Status) Status {
	word := &r.words[n.state]
	if *word>>32 == int64(len(n.children)) {
		status = Skipped
	}
	*word = 0
	return r.settle(n, status)
}

// reactive is a series that starts from its first child in every tick.
func reactive(onward Status) tickFunc {
	return func(r *runner, n *node) Status {
		result := Skipped
		for _, child := range n.children {
			switch status := r.tick(child); status {
			case onward:
				result = onward
			case Skipped:
			default:
				if r.running(n) {
					r.haltChildren(n, child)
				}
				return status
			}
		}
		return result
	}
}

func tickIfThenElse(r *runner, n *node) Status {
	for _, branch := range n.children[1:] {
		if r.running(branch) {
			return r.tick(branch)
		}
	}
	return tickWhileDoElse(r, n)
}

func tickWhileDoElse(r *runner, n *node) Status {
	switch status := r.tick(n.children[0]); {
	case status == Running:
		return Running
	case status == Success:
		return r.tickOnly(n, 1)
	case status == Failure && len(n.children) == 3:
		return r.tickOnly(n, 2)
	default:
		return r.finish(n, status)
	}
}

func tickSwitch(r *runner, n *node) Status {
	variable, cases := n.ports[0].value(r), n.ports[1:]
	for i := range cases {
		if script.Matches(variable, cases[i].value(r)) {
			return r.tickOnly(n, i)
		}
	}
	return r.tickOnly(n, len(cases))
}

// tickOnly ticks one child, after halting any other.
func (r *runner) tickOnly(n *node, i int) Status {
	r.haltChildren(n, n.children[i])
	return r.tick(n.children[i])
}
