package gamedef

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/scene"
	"github.com/skirmish/skirmish/internal/state/schema"
	"github.com/skirmish/skirmish/internal/state/world"
)

// Limits of a game of state sync.
const (
	// MaxRewind is how long the node remembers its entities.
	MaxRewind = time.Second
	// MinBudget is the bytes a second that leave room for an entity beside the headers.
	MinBudget = 1024
)

// State is a game of state sync without its Go types.
type State struct {
	Game, Input                reflect.Type
	Entities, Commands, Events []reflect.Type
	// Snapshot is the type that the game's Snapshot method returns, or nil if it cannot resume.
	Snapshot reflect.Type
	// Schema and format are made from those by Compile.
	Schema *schema.Schema
	format *world.Format

	New func(*world.World, wire.Start) Hosted
	// Handlers has one for each command, which it gets as a pointer.
	Handlers []func(game any, seat int, command any) error
	// Bot is nil, or starts a bot, which returns the controls when it is asked.
	Bot func(*scene.Scene) func() any
	// Scene returns the *game.Scene of a scene.
	Scene func(*scene.Scene) any

	Sight  float64
	Budget int // bytes a second
	Rewind time.Duration
	// KeepsSecrets sends spectators only what every seat is sent.
	KeepsSecrets bool
	// Backfill is whether the default queue replaces leavers.
	Backfill bool
}

// Hosted is one running copy of a game of state sync.
type Hosted interface {
	Tick(number int, events []StateEvent)
	// Value is the game's own.
	Value() any
	// Snapshot and Restore are for a game that resumes, and take its snapshot by a pointer. A panic is an error.
	Snapshot() (any, error)
	Restore(snapshot any, seats []wire.Seat) error
}

// StateEvent is something that a seat did in a tick.
type StateEvent struct {
	Kind  wire.EventKind
	Seat  int
	Input schema.Row
	// Player is who joined.
	Player *wire.Seat
}

// Compile checks the settings and makes the schema.
func (s *State) Compile() (err error) {
	switch {
	case s.Sight < 0 || math.IsNaN(s.Sight):
		return fmt.Errorf("the sight is %v; it must not be negative", s.Sight)
	case s.Budget < MinBudget:
		return fmt.Errorf("the budget is %d bytes a second; it must be at least %d", s.Budget, MinBudget)
	case s.Rewind < 0 || s.Rewind > MaxRewind:
		return fmt.Errorf("the rewind limit is %v; it must be from zero to %v", s.Rewind, MaxRewind)
	}
	if s.Schema, err = schema.New(s.Input, s.Entities, s.Commands, s.Events); err == nil && s.Snapshot != nil {
		s.format, err = world.NewFormat(s.Schema, s.Snapshot)
	}
	return err
}

// NewWorld makes the empty world of a match.
func (s *State) NewWorld(start wire.Start, announce func(message []byte, to func(seat int) bool), warn func(error)) *world.World {
	var teams []int
	for _, seat := range start.Seats {
		teams = append(teams, seat.Team)
	}
	return world.New(world.Config{
		Schema: s.Schema, Seed: start.Seed, Rate: start.FrameRate, Teams: teams, Sight: s.Sight,
		Rewind: s.Rewind.Seconds() * float64(start.FrameRate), Announce: announce, Warn: warn,
	})
}

// Synced says why a game is not one of state sync, or returns nil.
func (s Spec) Synced() error {
	if err := s.Validate(); err != nil || s.Kind == StateSync {
		return err
	}
	return fmt.Errorf("game %q is lockstep, not state sync", s.Name)
}

// Autopilot starts the game's bot in a scene, and returns what to call after each Update.
// The bot is asked once a tick.
func (s *State) Autopilot(in *scene.Scene) func() error {
	bot, asked := s.Bot(in), 0
	return func() error {
		tick := int(in.Moment())
		if tick == asked {
			return nil
		}
		asked = tick
		return in.Steer(bot())
	}
}
