package game

import "github.com/skirmish/skirmish/internal/gamedef"

// Backfill shapes the queue that `serve` offers for a game of state sync when no configuration
// file is given: a waiting player may take over the seat of one who has forfeited. The game
// hears of it as a [Joined] event.
func Backfill() Option {
	return stateOption("Backfill", func(s *gamedef.State) error {
		s.Backfill = true
		return nil
	})
}

// SetBackfill says whether leavers may be replaced, in a queue that does so. At first they may.
// Turn it off when the match is too far gone to be worth joining; players who are on their way go back to the queue.
func (w *World) SetBackfill(wanted bool) { w.world.Closed = !wanted }

// OnJoin calls f when a new player has taken over a seat. Seats shows them already.
func OnJoin(s *Scene, f func(seat int)) { s.scene.OnJoin(f) }
