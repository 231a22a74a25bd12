package gamedef

import (
	"fmt"
	"reflect"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/world"
)

// MaxSaved is the most bytes of a saved world and snapshot. With the match's own, they must fit one wire.Carry.
const MaxSaved = wire.MaxSnapshot

// Resumes reports whether a node can save the game's matches and restore them.
// Lockstep needs nothing of the game, since its frames are all its state.
func (s Spec) Resumes() bool { return s.Kind != StateSync || s.State.Snapshot != nil }

// Save appends a game that resumes, with its world.
func (s *State) Save(b []byte, w *world.World, game Hosted) ([]byte, error) {
	snapshot, err := game.Snapshot()
	if err != nil {
		return nil, err
	}
	start := len(b)
	if b, err = w.Save(b, s.format, snapshot); err == nil && len(b)-start > MaxSaved {
		err = fmt.Errorf("the entities and the snapshot take %d bytes; the limit is %d", len(b)-start, MaxSaved)
	}
	return b, err
}

// Restore reads what Save wrote into a game that has just been made. seats is who has each now.
func (s *State) Restore(b []byte, w *world.World, game Hosted, seats []wire.Seat) error {
	snapshot := reflect.New(s.Snapshot).Interface()
	return w.Restore(b, s.format, snapshot, func() error { return game.Restore(snapshot, seats) })
}
