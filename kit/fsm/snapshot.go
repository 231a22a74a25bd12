package fsm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/kit/save"
)

var errBusy = errors.New("fsm: Snapshot or Restore called from inside an action")

// savedMachine names its state as that prints, so that a change of the definition's order is noticed.
type savedMachine struct {
	State          int
	Name           string
	Elapsed, Delta time.Duration
	Data           [][]byte
}

// Snapshot returns the machine's state, its time in it and that state's [Data], which
// must be of types that package save takes.
func (m *Machine[S, E, A]) Snapshot() ([]byte, error) {
	if m.busy {
		return nil, errBusy
	}
	s := savedMachine{Name: m.state.label(), Elapsed: m.elapsed, Delta: m.delta}
	for &m.def.states[s.State] != m.state {
		s.State++
	}
	for _, slot := range m.state.data {
		data, err := save.Marshal(m.data[slot.index])
		if err != nil {
			return nil, fmt.Errorf("fsm: the data of state %v: %w", m.state.name, err)
		}
		s.Data = append(s.Data, data)
	}
	return save.Marshal(&s)
}

// Restore puts the machine where one of the same definition was. It runs no action,
// and after an error the machine is as it was.
func (m *Machine[S, E, A]) Restore(snapshot []byte) error {
	if m.busy {
		return errBusy
	}
	var s savedMachine
	if err := save.Unmarshal(snapshot, &s); err != nil {
		return fmt.Errorf("fsm: %w", err)
	}
	states := m.def.states
	if s.State < 0 || s.State >= len(states) || states[s.State].label() != s.Name || len(states[s.State].data) != len(s.Data) {
		return fmt.Errorf("fsm: the snapshot, of state %.40q, is of another definition", s.Name)
	}
	state, data := &states[s.State], slices.Clone(m.data)
	for i, slot := range state.data {
		data[slot.index] = slot.make()
		if err := save.Unmarshal(s.Data[i], data[slot.index]); err != nil {
			return fmt.Errorf("fsm: the data of state %v: %w", state.name, err)
		}
	}
	m.state, m.elapsed, m.delta, m.data = state, s.Elapsed, s.Delta, data
	return nil
}

// label is the state's name, unless that is an address, which differs between processes.
func (s *state[S, E, A]) label() string {
	if name := fmt.Sprint(s.name); !strings.Contains(name, "0x") {
		return name
	}
	return ""
}
