// Package game is what a game implements and is handed. Pass its definitions to
// skirmish.Main, which checks them before anything starts.
//
// In [StateSync] the node computes a [World], and each client is sent a [Scene] of what it may see.
// In [Lockstep] every client steps a [Simulation] through the same frames, and the node does too.
// A [Relay] game is lockstep with no code on the node.
package game

import (
	"cmp"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// Definition is a game that a battle node can host. Make one with [Lockstep], [StateSync] or [Relay].
type Definition struct{ sealed }

type sealed = gamedef.Sealed

// Name is what a queue's `game` setting calls this game.
func (d Definition) Name() string { return gamedef.Of(d).Name }

// Relay defines a lockstep game that needs no code on the server. The node orders
// the players' inputs into frames, every client computes the game from them, and
// the players' vote decides the result.
//
// Without options it is a duel at 15 frames a second, at any logic version.
func Relay(name string, options ...Option) Definition {
	return define(gamedef.Spec{Name: name, Kind: gamedef.Relay}, options)
}

func define(spec gamedef.Spec, options []Option) Definition {
	spec.FrameRate, spec.Teams, spec.TeamSize = cmp.Or(spec.FrameRate, 15), 2, 1
	spec.MatchLimit, spec.AwayLimit, spec.VoteLimit = time.Hour, 30*time.Second, time.Minute
	for _, option := range options {
		if option.set != nil {
			option.set(&spec)
		}
	}
	if spec.Kind == gamedef.StateSync && spec.Fault == nil {
		spec.Fault = spec.State.Compile()
	}
	return Definition{gamedef.Seal(spec)}
}
