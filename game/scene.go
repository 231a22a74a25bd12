package game

import (
	"reflect"
	"time"

	"github.com/skirmish/skirmish/internal/state/scene"
)

// What may become of a command, besides the game's own answer.
var (
	// ErrTooFast means that the game never saw it: a player may send 30 commands a second, and have 64 waiting.
	ErrTooFast = scene.ErrTooFast
	// ErrUnanswered means that the connection dropped first. The state shows whether it was carried out.
	ErrUnanswered = scene.ErrUnanswered
	// ErrOffline means that it was not sent, since the client is not connected or only watches, or the match is paused.
	ErrOffline = scene.ErrOffline
)

// Scene is what one client sees of a game of state sync: a player, a bot or a spectator. Read its
// entities with [All] and [Get], and do not change them. Fields that the seat may not see are zero.
//
// They are shown two ticks and the network's jitter in the past, so that they move smoothly.
// Use a scene from one goroutine, on which its callbacks run too.
type Scene struct {
	Match
	// Seat is this client's index in Seats, or -1 for a spectator.
	Seat  int
	scene *scene.Scene
}

func newScene(s *scene.Scene) *Scene {
	shown := &Scene{Match: newMatch(s.Start), Seat: s.Seat, scene: s}
	s.OnJoin(func(seat int) { shown.Seats[seat] = Seat(s.Start.Seats[seat]) })
	return shown
}

func (s *Scene) each(of reflect.Type, yield func(uint32, any) bool) { s.scene.Each(of, yield) }
func (s *Scene) get(id ID) any                                      { return s.scene.Get(uint32(id)) }

// Avatar returns the seat's own entity, or 0. Just after it spawns or changes, [Get] may not have it yet.
func (s *Scene) Avatar() ID { return ID(s.scene.Avatar()) }

// Owner returns an entity's seat, or [Nobody].
func (s *Scene) Owner(id ID) int { return s.scene.Owner(uint32(id)) }

// Time is the [World.Time] that the scene shows.
func (s *Scene) Time() time.Duration { return s.duration(s.scene.Moment()) }

// Now is what the node's clock reads at present, for timers such as cooldowns.
func (s *Scene) Now() time.Duration { return s.duration(s.scene.Present()) }

// Steer sets the controls, a value of the game's input type. They are sent each tick until they
// are set again, so a tap that is shorter than a tick should be a command.
func (s *Scene) Steer(input any) error { return s.scene.Steer(input) }

// Command sends a command. Unless that fails, answer is called once: with nil if the game accepted
// it, with the text of the game's error, or with [ErrTooFast] or [ErrUnanswered]. It may be nil.
func (s *Scene) Command(command any, answer func(error)) error {
	return s.scene.Command(command, answer)
}

// Predict shows the avatar, while it is a T that the seat owns, as it will be once the node has the
// inputs that are on their way. step does for one input what the game's Tick does. Where the node
// disagrees, its state wins and the position glides there.
func Predict[T, I any](s *Scene, step func(avatar *T, input I)) {
	s.scene.Predict(reflect.TypeFor[T](), reflect.TypeFor[I](), func(entity, input any) { step(entity.(*T), *input.(*I)) })
}

// OnSpawn calls f when a T is spawned or comes into sight, and now for those in sight.
// The pointer stays that entity's until it is removed.
func OnSpawn[T any](s *Scene, f func(id ID, entity *T)) {
	s.scene.On(reflect.TypeFor[T](), scene.Callbacks{Spawn: func(id uint32, e any) { f(ID(id), e.(*T)) }})
}

// OnChange calls f when the scene reaches a new state of a T. It may pass over short-lived ones.
func OnChange[T any](s *Scene, f func(id ID, before, after *T)) {
	s.scene.On(reflect.TypeFor[T](), scene.Callbacks{Change: func(id uint32, a, b any) { f(ID(id), a.(*T), b.(*T)) }})
}

// OnRemove calls f, with its last state, when a T is removed or goes out of sight.
func OnRemove[T any](s *Scene, f func(id ID, entity *T)) {
	s.scene.On(reflect.TypeFor[T](), scene.Callbacks{Remove: func(id uint32, e any) { f(ID(id), e.(*T)) }})
}

// OnEvent calls f with each event of type E, when the scene reaches its tick.
func OnEvent[E any](s *Scene, f func(event E)) {
	s.scene.OnEvent(reflect.TypeFor[E](), func(e any) { f(*e.(*E)) })
}
