package bt

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

var errNestedTick = errors.New("bt: Tick called from inside the agent's own tick")

// Tree is a compiled behaviour tree. It is safe for concurrent use.
type Tree[A any] struct{ plan *plan }

// Agent is one agent's progress through a [Tree], and its blackboard.
// It is for one goroutine at a time.
type Agent[A any] struct{ context Context[A] }

// NewAgent returns an agent that has not been ticked. Agents on one goroutine may
// share rng, and it may be nil if no node draws from it.
func (t *Tree[A]) NewAgent(self A, rng *rand.Rand) *Agent[A] {
	a := &Agent[A]{Context[A]{Self: self}}
	a.context.run = runner{
		plan: t.plan, context: &a.context, rng: rng,
		words: make([]int64, t.plan.words), board: slices.Clone(t.plan.board),
	}
	return a
}

// Tick lets dt pass, then ticks the tree. After any status but [Running], the next
// tick starts from the top.
//
// A node that meets an error, such as a script that reads an entry that is not set,
// fails, and the tick goes on. Tick returns the first such error with its file and line.
func (a *Agent[A]) Tick(dt time.Duration) (Status, error) {
	r := &a.context.run
	return r.tickRoot(r.plan.root, dt)
}

// Halt stops every running node. Call it when the agent dies, or something else takes
// it over. Called from inside a tick, it takes effect when that tick ends.
func (a *Agent[A]) Halt() error { return a.context.run.haltRoot() }

// Get returns an entry of the agent's main blackboard. It reports false if the
// entry is not set or does not convert to T.
func Get[T, A any](a *Agent[A], key string) (value T, ok bool) {
	r := &a.context.run
	var entry script.Value
	if slot, known := r.plan.keys[key]; known {
		entry = r.board[slot]
	} else if r.rare != nil {
		entry = r.rare.unused[key]
	}
	if entry.Kind == script.Unset {
		return value, false
	}
	value, err := convert[T](entry)
	return value, err == nil
}

// Set stores an entry in the agent's main blackboard. Nil, or a nil pointer, unsets it.
//
// Scripts can compute with numbers, booleans and strings, also of named types, and
// see a time.Duration as milliseconds. Other values only pass through ports.
// Storing any of those, or a pointer, does not allocate.
func Set[T, A any](a *Agent[A], key string, value T) {
	r := &a.context.run
	if slot, known := r.plan.keys[key]; known {
		r.board[slot] = valueOf(value)
		return
	}
	if r.extras().unused == nil {
		r.rare.unused = map[string]script.Value{}
	}
	r.rare.unused[key] = valueOf(value)
}

func (r *runner) tickRoot(root *node, dt time.Duration) (Status, error) {
	if r.busy {
		return Failure, errNestedTick
	}
	if dt < 0 {
		return Failure, fmt.Errorf("bt: time cannot run backwards: dt is %v", dt)
	}
	r.busy, r.now, r.delta = true, r.now+dt, dt
	defer r.rest()
	status := r.tick(root)
	if r.haltWanted && status == Running {
		r.halt(root)
		status = Failure
	}
	return status, r.err
}

func (r *runner) haltRoot() error {
	if r.busy {
		r.haltWanted = true
		return nil
	}
	r.busy = true
	defer r.rest()
	r.halt(r.plan.root)
	return r.err
}

// rest ends a call from outside. It is deferred, so that an agent outlives a node's panic.
func (r *runner) rest() { r.busy, r.haltWanted, r.laps, r.err, r.current = false, false, 0, nil, nil }
