package gamedef

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/fixed"
)

// Rules is a game's simulation without its Go types.
type Rules struct {
	New func(wire.Start) Simulation
	// Encode turns a value of the game's input type into bytes.
	Encode func(input any) ([]byte, error)
	// State and Input are zero values of the game's two types.
	State, Input any
	// InputSize is the bytes in every input, or -1 if that varies.
	InputSize int
	// These say which of a Simulation's optional methods may be called.
	Snapshots, Clones, Bot, Reports bool
}

// Simulation is one running copy of a game.
type Simulation interface {
	// Step passes over inputs that do not decode and events that are not the game's.
	Step(wire.Frame)
	Checksum() uint32
	Ranks() []int
	// State is the game's own value.
	State() any

	Snapshot() ([]byte, error)
	Restore([]byte) error
	Clone() Simulation
	Bot(seat int, rng *fixed.Rand) (input []byte, ok bool)
	Report(seat int) any
}

// WhyNoBots completes a sentence about a game for which PlaysBots is false.
func (s Spec) WhyNoBots() string {
	if s.Kind == Relay {
		return "is a relay game, whose simulation no node runs, so no node can play a bot"
	}
	if s.Kind == StateSync {
		return "has no bot; give it one with game.PlayedBy"
	}
	return "has no Bot method"
}

// PlaysBots reports whether a node can play the game's empty seats.
func (s Spec) PlaysBots() bool { return s.Kind == Verified && s.Rules.Bot || s.State.Bot != nil }

// Runs says why the game cannot simulate a match, or returns nil.
func (s Spec) Runs(start wire.Start) error {
	switch {
	case start.Game != s.Name:
		return fmt.Errorf("the match is of game %q, not %q", start.Game, s.Name)
	case (start.Mode == wire.StateSync) != (s.Kind == StateSync):
		return fmt.Errorf("of the match and this program's %q, one is state sync and the other lockstep", s.Name)
	case s.Rules.New == nil && s.Kind != StateSync:
		return fmt.Errorf("%q is a relay game, whose simulation is not in this program", s.Name)
	case !s.Hosts(start.LogicVersion):
		return fmt.Errorf("the match has logic version %d, but this program has %q at logic version %s",
			start.LogicVersion, s.Name, strings.Trim(fmt.Sprint(s.LogicVersions), "[]"))
	}
	return nil
}

// Typed checks that a game's simulation has type S and its input type I. Either may be any.
func Typed[S, I any](s Spec) error {
	if err := s.Validate(); err != nil {
		return err
	}
	if s.Rules.New == nil {
		return fmt.Errorf("game %q has no simulation; define it with game.Lockstep", s.Name)
	}
	_, isState := s.Rules.State.(S)
	if _, isInput := s.Rules.Input.(I); !isState || !isInput {
		return fmt.Errorf("game %q takes the type arguments [%T, %T]", s.Name, s.Rules.State, s.Rules.Input)
	}
	return nil
}

// CheckRanks says what is wrong with a vote or with a simulation's result, or returns nil.
func CheckRanks(ranks []int, teams int) error {
	if len(ranks) != teams || teams == 0 || slices.Min(ranks) < 1 || slices.Max(ranks) > teams {
		return fmt.Errorf("a result needs %d ranks, each from 1 to %[1]d, not %v", teams, ranks)
	}
	return nil
}
