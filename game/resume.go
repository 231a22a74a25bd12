package game

import (
	"fmt"
	"reflect"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Resumable is a game of state sync whose matches outlive their node. Without these two methods, a match is
// void when its node dies. gametest.CheckResume finds what they forget.
//
// The node saves the [World] itself: every entity with all its fields, owners, sight, the clock and [World.Rand].
// S is whatever else the game keeps, and struct{} if there is nothing. It and the entities are made of
// plain data, as package kit/save describes, and of pointers to entities. Any other field stops the
// program at its start, unless it is tagged `save:"-"`.
type Resumable[S any] interface {
	// Snapshot is called between ticks, about twice a second, and must change nothing. Its
	// value is written at once, so it may share memory with the game.
	Snapshot() (S, error)
	// Restore is called on a new game of the same match, after its constructor. The World is as it was by then.
	// The constructor's pointers to entities are still good, unless those had been removed.
	Restore(snapshot S) error
}

// snapshotType returns the S for which a game is Resumable, or nil if it has neither method.
func snapshotType(game reflect.Type) (reflect.Type, error) {
	snapshot, hasSnapshot := game.MethodByName("Snapshot")
	restore, hasRestore := game.MethodByName("Restore")
	if !hasSnapshot && !hasRestore {
		if _, onPointer := reflect.PointerTo(game).MethodByName("Restore"); onPointer {
			return nil, fmt.Errorf("its Restore is a method of *%v, so the function that starts it must return that", game)
		}
		return nil, nil
	}
	if hasSnapshot && hasRestore && snapshot.Type.NumOut() == 2 {
		s, fault := snapshot.Type.Out(0), reflect.TypeFor[error]()
		var receiver []reflect.Type
		if game.Kind() != reflect.Interface {
			receiver = []reflect.Type{game}
		}
		if snapshot.Type == reflect.FuncOf(receiver, []reflect.Type{s, fault}, false) &&
			restore.Type == reflect.FuncOf(append(receiver, s), []reflect.Type{fault}, false) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("%v needs both Snapshot() (S, error) and Restore(S) error, for one type S", game)
}

func (h *hosted[G, I]) Snapshot() (pointer any, err error) {
	defer blame("Snapshot", &err)
	results := reflect.ValueOf(h.game).MethodByName("Snapshot").Call(nil)
	snapshot := reflect.New(results[0].Type())
	snapshot.Elem().Set(results[0])
	err, _ = results[1].Interface().(error)
	return snapshot.Interface(), err
}

func (h *hosted[G, I]) Restore(pointer any, seats []wire.Seat) (err error) {
	defer blame("Restore", &err)
	for i, seat := range seats {
		h.tick.Seats[i] = Seat(seat)
	}
	results := reflect.ValueOf(h.game).MethodByName("Restore").Call([]reflect.Value{reflect.ValueOf(pointer).Elem()})
	err, _ = results[0].Interface().(error)
	return err
}

// blame names the game's method in its error, and makes one of its panic: a fault in saving must not end a match.
func blame(method string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the game's %s panicked: %v", method, cause)
	} else if *err != nil {
		*err = fmt.Errorf("the game's %s failed: %w", method, *err)
	}
}
