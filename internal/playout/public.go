package playout

import (
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// View is a game.View whose states have yet to get their type back.
type View = game.View[gamedef.Simulation]

// Typed gives a view the game's own type.
func Typed[S any](v View) game.View[S] {
	return game.View[S]{Previous: v.Previous.State().(S), Current: v.Current.State().(S), Fraction: v.Fraction, Frame: v.Frame, Behind: v.Behind}
}

// Result is a room's last message as users see it.
func Result(end wire.End) game.Result {
	result := game.Result{Outcome: game.Void, Reason: end.Reason}
	switch end.Outcome {
	case wire.Finished:
		result.Outcome, result.Ranks, result.Forfeited, result.Data = game.Finished, end.Ranks, end.Seats, end.Data
	case wire.Left:
		result.Outcome = game.Left
	}
	for _, f := range end.Flags {
		result.Flags = append(result.Flags, game.Flag{Seat: f.Seat, Offence: game.Offence(f.Offence.Name()), Frame: int(f.Frame)})
	}
	return result
}
