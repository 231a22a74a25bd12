package game

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/scene"
	"github.com/skirmish/skirmish/internal/state/schema"
	"github.com/skirmish/skirmish/internal/state/world"
)

// Ticker is a game of state sync, whose players steer with controls of type I: struct{} if they
// send only commands. It runs on the node alone, and need not be deterministic. It may also be a [Fog],
// a [Reporter] and [Resumable].
type Ticker[I any] interface {
	// Tick advances the game by one step. What it assigns to entities reaches those who see them.
	Tick(t *Tick[I])
}

// Fog is a game that hides more than distance does.
type Fog interface {
	// Hides is asked each tick about each entity in a seat's sight, except the seat's own.
	// It must change nothing, and not call [World.Sees].
	Hides(seat int, id ID) bool
}

// Tick is one step of a game of state sync. It is valid only during the call.
//
// A player sends one input a tick, so apply each for one tick's time. When the network is uneven,
// a seat has none in one tick and two in the next, but in the long run never more than one a tick.
type Tick[I any] struct {
	*World
	Frame[I]
}

// StateSync defines a game that the node computes, and of which each client is sent what it may see.
// Name its types with [Spawns], [Emits] and [Accepts]. They, and I, are structs of numbers, booleans,
// strings, arrays, slices and such structs, whose exported fields travel as their `sync` tags say:
//
//	step=0.01        round a float to a multiple of this, which saves most of its bits
//	min=0,max=100    clamp a number; the game never sees an input or a command outside them
//	bits=16          with min and max, in place of step: round to that many bits
//	angle            a float in radians, which turns the short way round; 12 bits unless bits says
//	position         on two numbers, x and then y: where the entity is, for [Sight]
//	snap             do not interpolate this float or position
//	len=8            the most elements in a slice, which needs it, or bytes in a string (64)
//	all, team, owner, nobody   who sees the field; all by default
//
// Spectators see every field but those tagged nobody, unless the game has [KeepSecrets].
//
// Without options it is a duel at 20 ticks a second and logic version 1, in which everyone sees every entity.
func StateSync[G Ticker[I], I any](name string, start func(*World) G, options ...Option) Definition {
	spec := gamedef.Spec{Name: name, Kind: gamedef.StateSync, LogicVersions: []int{1}, FrameRate: 20}
	spec.State = gamedef.State{
		Game: reflect.TypeFor[G](), Input: reflect.TypeFor[I](),
		Sight: math.Inf(1), Budget: 64 << 10, Rewind: 500 * time.Millisecond,
		Scene: func(s *scene.Scene) any { return newScene(s) },
		New: func(w *world.World, s wire.Start) gamedef.Hosted {
			h := &hosted[G, I]{tick: Tick[I]{World: &World{Match: newMatch(s), Rand: rand.New(&w.Rand), world: w}}}
			h.game, h.input = start(h.tick.World), w.Schema().Input
			if fog, ok := any(h.game).(Fog); ok {
				w.Fog = func(seat int, id uint32) bool { return fog.Hides(seat, ID(id)) }
			}
			return h
		},
	}
	spec.State.Snapshot, spec.Fault = snapshotType(spec.State.Game)
	spec.Fault = errors.Join(spec.Fault, nearMiss[G, Fog]("Hides(seat int, id game.ID) bool"), nearMiss[G, Reporter]("Report(seat int) any"))
	if start == nil {
		spec.Fault = errors.New("the function that starts it is nil")
	}
	return define(spec, options)
}

// nearMiss finds a method that would be passed over in silence, since it just misses its interface.
func nearMiss[G, Interface any](signature string) error {
	game, want := reflect.TypeFor[G](), reflect.TypeFor[Interface]()
	if _, has := game.MethodByName(want.Method(0).Name); has && !game.Implements(want) {
		return fmt.Errorf("the %s method of %v must be %s", want.Method(0).Name, game, signature)
	}
	return nil
}

// hosted is a gamedef.Hosted.
type hosted[G Ticker[I], I any] struct {
	game  G
	input *schema.Layout
	tick  Tick[I]
}

func (h *hosted[G, I]) Value() any { return h.game }

func (h *hosted[G, I]) Tick(number int, events []gamedef.StateEvent) {
	t := &h.tick
	t.Number, t.Events = number, t.Events[:0]
	for i, e := range events {
		if e.Player != nil {
			t.Seats[e.Seat] = Seat(*e.Player)
		}
		if t.Events = append(t.Events, Event[I]{Kind: EventKind(e.Kind), Seat: e.Seat}); e.Input != nil {
			h.input.Unpack(reflect.ValueOf(&t.Events[i].Input).Elem(), schema.Exactly(e.Input))
		}
	}
	h.game.Tick(t)
}
