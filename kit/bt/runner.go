package bt

import (
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// plan is what all of a tree's agents share.
type plan struct {
	source   *document.Document
	tree     *document.Tree
	root     *node
	traced   func() *node    // a copy of root that records its steps, made at first use
	outline  func() *outline // likewise
	words    int             // the length of runner.words
	memories int             // the length of extras.memories
	board    []script.Value  // a new agent's blackboard, all subtrees' entries in one row
	keys     map[string]int  // where the main blackboard's entries are in it
}

// node is a compiled node. What changes while it runs is kept in the runner.
type node struct {
	tick     tickFunc // the kind's, with as much around it as this node needs
	hooks    *hooks   // nil without pre- and post-conditions
	flagWord int      // words[flagWord]&flag says that it is running
	flag     int64
	children []*node
	state    int // words[state:stateEnd] are its own
	stateEnd int
	ports    []binding // in the order of kind.ports
	memory   int       // its place in extras.memories
	kind     *kind
	source   *document.Node
}

// runner is an agent without its type. Thousands exist, so it is kept small.
type runner struct {
	plan       *plan
	context    any   // the *Context[A] that holds this runner
	current    *node // whose function the context is lent to
	words      []int64
	board      []script.Value
	now, delta time.Duration
	rng        *rand.Rand
	rare       *extras
	err        error // the first in this call
	laps       int32 // how often loops have gone round in this tick

	busy, haltWanted, tracing bool
}

// extras holds what most agents never need.
type extras struct {
	memories []any
	unused   map[string]script.Value // entries that the tree never mentions
	tracer   tracer
}

func (r *runner) extras() *extras {
	if r.rare == nil {
		r.rare = &extras{}
	}
	return r.rare
}

func (r *runner) running(n *node) bool { return r.words[n.flagWord]&n.flag != 0 }

// tickFunc runs a node. Every kind keeps to one rule: unless it gives Running, it
// leaves no child running. So halting follows the flags, and reaches each node once.
type tickFunc func(*runner, *node) Status

func (r *runner) tick(n *node) Status { return n.tick(r, n) }

// tickPlain is the tick of a node whose kind leaves its flag to others.
func tickPlain(r *runner, n *node) Status { return r.settle(n, n.kind.tick(r, n)) }

// settle notes in n's flag whether it is running.
func (r *runner) settle(n *node, status Status) Status {
	if word := &r.words[n.flagWord]; status == Running {
		*word |= n.flag
	} else {
		*word &^= n.flag
	}
	return status
}

// halt stops a node if it is running, its children first.
func (r *runner) halt(n *node) {
	if !r.running(n) {
		return
	}
	if r.tracing {
		defer r.rare.tracer.leave(r.rare.tracer.enter(n), 0)
	}
	r.words[n.flagWord] &^= n.flag
	r.reset(n)
	if n.kind.halt != nil {
		n.kind.halt(r, n)
	}
	if n.hooks != nil {
		r.runHook(n, onHalted)
	}
}

// haltChildren halts all of n's children but keep.
func (r *runner) haltChildren(n, keep *node) {
	for _, child := range n.children {
		if child != keep && r.running(child) {
			r.halt(child)
		}
	}
}

// reset makes n's next tick a fresh start.
func (r *runner) reset(n *node) {
	r.haltChildren(n, nil)
	if !n.kind.remembers {
		clear(r.words[n.state:n.stateEnd])
	}
}

// finish resets n and passes the status on.
func (r *runner) finish(n *node, status Status) Status {
	r.reset(n)
	return status
}

// report keeps the first error of a tick.
func (r *runner) report(n *node, err error) {
	if r.err == nil {
		r.err = n.source.Errorf("%s: %w", n.source.ID, err)
	}
}

// fail ends n because of an error.
func (r *runner) fail(n *node, err error) Status {
	r.report(n, err)
	return r.finish(n, Failure)
}
