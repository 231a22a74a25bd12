package fsm

import (
	"errors"
	"fmt"
	"time"
)

// MaxChain is the most events that actions may fire, and the most timeouts that may
// expire, in one call from outside. Real chains are a few steps; one this long is a loop.
const MaxChain = 1024

var (
	// ErrRunaway means that a call passed [MaxChain]. The machine is left in a
	// valid state, with nothing queued.
	ErrRunaway = fmt.Errorf("fsm: more than %d events or timeouts in one call", MaxChain)

	errNestedUpdate = errors.New("fsm: Update called from inside an action")
)

// Machine is one agent's place in a [Definition]. It is for one goroutine at a time.
type Machine[S, E comparable, A any] struct {
	// Self is the agent that the machine was started for.
	Self A

	def            *Definition[S, E, A]
	state          *state[S, E, A]
	elapsed, delta time.Duration
	data           []any
	payload        any
	queue          []fired[E] // every event that actions fired in this call
	handled        int        // how many of them are done
	busy, overflow bool
}

type fired[E any] struct {
	event   E
	payload any
}

// Start returns a machine in the initial state, whose entry actions have run.
// The only error is [ErrRunaway].
func (d *Definition[S, E, A]) Start(self A) (*Machine[S, E, A], error) {
	m := &Machine[S, E, A]{Self: self, def: d, state: &d.states[0], data: make([]any, d.data), busy: true}
	for i := range d.states {
		for _, slot := range d.states[i].data {
			m.data[slot.index] = slot.make()
		}
	}
	defer m.rest()
	m.state.enter.run(m)
	return m, m.drain()
}

// State returns the current state.
func (m *Machine[S, E, A]) State() S { return m.state.name }

// Elapsed returns how long the machine has been in its state.
func (m *Machine[S, E, A]) Elapsed() time.Duration { return m.elapsed }

// Delta returns the time that was passed to the latest [Machine.Update].
func (m *Machine[S, E, A]) Delta() time.Duration { return m.delta }

// Payload returns what [Machine.FireWith] sent with the event being handled, or nil.
func (m *Machine[S, E, A]) Payload() any { return m.payload }

// Can reports whether the event would be handled now. It runs guards, and no action.
func (m *Machine[S, E, A]) Can(event E) bool { return m.find(event) != nil }

// Fire handles an event and reports whether anything answered to it.
// The only error is [ErrRunaway].
//
// Inside an action, Fire queues the event and reports true. Queued events are
// handled in order once the current transition or update is complete.
func (m *Machine[S, E, A]) Fire(event E) (bool, error) { return m.FireWith(event, nil) }

// FireWith is [Machine.Fire] with a value that guards and actions read as [Machine.Payload].
func (m *Machine[S, E, A]) FireWith(event E, payload any) (bool, error) {
	if m.busy {
		if len(m.queue) == MaxChain {
			m.overflow = true
			return false, ErrRunaway
		}
		m.queue = append(m.queue, fired[E]{event, payload})
		return true, nil
	}
	m.busy = true
	defer m.rest()
	handled := m.handle(event, payload)
	return handled, m.drain()
}

// Update lets dt pass. It runs the state's update actions, handles the events that
// they fired, then takes the timeouts that are due. Time past a timeout counts towards
// the next state, so a cycle of timeouts keeps its period at any tick rate.
func (m *Machine[S, E, A]) Update(dt time.Duration) error {
	if m.busy {
		return errNestedUpdate
	}
	if dt < 0 {
		return fmt.Errorf("fsm: time cannot run backwards: dt is %v", dt)
	}
	m.busy = true
	defer m.rest()
	m.delta = dt
	m.elapsed += dt
	m.state.update.run(m)
	for expired := 0; ; expired++ {
		if err := m.drain(); err != nil {
			return err
		}
		t, after := m.due()
		if t == nil {
			return nil
		}
		if expired == MaxChain {
			return m.runaway()
		}
		over := m.elapsed - after
		if over > dt {
			over = 0 // a guard held it back, so it expires only now
		}
		m.take(t, over)
	}
}

// due returns the earliest timeout that has expired and that its guards allow.
func (m *Machine[S, E, A]) due() (first *Transition[S, E, A], at time.Duration) {
	for i := range m.state.timeouts {
		t := &m.state.timeouts[i]
		after := t.after
		if t.afterFunc != nil {
			after = max(t.afterFunc(m), 0)
		}
		if after <= m.elapsed && (first == nil || after < at) && t.allows(m) {
			first, at = t, after
		}
	}
	return first, at
}

func (m *Machine[S, E, A]) find(event E) *Transition[S, E, A] {
	for i := range m.state.events {
		if t := &m.state.events[i]; t.event == event && t.allows(m) {
			return t
		}
	}
	return nil
}

func (m *Machine[S, E, A]) handle(event E, payload any) bool {
	m.payload = payload
	t := m.find(event)
	if t != nil {
		m.take(t, 0)
	}
	m.payload = nil
	return t != nil
}

func (m *Machine[S, E, A]) take(t *Transition[S, E, A], elapsed time.Duration) {
	if t.to == stay {
		t.actions.run(m)
		return
	}
	from := m.state
	from.exit.run(m)
	m.state, m.elapsed = &m.def.states[t.to], elapsed
	for _, slot := range m.state.data {
		slot.zero(m.data[slot.index])
	}
	t.actions.run(m)
	for _, observe := range m.def.onChange {
		observe(m, from.name, m.state.name)
	}
	m.state.enter.run(m)
}

// drain handles the queued events, and those that they queue in turn.
func (m *Machine[S, E, A]) drain() error {
	for ; m.handled < len(m.queue); m.handled++ {
		next := m.queue[m.handled]
		m.handle(next.event, next.payload)
	}
	if m.overflow {
		return m.runaway()
	}
	return nil
}

func (m *Machine[S, E, A]) runaway() error {
	return fmt.Errorf("%w; stopped in state %v", ErrRunaway, m.state.name)
}

// rest ends a call from outside. It is deferred, so that a machine outlives an action's panic.
func (m *Machine[S, E, A]) rest() {
	clear(m.queue)
	m.queue, m.handled, m.payload = m.queue[:0], 0, nil
	m.busy, m.overflow = false, false
}
