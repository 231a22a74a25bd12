// Package fsm runs finite state machines with typed states and events.
//
// A [Builder] describes the machine and checks it. The resulting [Definition]
// never changes, so any number of agents on any goroutines share it, and each
// holds only a small [Machine]. The package reads no clock: time passes when
// the caller says so.
//
// Throughout, S is the type of the states, E of the events and A of the agent.
package fsm

import "time"

// Builder collects states and transitions. Mistakes are reported by [Builder.Build].
// With the zero value, the machine begins in the first state that is named.
type Builder[S, E comparable, A any] struct {
	states   []*State[S, E, A] // the initial state is first
	byName   map[S]*State[S, E, A]
	fromAny  []*Transition[S, E, A]
	onChange []func(m *Machine[S, E, A], from, to S)
	data     int // how many Data were declared
}

// New starts the description of a machine that begins in the given state.
func New[S, E comparable, A any](initial S) *Builder[S, E, A] {
	b := new(Builder[S, E, A])
	b.State(initial)
	return b
}

// State returns the description of a state. Naming a state, here or as a target, declares it.
func (b *Builder[S, E, A]) State(name S) *State[S, E, A] {
	if b.byName == nil {
		b.byName = map[S]*State[S, E, A]{}
	}
	if b.byName[name] == nil {
		b.byName[name] = &State[S, E, A]{builder: b, name: name, index: len(b.states)}
		b.states = append(b.states, b.byName[name])
	}
	return b.byName[name]
}

// FromAny adds a transition from every state but its target and those in except.
// A state's own transitions for the event are tried first.
func (b *Builder[S, E, A]) FromAny(event E, to S, except ...S) *Transition[S, E, A] {
	t := &Transition[S, E, A]{event: event, to: b.State(to).index}
	for _, name := range except {
		t.except = append(t.except, b.State(name).index)
	}
	b.fromAny = append(b.fromAny, t)
	return t
}

// OnChange adds a function that sees every transition, just before the entry actions.
func (b *Builder[S, E, A]) OnChange(observe func(m *Machine[S, E, A], from, to S)) {
	if observe != nil {
		b.onChange = append(b.onChange, observe)
	}
}

// State describes one state. Actions of one kind run in the order they were added.
type State[S, E comparable, A any] struct {
	builder             *Builder[S, E, A]
	name                S
	index               int
	enter, update, exit actions[S, E, A]
	events, timeouts    []*Transition[S, E, A]
	data                []dataSlot
}

// OnEnter adds an action that runs when the state is entered.
func (s *State[S, E, A]) OnEnter(action func(*Machine[S, E, A])) *State[S, E, A] {
	s.enter.add(action)
	return s
}

// OnUpdate adds an action that runs in each [Machine.Update] that begins in the state.
func (s *State[S, E, A]) OnUpdate(action func(*Machine[S, E, A])) *State[S, E, A] {
	s.update.add(action)
	return s
}

// OnExit adds an action that runs when the state is left.
func (s *State[S, E, A]) OnExit(action func(*Machine[S, E, A])) *State[S, E, A] {
	s.exit.add(action)
	return s
}

// On adds a transition. One to the state itself leaves it and enters it again.
// Of several for one event, the first whose guards pass is taken.
func (s *State[S, E, A]) On(event E, to S) *Transition[S, E, A] {
	t := &Transition[S, E, A]{event: event, to: s.builder.State(to).index}
	s.events = append(s.events, t)
	return t
}

// Handle answers an event without a transition: no exit or entry action runs, and
// the state keeps its data and its timeouts. With a nil action it swallows the event.
func (s *State[S, E, A]) Handle(event E, action func(*Machine[S, E, A])) *Transition[S, E, A] {
	t := &Transition[S, E, A]{event: event, to: stay}
	s.events = append(s.events, t)
	return t.Do(action)
}

// After adds a transition that is taken once the state has lasted for d.
// If a guard refuses it, it is tried again in each update.
func (s *State[S, E, A]) After(d time.Duration, to S) *Transition[S, E, A] {
	t := &Transition[S, E, A]{timeout: true, after: d, to: s.builder.State(to).index}
	s.timeouts = append(s.timeouts, t)
	return t
}

// AfterFunc is [State.After] with a duration that is asked for in each update,
// such as the length of a stun kept in the state's [Data].
func (s *State[S, E, A]) AfterFunc(d func(*Machine[S, E, A]) time.Duration, to S) *Transition[S, E, A] {
	t := s.After(0, to)
	t.afterFunc = d
	return t
}

// stay is the target of an event that is handled without a transition.
const stay = -1

// Transition describes what an event or a timeout does.
type Transition[S, E comparable, A any] struct {
	event     E
	timeout   bool
	after     time.Duration
	afterFunc func(*Machine[S, E, A]) time.Duration
	to        int
	except    []int
	guards    []func(*Machine[S, E, A]) bool
	condition string // the guards' names
	actions   actions[S, E, A]
}

// If adds a guard, which should change nothing. The name labels it in errors and diagrams.
func (t *Transition[S, E, A]) If(name string, guard func(*Machine[S, E, A]) bool) *Transition[S, E, A] {
	if len(t.guards) > 0 {
		t.condition += " and "
	}
	t.condition += name
	t.guards = append(t.guards, guard)
	return t
}

// Do adds an action that runs between the exit and the entry actions.
// The machine is then already in the new state, so the action can fill its [Data].
func (t *Transition[S, E, A]) Do(action func(*Machine[S, E, A])) *Transition[S, E, A] {
	t.actions.add(action)
	return t
}

func (t *Transition[S, E, A]) allows(m *Machine[S, E, A]) bool {
	for _, guard := range t.guards {
		if !guard(m) {
			return false
		}
	}
	return true
}

type actions[S, E comparable, A any] []func(*Machine[S, E, A])

func (list *actions[S, E, A]) add(action func(*Machine[S, E, A])) {
	if action != nil {
		*list = append(*list, action)
	}
}

func (list actions[S, E, A]) run(m *Machine[S, E, A]) {
	for _, action := range list {
		action(m)
	}
}
