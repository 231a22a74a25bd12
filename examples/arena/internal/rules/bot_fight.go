package rules

import (
	"github.com/skirmish/skirmish/examples/arena/internal/aim"
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

// noticeRange is about what a person's screen shows, which is less than a hero's sight.
const noticeRange = 11

// foe is a hero or a monster that a bot might fight.
type foe struct {
	id   game.ID
	pos  geo.Vec
	hero bool
}

// chooseFoe prefers the near, the weak and the one it is already fighting, and heroes to monsters.
func (b *bot) chooseFoe() (best *foe) {
	var least float64
	consider := func(f foe, within, reluctance float64) {
		distance := b.me.Pos.Dist(f.pos)
		if f.id == b.target {
			within, reluctance = noticeRange, reluctance-3
		}
		if cost := distance + reluctance; distance < within && (best == nil || cost < least) {
			best, least = &f, cost
		}
	}
	for id, h := range game.All[Hero](b) {
		if h.Team != b.me.Team && h.State != Dead && !b.ground.Bases[h.Team].Has(h.Pos) {
			consider(foe{id, h.Pos, true}, noticeRange, float64(h.Health)/40)
		}
	}
	for id, m := range game.All[Monster](b) {
		consider(foe{id, m.Pos, false}, 6, 12)
	}
	if best == nil {
		b.target = 0
	} else if best.id != b.target {
		b.target, b.hand = best.id, aim.Hand{}
	}
	return best
}

// fight uses the best skill that is ready, and returns where the bot aims.
func (b *bot) fight(f *foe) float64 {
	me, skills := b.me.Pos, &b.class.Skills
	at, ready := b.hand.Follow(me, f.pos, b.rng)
	distance := me.Dist(f.pos)
	inRange := func(slot int) bool { return distance < skills[slot].Range }
	inspired := f.hero && b.rng.IntN(tickRate) == 0 // or all would cast in the same instant
	switch {
	case !ready:
	case b.fleeing && b.can(Leap):
		b.cast(Leap, b.ground.Bases[b.me.Team].Pos)
	case inspired && b.can(Leap) && skills[Leap].Damage > 0 && inRange(Leap):
		b.cast(Leap, at)
	case b.can(Field) && skills[Field].Heal > 0 && b.me.Health < b.me.MaxHealth*2/3:
		b.cast(Field, me)
	case inspired && b.can(Field) && inRange(Field):
		b.cast(Field, at)
	case b.can(Shot) && inRange(Shot) && b.ground.reach(me, me.Towards(f.pos), distance) == distance:
		b.cast(Shot, at)
	}
	return at.Sub(me).Angle()
}

func (b *bot) can(slot int) bool {
	return b.me.State == Ready && b.me.Energy >= b.class.Skills[slot].Cost && b.now() >= max(b.readyAt[slot], b.me.ReadyAt[slot])
}

func (b *bot) cast(slot int, target geo.Vec) {
	me, skill := b.me.Pos, b.class.Skills[slot]
	b.readyAt[slot] = b.now() + skill.Cooldown
	// A cast that is lost or rejected costs the bot no more than a miss.
	_ = b.Command(Cast{Slot: slot, Target: me.Add(target.Sub(me).Limit(skill.Range))}, nil)
}
