package gamedef

import (
	"reflect"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/world"
)

// Resumes reports whether a node can save the game's matches and restore them.
// Lockstep needs nothing of the game, since its frames are all its state.
func (s Spec) Resumes() bool { return s.Kind != StateSync || s.State.Snapshot != nil }

// Save appends a game that resumes, with its world.
func (s *State) Save(b []byte, w *world.World, game Hosted) ([]byte, error) {
	snapshot, err := game.Snapshot()
	if err != nil {
		return nil, err
	}
	return w.Save(b, s.format, snapshot)
}

// Restore reads what Save wrote into a game that has just been made. seats is who has each now.
func (s *State) Restore(b []byte, w *world.World, game Hosted, seats []wire.Seat) error {
	snapshot := reflect.New(s.Snapshot).Interface()
	return w.Restore(b, s.format, snapshot, func() error { return game.Restore(snapshot, seats) })
}
