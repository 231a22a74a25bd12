package rules

import (
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/alias"
)

const (
	lootLife    = 15.0
	lootReach   = 1.2
	heartHealth = 60
)

// drop is a row of a loot table.
type drop struct {
	kind   string
	weight int
}

func lootTable(drops ...drop) *alias.Table[drop] {
	return must(alias.NewTable(drops, func(d drop) int { return d.weight }))
}

func (a *Arena) dropLoot(table *alias.Table[drop], at geo.Vec) {
	game.Spawn(a.World, game.Nobody, Loot{Pos: at, Kind: table.Draw(a.Rand).kind, EndsAt: a.now() + lootLife})
}

func (a *Arena) updateLoot() {
	for id, loot := range game.All[Loot](a) {
		var finder *hero
		reach := lootReach
		for _, h := range a.heroes {
			if distance := h.Pos.Dist(loot.Pos); h.alive() && distance < reach {
				finder, reach = h, distance
			}
		}
		if finder != nil {
			finder.take(loot)
		}
		if finder != nil || a.now() >= loot.EndsAt {
			a.Remove(id)
		}
	}
}

func (h *hero) take(loot *Loot) {
	a := h.arena
	a.Emit(game.ToViewers(h.id), Looted{Hero: h.id, Kind: loot.Kind})
	switch loot.Kind {
	case "heart":
		a.heal(h, &h.fighter, heartHealth)
	case "fury":
		h.enrage()
	case "gem":
		a.score.Points[h.Team] += gemPoints
	}
}
