package rules

import (
	"slices"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

const (
	// revealTime is how long a bush fails to hide a hero who casts or is hit.
	revealTime = 1.0
	// rustleRange is how near an enemy must come to find a hidden hero.
	rustleRange = 2.5
)

// Hides is the fog of war. A hidden hero is not sent to its enemies at all, so no changed client can show it.
func (a *Arena) Hides(seat int, id game.ID) bool {
	other, viewer := game.Get[Hero](a, id), a.heroes[seat]
	return other != nil && other.Hidden && other.Team != viewer.Team && other.Pos.Dist(viewer.Pos) > rustleRange
}

func (h *hero) inBush() bool {
	return slices.ContainsFunc(h.arena.ground.Bushes, func(bush geo.Circle) bool { return bush.Has(h.Pos) })
}

// engage notes that a hero is in a fight, which gives it away.
func (h *hero) engage() { h.foughtAt, h.Hidden = h.arena.now(), false }
