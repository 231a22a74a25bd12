package bt

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
	"github.com/skirmish/skirmish/kit/save"
)

// Context is what a node's function is handed. It stands for that node until the function returns.
type Context[A any] struct {
	// Self is the agent that is being ticked.
	Self A
	run  runner
}

// Now returns the sum of the times passed to [Agent.Tick].
func (c *Context[A]) Now() time.Duration { return c.run.now }

// Delta returns the time passed to this tick.
func (c *Context[A]) Delta() time.Duration { return c.run.delta }

// Rand returns the generator given to [Tree.NewAgent].
func (c *Context[A]) Rand() *rand.Rand { return c.run.rng }

// Starting reports whether the node starts afresh in this tick, rather than going on running.
func (c *Context[A]) Starting() bool { return !c.run.running(c.run.current) }

// Fail returns [Failure], and has [Agent.Tick] return err with the node's file and line.
func (c *Context[A]) Fail(err error) Status {
	if err != nil {
		c.run.report(c.run.current, err)
	}
	return Failure
}

// Children returns how many children the node has.
func (c *Context[A]) Children() int { return len(c.run.current.children) }

// TickChild ticks the child at index i.
func (c *Context[A]) TickChild(i int) Status {
	n := c.run.current
	status := c.run.tick(n.children[i])
	c.run.current = n
	return status
}

// HaltChild halts the child at index i, if it is running.
func (c *Context[A]) HaltChild(i int) {
	n := c.run.current
	c.run.halt(n.children[i])
	c.run.current = n
}

// In reads a port. It reports false if the tree left the port out or its entry is
// not set. It does so too if the value does not convert to T or the node declares no
// such port, and then [Agent.Tick] returns an error.
func In[T, A any](c *Context[A], port string) (value T, ok bool) {
	b := c.run.binding(port)
	if b == nil || b.value(&c.run).Kind == script.Unset {
		return value, false
	}
	value, err := needFrom[T](&c.run, b, port)
	c.Fail(err)
	return value, err == nil
}

// Out writes to a port's entry, as [Set] does. It does nothing if the tree left the port out.
func Out[T, A any](c *Context[A], port string, value T) {
	switch b := c.run.binding(port); {
	case b == nil:
	case b.key != "":
		c.run.board[b.slot] = valueOf(value)
	case b.literal.Kind != script.Unset:
		c.Fail(fmt.Errorf("%s is a literal, which cannot be written", port))
	}
}

func (r *runner) binding(port string) *binding {
	if i := r.current.kind.port(port); i >= 0 {
		return &r.current.ports[i]
	}
	r.report(r.current, fmt.Errorf("its definition declares no port %s", port))
	return nil
}

// Memory returns a T that belongs to this node of this agent. It is made at first use and
// then kept, so reset it when [Context.Starting] if it should last for one run. A node has one T.
func Memory[T, A any](c *Context[A]) *T {
	extras := c.run.extras()
	if extras.memories == nil {
		extras.memories = make([]any, c.run.plan.memories)
	}
	slot := &extras.memories[c.run.current.memory]
	switch saved := (*slot).(type) {
	case nil:
		*slot = new(T)
	case savedMemory:
		*slot = new(T)
		c.Fail(save.Unmarshal(saved, *slot))
	}
	return (*slot).(*T)
}
