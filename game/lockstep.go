package game

import (
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/kit/fixed"
)

// Simulation is the state and the rules of a lockstep game whose players send
// inputs of type I. It may also be a [Snapshotter], a [Cloner], a [Bot] and a [Reporter].
//
// The same frames must give the same state on every machine. So use kit/fixed in
// place of floats and math/rand, never range over a map, and read no clock.
// gametest.CheckSync finds such mistakes.
type Simulation[I any] interface {
	// Step advances the game by one frame. Inputs come from players' machines, so
	// expect any value that I can hold. The frame is valid only during the call.
	Step(frame Frame[I])
	// Checksum sums up the whole state. The node calls it after every frame.
	Checksum() uint32
	// Ranks is nil while the game goes on. Then it has one for each team, from 1 (best)
	// to the number of teams, equal being a draw, and Step is not called again.
	Ranks() []int
}

// Snapshotter is a simulation that can save its state, which spares a restarted
// client from running the match again.
type Snapshotter interface {
	// Snapshot returns the whole state, in under a megabyte.
	Snapshot() ([]byte, error)
	// Restore is called on a new simulation of the same match.
	Restore(snapshot []byte) error
}

// Cloner is a simulation that can copy itself, which lets clients interpolate and predict.
type Cloner[S any] interface {
	// Clone returns a copy that shares nothing which Step changes.
	Clone() S
}

// Bot is a simulation that can play a seat: in load tests, in gametest, where a queue
// fills empty seats, and for an absent player with [StandIn].
type Bot[I any] interface {
	// Bot is asked once a frame, and reports false to send nothing. It must not change
	// the state. It need not be deterministic: its inputs travel as a player's do.
	Bot(seat int, rng *fixed.Rand) (input I, ok bool)
}

// Reporter is a simulation, or a game of state sync, that has more to say of each seat than its rank, such as
// statistics. That goes to the lobby and to every player, as [Result.Data].
type Reporter interface {
	// Report is called on the node once the match has finished, by forfeit too. Its
	// value is left out if it is over 1,024 bytes as JSON, and the result's Reason says so.
	Report(seat int) any
}

// Lockstep defines a verified lockstep game. Every client computes the game from the
// players' inputs, and so does the node, which judges their checksums and decides
// the result.
//
// I is made of sized integers, booleans, arrays and structs of exported fields, which
// travel big-endian in their order. For inputs of varying size it is []byte, or has
// MarshalBinary and UnmarshalBinary methods. Step never sees an input that does not decode.
//
// Without options it is a duel at 15 frames a second, at logic version 1.
func Lockstep[S Simulation[I], I any](name string, start func(Match) S, options ...Option) Definition {
	spec := gamedef.Spec{Name: name, Kind: gamedef.Verified, LogicVersions: []int{1}}
	spec.Rules, spec.Fault = newRules(start)
	return define(spec, options)
}
