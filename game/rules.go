package game

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/fixed"
)

// newRules hides a game's types from the code that runs it.
func newRules[S Simulation[I], I any](start func(Match) S) (rules gamedef.Rules, err error) {
	t := reflect.TypeFor[S]()
	switch {
	case start == nil:
		return rules, errors.New("the function that starts its simulation is nil")
	case t.Kind() == reflect.Interface:
		return rules, fmt.Errorf("its simulation is started as the interface %v; return the concrete type", t)
	}
	inputs, err := newCodec[I]()
	if err != nil {
		return rules, err
	}
	rules = gamedef.Rules{State: *new(S), Input: *new(I), InputSize: inputs.size}
	rules.New = func(s wire.Start) gamedef.Simulation {
		return &running[S, I]{state: start(newMatch(s)), inputs: &inputs, seats: len(s.Seats)}
	}
	rules.Encode = func(input any) ([]byte, error) {
		if typed, ok := input.(I); ok {
			return inputs.encode(typed)
		}
		return nil, fmt.Errorf("the input has type %T, not %T", input, *new(I))
	}
	_, rules.Snapshots = rules.State.(Snapshotter)
	_, rules.Clones = rules.State.(Cloner[S])
	_, rules.Bot = rules.State.(Bot[I])
	_, rules.Reports = rules.State.(Reporter)

	// A method that just misses its interface would be passed over in silence.
	_, snapshot := t.MethodByName("Snapshot")
	_, clone := t.MethodByName("Clone")
	_, bot := t.MethodByName("Bot")
	_, report := t.MethodByName("Report")
	switch {
	case snapshot && !rules.Snapshots:
		err = fmt.Errorf("%v needs both Snapshot() ([]byte, error) and Restore([]byte) error", t)
	case clone && !rules.Clones:
		err = fmt.Errorf("the Clone method of %v must be Clone() %[1]v", t)
	case bot && !rules.Bot:
		err = fmt.Errorf("the Bot method of %v must be Bot(seat int, rng *fixed.Rand) (%T, bool)", t, rules.Input)
	case report && !rules.Reports:
		err = fmt.Errorf("the Report method of %v must be Report(seat int) any", t)
	}
	return rules, err
}

func newMatch(start wire.Start) Match {
	m := Match{Seed: start.Seed, FrameRate: start.FrameRate, LogicVersion: start.LogicVersion, Teams: start.Teams(), Settings: start.Settings}
	for _, s := range start.Seats {
		m.Seats = append(m.Seats, Seat(s))
	}
	return m
}

// running is a gamedef.Simulation.
type running[S Simulation[I], I any] struct {
	state  S
	inputs *codec[I]
	seats  int
	events []Event[I] // reused
}

func (r *running[S, I]) Step(frame wire.Frame) {
	r.events = r.events[:0]
	for _, e := range frame.Events {
		if e.Kind < wire.EventInput || e.Kind > wire.EventBotInput || e.Seat >= r.seats {
			continue
		}
		last := len(r.events)
		r.events = append(r.events, Event[I]{Kind: EventKind(e.Kind), Seat: e.Seat})
		if (e.Kind == wire.EventInput || e.Kind == wire.EventBotInput) && !r.inputs.decode(e.Data, &r.events[last].Input) {
			r.events = r.events[:last]
		}
	}
	r.state.Step(Frame[I]{Number: int(frame.Number), Events: r.events})
}

func (r *running[S, I]) Checksum() uint32 { return r.state.Checksum() }
func (r *running[S, I]) Ranks() []int     { return r.state.Ranks() }
func (r *running[S, I]) State() any       { return r.state }

func (r *running[S, I]) Snapshot() ([]byte, error) { return any(r.state).(Snapshotter).Snapshot() }
func (r *running[S, I]) Restore(b []byte) error    { return any(r.state).(Snapshotter).Restore(b) }
func (r *running[S, I]) Report(seat int) any       { return any(r.state).(Reporter).Report(seat) }

func (r *running[S, I]) Clone() gamedef.Simulation {
	return &running[S, I]{state: any(r.state).(Cloner[S]).Clone(), inputs: r.inputs, seats: r.seats}
}

func (r *running[S, I]) Bot(seat int, rng *fixed.Rand) ([]byte, bool) {
	input, ok := any(r.state).(Bot[I]).Bot(seat, rng)
	if !ok {
		return nil, false
	}
	data, err := r.inputs.encode(input)
	return data, err == nil && len(data) <= wire.MaxInput
}
