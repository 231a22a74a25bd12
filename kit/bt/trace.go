package bt

import (
	"fmt"
	"strings"
	"time"
)

// MaxSteps bounds a [Trace]. A real tick visits dozens of nodes; later steps are left out.
const MaxSteps = 1 << 16

// Step is one node being ticked or halted.
type Step struct {
	ID, Name string
	File     string
	Line     int
	Depth    int    // 0 for the root
	Status   Status // 0 if Halted
	Halted   bool
}

// Trace is the steps of one tick in the order they began, so the first holds the tree's status.
type Trace []Step

// String returns a line for each step, indented by depth.
func (t Trace) String() string {
	var out strings.Builder
	for _, step := range t {
		out.WriteString(strings.Repeat("  ", step.Depth) + step.ID)
		if step.Name != "" {
			fmt.Fprintf(&out, " %q", step.Name)
		}
		if step.Halted {
			out.WriteString(" halted\n")
		} else {
			fmt.Fprintf(&out, " %v\n", step.Status)
		}
	}
	return out.String()
}

// Trace is [Agent.Tick], and records what each node did.
func (a *Agent[A]) Trace(dt time.Duration) (Trace, error) {
	r := &a.context.run
	if r.busy {
		return nil, errNestedTick
	}
	tracer := &r.extras().tracer
	r.tracing = true
	defer func() { r.tracing, tracer.steps, tracer.depth = false, nil, 0 }()
	_, err := r.tickRoot(r.plan.traced(), dt)
	return tracer.steps, err
}

type tracer struct {
	steps Trace
	depth int
}

// enter begins a step and returns its index.
func (t *tracer) enter(n *node) int {
	index, src := len(t.steps), n.source
	if index < MaxSteps {
		t.steps = append(t.steps, Step{ID: src.ID, Name: src.Name, File: src.File, Line: src.Line, Depth: t.depth})
	}
	t.depth++
	return index
}

// leave ends a step with a status, or with 0 for a halt.
func (t *tracer) leave(index int, status Status) {
	if index < MaxSteps {
		t.steps[index].Status, t.steps[index].Halted = status, status == 0
	}
	t.depth--
}

// traced returns a copy of n whose ticks are recorded, so that other ticks pay nothing for tracing.
func traced(n *node) *node {
	twin := *n
	twin.children = make([]*node, len(n.children))
	for i, child := range n.children {
		twin.children[i] = traced(child)
	}
	twin.tick = func(r *runner, twin *node) Status {
		index := r.rare.tracer.enter(twin)
		status := n.tick(r, twin)
		r.rare.tracer.leave(index, status)
		return status
	}
	return &twin
}
