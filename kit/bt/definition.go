package bt

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
)

// kind is what a node's ID stands for, be it built in or the game's own.
type kind struct {
	id, doc  string
	category document.Category
	ports    []Port
	tick     tickFunc
	settles  bool // tick keeps the running flag itself, which saves the commonest kinds a call
	halt     func(*runner, *node)

	// Of built-in kinds only.
	children  [2]int // the fewest and most, where the category does not say it all
	words     int    // of state in each agent
	marks     bool   // it has a further bit for each child
	remembers bool   // its state outlives a halt
	validate  func(*node) error

	self reflect.Type // the A of a Definition
}

func (k *kind) port(name string) int {
	for i := range k.ports {
		if k.ports[i].name == name {
			return i
		}
	}
	return -1
}

// Definition is one of the game's own kinds of node. It keeps nothing about any
// agent: that belongs in A, on the blackboard or in [Memory].
type Definition[A any] struct{ kind *kind }

// Action defines a leaf that does something, over as many ticks as it gives [Running].
func Action[A any](id string, tick func(*Context[A]) Status, ports ...Port) Definition[A] {
	return define(document.Action, id, tick, ports)
}

// Condition defines a leaf that answers a question at once.
func Condition[A any](id string, holds func(*Context[A]) bool, ports ...Port) Definition[A] {
	d := define[A](document.Condition, id, nil, ports)
	if holds != nil {
		d.kind.tick = func(r *runner, n *node) Status { return statusOf(holds(lend[A](r, n))) }
	}
	return d
}

// Decorator defines a node with one child, which it runs with [Context.TickChild].
// If it gives any status but [Running], a running child is halted for it.
func Decorator[A any](id string, tick func(*Context[A]) Status, ports ...Port) Definition[A] {
	return define(document.Decorator, id, tick, ports)
}

// Control is [Decorator] for a node with one or more children.
func Control[A any](id string, tick func(*Context[A]) Status, ports ...Port) Definition[A] {
	return define(document.Control, id, tick, ports)
}

func define[A any](category document.Category, id string, tick func(*Context[A]) Status, ports []Port) Definition[A] {
	k := &kind{id: id, category: category, ports: slices.Clone(ports), self: reflect.TypeFor[A](), settles: true}
	if tick != nil {
		k.tick = func(r *runner, n *node) Status {
			status := tick(lend[A](r, n))
			if !status.valid() {
				status = r.fail(n, fmt.Errorf("returned %v", status))
			}
			if status != Running && len(n.children) > 0 {
				r.haltChildren(n, nil)
			}
			return r.settle(n, status)
		}
	}
	return Definition[A]{k}
}

// lend returns the agent's context, standing for n.
func lend[A any](r *runner, n *node) *Context[A] {
	r.current = n
	return r.context.(*Context[A])
}

// OnHalt returns the definition with a function that is called, exactly once,
// when the node is running and will not be ticked again. Its children are halted first.
func (d Definition[A]) OnHalt(halt func(*Context[A])) Definition[A] {
	k := *d.kind
	if halt != nil {
		k.halt = func(r *runner, n *node) { halt(lend[A](r, n)) }
	}
	return Definition[A]{&k}
}

// Describe returns the definition with a description for editors to show.
func (d Definition[A]) Describe(doc string) Definition[A] {
	k := *d.kind
	k.doc = doc
	return Definition[A]{&k}
}

// Node returns a use of the definition, for a tree that is built in Go.
func (d Definition[A]) Node(children ...Node) Node {
	n := Standard(d.kind.id, children...)
	n.source.Kind = d.kind
	return n
}

var portName = regexp.MustCompile(`^\pL[\pL\pN_.-]*$`)

// check finds the mistakes in a definition.
func (k *kind) check() error {
	if strings.TrimSpace(k.id) == "" || k.tick == nil {
		return fmt.Errorf("node %q needs an ID and a function", k.id)
	}
	for i, p := range k.ports {
		if !portName.MatchString(p.name) || p.name == "name" || p.name == "ID" {
			return fmt.Errorf("node %q: port %q must start with a letter, hold no spaces, and not be name or ID", k.id, p.name)
		}
		if k.port(p.name) != i {
			return fmt.Errorf("node %q has the port %s twice", k.id, p.name)
		}
	}
	return nil
}
