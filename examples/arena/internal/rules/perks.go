package rules

import "github.com/skirmish/skirmish/kit/event"

const (
	phoenixRest = 45.0
	furyTime    = 12.0
)

// perks are the passives that a loadout chooses from. Each only listens to the bus, so a new one touches no other code.
var perks = map[string]struct {
	equip  func(*hero)
	locked bool
}{
	"ambush":  {equip: ambush},
	"thorns":  {equip: thorns},
	"vampire": {equip: vampire},
	"phoenix": {equip: phoenix, locked: true},
}

// ambush adds half to shots from a bush.
func ambush(h *hero) {
	event.Subscribe(&h.arena.bus, func(b *blow) {
		if b.from.hero == h && b.direct && h.inBush() {
			b.damage += b.damage / 2
		}
	})
}

// thorns returns a fifth of each shot or bite. That blow is not direct, so two with thorns do not echo.
func thorns(h *hero) {
	event.Subscribe(&h.arena.bus, func(w wound) {
		if w.to.hero == h && w.direct && w.damage >= 5 {
			h.arena.strike(blow{from: w.to, to: w.from, damage: w.damage / 5})
		}
	})
}

// vampire heals by a third of each shot.
func vampire(h *hero) {
	event.Subscribe(&h.arena.bus, func(w wound) {
		if w.from.hero == h && w.direct {
			h.arena.heal(h, w.from, w.damage/3)
		}
	})
}

// phoenix now and then turns a fatal blow into healing. It runs last, to see the damage that the others made.
func phoenix(h *hero) {
	event.Subscribe(&h.arena.bus, func(b *blow) {
		if now := h.arena.now(); b.to.hero == h && b.damage >= h.Health && now >= h.phoenixAt {
			b.damage, h.phoenixAt = 0, now+phoenixRest
			h.arena.heal(h, b.to, h.MaxHealth/3)
		}
	}, event.Priority(-1))
}

// enrage is a passive that loot lends: half as much damage again, until calm closes its scope.
func (h *hero) enrage() {
	h.calm()
	h.Furious, h.fury, h.calmAt = true, event.NewScope(&h.arena.bus), h.arena.now()+furyTime
	event.Subscribe(h.fury, func(b *blow) {
		if b.from.hero == h {
			b.damage += b.damage / 2
		}
	})
}

func (h *hero) calm() {
	if h.fury != nil {
		h.fury.Close()
		h.Furious, h.fury = false, nil
	}
}
