package fsm

// Data is a value of type T that belongs to one state. Each machine has its own,
// which is zeroed whenever the state is entered.
type Data[T any, S, E comparable, A any] struct {
	state, slot int
}

// dataSlot makes and zeroes a Data's value without naming its type.
type dataSlot struct {
	index int
	make  func() any
	zero  func(any)
}

// NewData gives a state a value of type T. Call it before [Builder.Build].
func NewData[T any, S, E comparable, A any](s *State[S, E, A]) Data[T, S, E, A] {
	slot := s.builder.data
	s.builder.data++
	s.data = append(s.data, dataSlot{
		index: slot,
		make:  func() any { return new(T) },
		zero:  func(p any) { *p.(*T) = *new(T) },
	})
	return Data[T, S, E, A]{state: s.index, slot: slot}
}

// Of returns the machine's value, or nil while the machine is in another state.
func (d Data[T, S, E, A]) Of(m *Machine[S, E, A]) *T {
	if m.state != &m.def.states[d.state] {
		return nil
	}
	return m.data[d.slot].(*T)
}
