package rules

import (
	"errors"

	"github.com/skirmish/skirmish/game"
)

// rallyRest keeps one player from drowning their team in calls.
const rallyRest = 1.0

// Rally passes a player's call on to their team.
func (a *Arena) Rally(seat int, r Rally) error {
	h := a.heroes[seat]
	if a.now() < h.ralliesAt {
		return errors.New("not ready yet")
	}
	h.ralliesAt = a.now() + rallyRest
	a.Emit(game.ToTeam(h.Team), Rallied{Seat: seat, Target: a.ground.free(r.Target)})
	return nil
}
