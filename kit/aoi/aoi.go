// Package aoi keeps track of who sees whom on a plane: area of interest.
//
// An entity sees every other whose distance is at most its own radius, so
// sight need not be mutual. [NewGrid] and [NewList] give the two
// implementations of [Space]. Both are exact and store no pairs, so their
// memory follows the number of entities, however they crowd.
//
// A space belongs to one goroutine, such as a room's. It takes no lock.
package aoi

import (
	"errors"
	"fmt"
	"math"
)

// Space holds entities and reports each change of sight. A call that returns
// an error has changed nothing.
//
// A call first takes effect and then delivers its events, losses of sight
// before gains, in an order that depends only on the calls so far. The
// listener may call any method: the call takes effect at once, and its events
// follow those already waiting. For each watcher and target, gains and losses
// alternate, and a gain never names an entity that has left by then.
type Space[ID comparable] interface {
	// Enter adds an entity. A radius of 0 sees only its own spot, and +Inf sees everything.
	Enter(id ID, x, y, radius float64) error
	// Leave removes an entity, which loses sight of all and is lost by all.
	Leave(id ID) error
	// Move puts an entity somewhere else, at any distance.
	Move(id ID, x, y float64) error
	// MoveAll makes the moves at one instant, and reports only the difference
	// between before and after. Of two moves of one entity, the later counts.
	MoveAll(moves []Move[ID]) error
	// SetRadius changes how far an entity sees.
	SetRadius(id ID, radius float64) error

	// AppendVisible appends the entities that id sees; none if it is unknown.
	AppendVisible(dst []ID, id ID) []ID
	// AppendWatchers appends the entities that see id; none if it is unknown.
	AppendWatchers(dst []ID, id ID) []ID
	// Sees reports whether both are present and watcher sees target. Nobody sees itself.
	Sees(watcher, target ID) bool
	// Locate returns an entity's position and radius, if it is present.
	Locate(id ID) (x, y, radius float64, ok bool)
	// Len returns the number of entities.
	Len() int

	// sealed lets the interface gain methods.
	sealed()
}

// Move is one entity's new position.
type Move[ID comparable] struct {
	ID   ID
	X, Y float64
}

// Event says that Target entered Watcher's view or, if not Entered, left it.
type Event[ID comparable] struct {
	Watcher, Target ID
	Entered         bool
}

// The errors of a [Space].
var (
	ErrUnknown = errors.New("aoi: no such entity")
	ErrExists  = errors.New("aoi: entity has entered already")
	ErrInvalid = errors.New("aoi: invalid number")
	ErrTooDeep = errors.New("aoi: chain of events is too deep")
)

// NewGrid returns a space on a sparse grid, in which only occupied cells exist.
// cellSize affects speed alone; the usual radius is best. listener may be nil.
func NewGrid[ID comparable](cellSize float64, listener func(Event[ID])) (Space[ID], error) {
	if math.IsNaN(cellSize) || cellSize < 1/maxCoordinate || cellSize > maxCoordinate {
		return nil, fmt.Errorf("%w: cell size is %v; it must be from %v to %v", ErrInvalid, cellSize, 1/maxCoordinate, maxCoordinate)
	}
	s := newSpace(listener)
	s.index = &grid{world: &s.world, cellSize: cellSize}
	return s, nil
}

// NewList returns a space on a cross-linked list, kept sorted on both axes.
// It needs no tuning, and suits small spaces. listener may be nil.
func NewList[ID comparable](listener func(Event[ID])) Space[ID] {
	s := newSpace(listener)
	s.index = newList(&s.world)
	return s
}
