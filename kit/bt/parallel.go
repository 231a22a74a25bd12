package bt

import (
	"cmp"
	"fmt"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// marks is a bit for each of a node's children, kept after its other words.
type marks []int64

func (r *runner) marks(n *node) marks { return r.words[n.state+n.kind.words : n.stateEnd] }

func (m marks) has(i int) bool { return m[i/64]&(1<<(i%64)) != 0 }

func (m marks) set(i int) { m[i/64] |= 1 << (i % 64) }

// The words of a parallel count its children's results. Its marks are the children that are done.
func tickParallel(r *runner, n *node) Status {
	toSucceed, fromEnd, err1 := threshold(r, n, 0)
	toFail, _, err2 := threshold(r, n, 1)
	if err := cmp.Or(err1, err2); err != nil {
		return r.fail(n, err)
	}
	successes, failures, done := &r.words[n.state], &r.words[n.state+1], r.marks(n)
	var skipped int64
	for i, child := range n.children {
		if !done.has(i) {
			switch r.tick(child) {
			case Success:
				*successes++
				done.set(i)
			case Failure:
				*failures++
				done.set(i)
			case Skipped:
				skipped++
			}
		}
		if *successes >= toSucceed || fromEnd && *successes+skipped >= toSucceed {
			return r.finish(n, Success)
		}
		if *failures >= toFail || int64(len(n.children))-*failures < toSucceed {
			return r.finish(n, Failure)
		}
	}
	if skipped == int64(len(n.children)) {
		return Skipped
	}
	return Running
}

func tickParallelAll(r *runner, n *node) Status {
	toFail, _, err := threshold(r, n, 0)
	if err != nil {
		return r.fail(n, err)
	}
	failures, done := &r.words[n.state], r.marks(n)
	running, skipped := false, 0
	for i, child := range n.children {
		if done.has(i) {
			continue
		}
		switch r.tick(child) {
		case Running:
			running = true
		case Skipped:
			skipped++
		case Failure:
			*failures++
			fallthrough
		default:
			done.set(i)
		}
	}
	switch {
	case running:
		return Running
	case skipped == len(n.children):
		return Skipped
	}
	return r.finish(n, statusOf(*failures < toFail))
}

// threshold reads a number of children. A negative one counts from the end: -1 is all.
func threshold(r *runner, n *node, port int) (count int64, fromEnd bool, err error) {
	count, err = need[int64](r, n, port)
	children := int64(len(n.children))
	if count > children {
		err = fmt.Errorf("%s is %d, but it has only %d children", n.kind.ports[port].name, count, children)
	}
	if count < 0 {
		return max(children+count+1, 0), true, err
	}
	return count, false, err
}

func validateThresholds(n *node) error {
	for port, b := range n.ports {
		if b.literal.Kind == script.Unset {
			continue
		}
		if _, _, err := threshold(nil, n, port); err != nil {
			return err
		}
	}
	return nil
}
