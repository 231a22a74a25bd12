package arena

import (
	"slices"

	"github.com/skirmish/skirmish/examples/arena/geo"
	"github.com/skirmish/skirmish/game"
)

// pulseTicks is the time from one of a zone's effects to the next.
const pulseTicks = tickRate / 2

// zone is a Zone, with what stays on the node.
type zone struct {
	*Zone
	id     game.ID
	caster *hero
	skill  *Skill
	age    int // in ticks
}

func (a *Arena) addZone(caster *hero, skill *Skill, at geo.Vec) game.ID {
	z := &zone{caster: caster, skill: skill}
	z.id, z.Zone = game.Spawn(a.World, game.Nobody,
		Zone{Pos: at, Radius: skill.Radius, Skill: skill.Name, Team: caster.Team, EndsAt: a.now() + skill.Lasts})
	a.zones = append(a.zones, z)
	return z.id
}

func (z *Zone) has(p geo.Vec) bool { return z.Pos.Dist(p) < z.Radius }

func (a *Arena) updateZones() {
	a.zones = slices.DeleteFunc(a.zones, func(z *zone) (over bool) {
		if z.age%pulseTicks == 0 {
			a.pulse(z)
		}
		z.age++
		if over = float64(z.age) >= z.skill.Lasts*tickRate; over {
			a.Remove(z.id)
		}
		return over
	})
}

func (a *Arena) pulse(z *zone) {
	for _, f := range a.fighters {
		switch {
		case !z.has(*f.pos):
		case f.team == z.Team:
			a.heal(z.caster, f, z.skill.Heal)
		default:
			a.strike(blow{from: &z.caster.fighter, to: f, damage: z.skill.Damage})
		}
	}
}

// slowness returns the share of its speed that a hero loses where it stands.
func (a *Arena) slowness(h *hero) (share float64) {
	for _, z := range a.zones {
		if z.Team != h.Team && z.has(h.Pos) {
			share = max(share, z.skill.Slow)
		}
	}
	return share
}
