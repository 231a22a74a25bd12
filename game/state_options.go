package game

import (
	"fmt"
	"reflect"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/state/scene"
)

// stateOption makes an option that only [StateSync] takes.
func stateOption(name string, set func(*gamedef.State) error) Option {
	return Option{func(s *gamedef.Spec) {
		if s.Kind != gamedef.StateSync {
			s.Fault = fmt.Errorf("the option %s is for games of state sync", name)
		} else if err := set(&s.State); err != nil {
			s.Fault = fmt.Errorf("%s: %w", name, err)
		}
	}}
}

// Spawns registers T as a type of entity, for [Spawn].
func Spawns[T any]() Option {
	return stateOption("Spawns", func(s *gamedef.State) error {
		s.Entities = append(s.Entities, reflect.TypeFor[T]())
		return nil
	})
}

// Emits registers E as a type of event, for [World.Emit].
func Emits[E any]() Option {
	return stateOption("Emits", func(s *gamedef.State) error {
		s.Events = append(s.Events, reflect.TypeFor[E]())
		return nil
	})
}

// Accepts registers C as a type of command, and what carries it out, such as (*Arena).Cast.
// That runs after the Tick which had the inputs sent before it. It may use the game's [World] as Tick does.
// An error rejects the command, and the player gets its text.
func Accepts[G, C any](handle func(game G, seat int, command C) error) Option {
	return stateOption("Accepts", func(s *gamedef.State) error {
		if handle == nil || reflect.TypeFor[G]() != s.Game {
			return fmt.Errorf("%v needs a function whose first argument is the game, a %v", reflect.TypeFor[C](), s.Game)
		}
		s.Commands = append(s.Commands, reflect.TypeFor[C]())
		s.Handlers = append(s.Handlers, func(game any, seat int, command any) error { return handle(game.(G), seat, *command.(*C)) })
		return nil
	})
}

// PlayedBy gives the game its bot, for load tests, gametest, [BotFill] and [StandIn]. start is called for
// each seat that the bot takes. The function that it returns is asked for the controls once a tick,
// sees only the seat's scene, and may send commands through it.
func PlayedBy[I any](start func(*Scene) func() I) Option {
	return stateOption("PlayedBy", func(s *gamedef.State) error {
		if start == nil || reflect.TypeFor[I]() != s.Input {
			return fmt.Errorf("it needs a bot that returns the game's input, a %v", s.Input)
		}
		s.Bot = func(in *scene.Scene) func() any {
			bot := start(newScene(in))
			return func() any { return bot() }
		}
		return nil
	})
}

// Sight sets how far each seat sees from its avatar, in the units of the entities' positions.
func Sight(radius float64) Option {
	return stateOption("Sight", func(s *gamedef.State) error {
		s.Sight = radius
		return nil
	})
}

// KeepSecrets sends spectators only what every seat is sent: no field tagged owner or team, no entity that
// some seat does not see, and no event that is not for all. Without it they see everything, behind
// the queue's delay, which is too short for a hand of cards. The replay has everything either way.
func KeepSecrets() Option {
	return stateOption("KeepSecrets", func(s *gamedef.State) error {
		s.KeepsSecrets = true
		return nil
	})
}

// Budget sets the bytes of state a second for each client: 64 KiB by default. When more has
// changed, near entities and those that have waited longest go first.
func Budget(bytesPerSecond int) Option {
	return stateOption("Budget", func(s *gamedef.State) error {
		s.Budget = bytesPerSecond
		return nil
	})
}

// RewindLimit sets how far back [Rewind] goes: 500 ms by default, and a second at most.
func RewindLimit(limit time.Duration) Option {
	return stateOption("RewindLimit", func(s *gamedef.State) error {
		s.Rewind = limit
		return nil
	})
}
