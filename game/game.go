// Package game describes a game to Skirmish. Pass its definitions to
// skirmish.Main, which checks them before anything starts.
package game

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// Definition is a game that a battle node can host. Make one with [Relay].
type Definition struct {
	spec gamedef.Spec
}

func init() {
	gamedef.Of = func(definition any) gamedef.Spec { return definition.(Definition).spec }
}

// Relay defines a lockstep game that needs no code on the server. The node orders
// the players' inputs into frames, every client computes the game from them, and
// the players' vote decides the result.
//
// Without options it is a duel at 15 frames a second, at any logic version.
func Relay(name string, options ...Option) Definition {
	d := Definition{gamedef.Spec{
		Name:       name,
		Kind:       gamedef.Relay,
		FrameRate:  15,
		Teams:      2,
		TeamSize:   1,
		MatchLimit: time.Hour,
		AwayLimit:  30 * time.Second,
		VoteLimit:  time.Minute,
	}}
	for _, option := range options {
		option(&d)
	}
	return d
}

// Name is what a queue's `game` setting calls this game.
func (d Definition) Name() string { return d.spec.Name }

// Option changes one setting of a game.
type Option func(*Definition)

// Teams shapes the queue that `serve` offers for the game when no configuration
// file is given: count teams of size players. Teams(8, 1) is a free-for-all.
func Teams(count, size int) Option {
	return func(d *Definition) { d.spec.Teams, d.spec.TeamSize = count, size }
}

// FrameRate sets the frames a second, from 1 to 120.
func FrameRate(perSecond int) Option {
	return func(d *Definition) { d.spec.FrameRate = perSecond }
}

// LogicVersions makes nodes host only these versions of the game's rules.
// Players of different versions never share a room in any case.
func LogicVersions(versions ...int) Option {
	return func(d *Definition) { d.spec.LogicVersions = slices.Clone(versions) }
}

// MatchLimit sets the length at which a match is void: an hour by default, 12 at most.
func MatchLimit(limit time.Duration) Option {
	return func(d *Definition) { d.spec.MatchLimit = limit }
}

// AwayLimit sets how long a player may stay disconnected before they forfeit:
// 30 seconds by default.
func AwayLimit(limit time.Duration) Option {
	return func(d *Definition) { d.spec.AwayLimit = limit }
}

// VoteLimit sets how long a match waits for the other votes once half of its
// players have voted: a minute by default.
func VoteLimit(limit time.Duration) Option {
	return func(d *Definition) { d.spec.VoteLimit = limit }
}
