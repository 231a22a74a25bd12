package fsm

import (
	"errors"
	"fmt"
	"slices"
)

// Definition is a checked machine. It is safe for concurrent use.
type Definition[S, E comparable, A any] struct {
	states   []state[S, E, A]
	fromAny  []Transition[S, E, A]
	onChange []func(m *Machine[S, E, A], from, to S)
	data     int
}

type state[S, E comparable, A any] struct {
	name                S
	enter, update, exit actions[S, E, A]
	events, timeouts    []Transition[S, E, A]
	own                 int // events[own:] come from FromAny
	data                []dataSlot
}

// Build checks the description and reports all its mistakes: duplicate transitions,
// unreachable states, nil guards and timeouts that are not above zero.
// Later changes to the builder do not affect the result.
func (b *Builder[S, E, A]) Build() (*Definition[S, E, A], error) {
	if len(b.states) == 0 {
		return nil, errors.New("fsm: the machine has no states")
	}
	d := &Definition[S, E, A]{fromAny: snapshot(b.fromAny), onChange: b.onChange, data: b.data}
	var errs []error
	for _, s := range b.states {
		built := state[S, E, A]{
			name: s.name, enter: s.enter, update: s.update, exit: s.exit, data: s.data,
			events: snapshot(s.events), timeouts: snapshot(s.timeouts), own: len(s.events),
		}
		errs = append(errs, check(fmt.Sprintf("state %v", s.name), slices.Concat(built.events, built.timeouts))...)
		for _, t := range d.fromAny {
			taken := slices.ContainsFunc(built.events, func(own Transition[S, E, A]) bool {
				return own.event == t.event && len(own.guards) == 0
			})
			if !taken && t.to != s.index && !slices.Contains(t.except, s.index) {
				built.events = append(built.events, t)
			}
		}
		d.states = append(d.states, built)
	}
	errs = append(errs, check("any state", d.fromAny)...)
	for i, reached := range d.reachable() {
		if !reached {
			errs = append(errs, fmt.Errorf("fsm: state %v is unreachable from %v", d.states[i].name, d.states[0].name))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return d, nil
}

func snapshot[T any](pointers []*T) []T {
	values := make([]T, len(pointers))
	for i, p := range pointers {
		values[i] = *p
	}
	return values
}

// check finds the mistakes among transitions that leave one place.
func check[S, E comparable, A any](from string, transitions []Transition[S, E, A]) (errs []error) {
	for i, t := range transitions {
		complain := func(problem string) {
			errs = append(errs, fmt.Errorf("fsm: %s, %s: %s", from, t.label(), problem))
		}
		if t.timeout && t.afterFunc == nil && t.after <= 0 {
			complain("a timeout must be above zero")
		}
		if slices.ContainsFunc(t.guards, func(guard func(*Machine[S, E, A]) bool) bool { return guard == nil }) {
			complain("the guard is nil")
		}
		// Timeouts are taken by their length, so a shorter one comes first wherever it is written.
		sooner := func(other Transition[S, E, A]) bool { return other.after < t.after && t.duplicates(other) }
		if slices.ContainsFunc(transitions[:i], t.duplicates) || slices.ContainsFunc(transitions[i+1:], sooner) {
			complain("duplicate transition: an earlier one has the same guard or none")
		}
	}
	return errs
}

// duplicates reports whether the earlier transition is taken whenever t could be.
func (t *Transition[S, E, A]) duplicates(earlier Transition[S, E, A]) bool {
	for _, index := range earlier.except {
		if index != t.to && !slices.Contains(t.except, index) {
			return false
		}
	}
	if len(earlier.guards) > 0 && earlier.condition != t.condition || earlier.timeout != t.timeout {
		return false
	}
	if t.timeout {
		return earlier.afterFunc == nil && t.afterFunc == nil && earlier.after <= t.after
	}
	return earlier.event == t.event
}

// label says what sets the transition off.
func (t *Transition[S, E, A]) label() string {
	label := fmt.Sprint(t.event)
	if t.afterFunc != nil {
		label = "timeout"
	} else if t.timeout {
		label = "after " + t.after.String()
	}
	if t.condition != "" {
		label += " if " + t.condition
	}
	return label
}

func (d *Definition[S, E, A]) reachable() []bool {
	reached := make([]bool, len(d.states))
	reached[0] = true
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		s := d.states[queue[0]]
		for _, t := range slices.Concat(s.events, s.timeouts) {
			if t.to != stay && !reached[t.to] {
				reached[t.to] = true
				queue = append(queue, t.to)
			}
		}
	}
	return reached
}
