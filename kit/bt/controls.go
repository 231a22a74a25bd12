package bt

import (
	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// series ticks children in turn while they give onward, and resumes at a running one.
// If it pauses, it waits a tick after each child that finished at once.
//
// Its word holds the child to resume at, above a bit that says that one was not skipped.
func series(onward Status, pauses bool) func(*runner, *node) Status {
	return func(r *runner, n *node) Status {
		word := &r.words[n.state]
		acted := *word & 1
		for i := *word >> 1; i < int64(len(n.children)); i++ {
			child := n.children[i]
			pause := pauses && !r.running(child) && i+1 < int64(len(n.children))
			switch status := r.tick(child); {
			case status == onward && pause:
				*word = (i+1)<<1 | 1
				return Running
			case status == onward:
				acted = 1
			case status == Skipped:
			case status == Running || n.kind.remembers:
				*word = i<<1 | acted
				return status
			default:
				*word = 0
				return status
			}
		}
		*word = 0
		if acted == 0 {
			return Skipped
		}
		return onward
	}
}

// reactive is a series that starts from its first child in every tick.
func reactive(onward Status) func(*runner, *node) Status {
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
