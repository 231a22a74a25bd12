package rules

import (
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

// pulseTicks is the time from one of a zone's effects to the next.
const pulseTicks = tickRate / 2

// zone is a Zone, with what stays on the node.
type zone struct {
	*Zone
	id     game.ID
	caster int // a seat
	skill  Skill
	age    int // in ticks
}

func (a *Arena) addZone(caster *hero, skill *Skill, at geo.Vec) game.ID {
	z := zone{caster: caster.seat, skill: *skill}
	z.id, z.Zone = game.Spawn(a.World, game.Nobody,
		Zone{Pos: at, Radius: skill.Radius, Skill: skill.Name, Team: caster.Team, EndsAt: a.now() + skill.Lasts})
	a.zones = append(a.zones, z)
	return z.id
}

func (z *Zone) has(p geo.Vec) bool { return z.Pos.Dist(p) < z.Radius }

func (a *Arena) updateZones() {
	lasting := a.zones[:0]
	for _, z := range a.zones {
		if z.age%pulseTicks == 0 {
			a.pulse(&z)
		}
		if z.age++; float64(z.age) < z.skill.Lasts*tickRate {
			lasting = append(lasting, z)
		} else {
			a.Remove(z.id)
		}
	}
	a.zones = lasting
}

func (a *Arena) pulse(z *zone) {
	caster := a.heroes[z.caster]
	for _, f := range a.fighters {
		switch {
		case !z.has(*f.pos):
		case f.team == z.Team:
			a.heal(caster, f, z.skill.Heal)
		default:
			a.strike(blow{from: &caster.fighter, to: f, damage: z.skill.Damage})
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
