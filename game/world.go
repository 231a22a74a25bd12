package game

import (
	"iter"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/skirmish/skirmish/internal/state/world"
)

// ID names an entity for the whole match. Ids rise from 1, and 0 is none.
type ID uint32

// Nobody is the owner of an entity that belongs to no seat.
const Nobody = -1

// Entities is a [World], a [Tick] or a [Scene].
type Entities interface {
	each(of reflect.Type, yield func(id uint32, pointer any) bool)
	get(id ID) any
	// Owner returns an entity's seat, or [Nobody].
	Owner(id ID) int
}

// All yields the entities of type T, oldest first. On the node it is safe to spawn and remove meanwhile.
func All[T any](in Entities) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		in.each(reflect.TypeFor[T](), func(id uint32, pointer any) bool { return yield(ID(id), pointer.(*T)) })
	}
}

// Get returns an entity, or nil if it is gone, out of sight or not a T.
func Get[T any](in Entities, id ID) *T {
	entity, _ := in.get(id).(*T)
	return entity
}

// Owned returns the oldest T of a seat, such as its hand of cards, or of [Nobody], such as the table.
// It is nil if there is none in sight.
func Owned[T any](in Entities, owner int) *T {
	for id, entity := range All[T](in) {
		if in.Owner(id) == owner {
			return entity
		}
	}
	return nil
}

// World is a room of state sync, as its game sees it. The game may keep it, and use it whenever the node calls.
// A method does nothing to an entity that is gone, and panics at a seat or a type that the game lacks.
type World struct {
	Match
	// Rand is seeded by the match, and saved with it. Draw from it, and never replace it.
	// It is ChaCha8, so what players see of its numbers tells them nothing of the others.
	Rand *rand.Rand

	world *world.World
}

func (w *World) each(of reflect.Type, yield func(uint32, any) bool) { w.world.Each(of, yield) }
func (w *World) get(id ID) any                                      { return w.world.Get(uint32(id)) }

// Spawn adds an entity, owned by a seat or by [Nobody]. Assign through the pointer to change it.
// A seat always sees what it owns. If it has no avatar and the entity has a position, that becomes it,
// except after [World.Look].
func Spawn[T any](w *World, owner int, entity T) (ID, *T) {
	return ID(w.world.Spawn(&entity, owner)), &entity
}

// Remove takes an entity out of the world.
func (w *World) Remove(id ID) { w.world.Remove(uint32(id)) }

// Owner returns an entity's seat, or [Nobody].
func (w *World) Owner(id ID) int { return w.world.Owner(uint32(id)) }

// SetOwner gives an entity to a seat and its team, or to [Nobody]. It stops being its old owner's
// avatar, unless [World.Follow] made it that, and may become the new one's as in [Spawn].
func (w *World) SetOwner(id ID, seat int) { w.world.SetOwner(uint32(id), seat) }

// SetTeam says which team sees an entity's team fields, as for a tower that no seat owns.
func (w *World) SetTeam(id ID, team int) { w.world.SetTeam(uint32(id), team) }

// Teleport shows an entity's change in this tick as a jump, not as a movement.
func (w *World) Teleport(id ID) { w.world.Teleport(uint32(id)) }

// Avatar returns the entity that a seat sees from, and that its client may predict, or 0.
func (w *World) Avatar(seat int) ID { return ID(w.world.Avatar(seat)) }

// Follow makes an entity a seat's avatar. If that is removed, the seat sees from where it last was.
func (w *World) Follow(seat int, id ID) { w.world.Follow(seat, uint32(id)) }

// Look lets a seat see from a spot, and leaves it without an avatar until [World.Follow].
func (w *World) Look(seat int, x, y float64) { w.world.Look(seat, x, y) }

// SetSight changes one seat's [Sight].
func (w *World) SetSight(seat int, radius float64) { w.world.SetSight(seat, radius) }

// Sees reports whether a seat sees an entity now. Check the target of a command with it.
func (w *World) Sees(seat int, id ID) bool { return w.world.Sees(seat, uint32(id)) }

// Rewind returns the synced fields of an entity as they were on a seat's screen, when it sent the
// command being handled or else its latest input. Test hits against that, and what a player aims
// at is what they hit. It reports false if the entity was not there then, or is gone.
func Rewind[T any](w *World, seat int, id ID) (entity T, ok bool) {
	ok = w.world.Rewind(seat, uint32(id), &entity)
	return entity, ok
}

// Time is the time of the match at the tick in progress.
func (w *World) Time() time.Duration { return w.duration(float64(w.world.Source.Tick() + 1)) }

// End finishes the match after this tick, with a rank for each team, from 1, the best, to the number
// of teams. Equal is a draw. Only the first call counts, and no command is handled after it.
func (w *World) End(ranks ...int) {
	if w.world.Ranks == nil {
		w.world.Ranks = append([]int{}, ranks...)
	}
}
