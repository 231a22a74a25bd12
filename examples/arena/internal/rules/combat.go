package rules

import (
	"iter"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/event"
)

// fighter is a hero or a monster, as combat sees it. It points into the entity.
type fighter struct {
	id     game.ID
	team   int
	pos    *geo.Vec
	health *int
	full   int
	hero   *hero // nil for a monster
}

func (f *fighter) alive() bool { return *f.health > 0 }

// What goes over the bus. Unlike the events in messages.go, these never leave the node.
type (
	// blow is published as a pointer before it lands, so that passives can change it.
	blow struct {
		from, to *fighter
		damage   int
		stun     float64
		// direct is true of shots and bites, and false of zones and passives.
		direct bool
	}
	// wound is a blow that landed, with the health that it really took.
	wound blow
	// death is a wound that killed.
	death blow
)

func (a *Arena) enlist(f *fighter) {
	a.fighters = append(a.fighters, f)
	check(a.senses.Enter(f, f.pos.X, f.pos.Y, 0))
}

// enemies yields the living fighters of other teams.
func (a *Arena) enemies(of *fighter) iter.Seq[*fighter] {
	return func(yield func(*fighter) bool) {
		for _, f := range a.fighters {
			if f.team != of.team && f.alive() && !yield(f) {
				return
			}
		}
	}
}

// strike is the one way to lose health.
func (a *Arena) strike(b blow) {
	victim := b.to
	if !victim.alive() || victim.hero != nil && victim.hero.atHome() {
		return
	}
	check(event.Publish(&a.bus, &b))
	b.damage = min(b.damage, *victim.health)
	*victim.health -= b.damage
	fatal := !victim.alive()

	if h := victim.hero; h != nil {
		h.engage()
		if fatal {
			must(h.machine.Fire(isSlain))
		} else if b.stun > 0 {
			h.stun(b.stun)
		}
	}
	a.Emit(game.ToViewers(victim.id), Hit{Target: victim.id, By: b.from.id, Pos: *victim.pos, Damage: b.damage, Fatal: fatal})
	check(event.Publish(&a.bus, wound(b)))
	if fatal {
		check(event.Publish(&a.bus, death(b)))
	}
}

func (a *Arena) heal(healer *hero, f *fighter, amount int) {
	if amount = min(amount, f.full-*f.health); amount > 0 && f.alive() {
		*f.health += amount
		healer.stats.Healing += amount
		a.Emit(game.ToViewers(f.id), Hit{Target: f.id, By: healer.id, Pos: *f.pos, Damage: -amount})
	}
}
