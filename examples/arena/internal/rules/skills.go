package rules

import (
	"errors"
	"fmt"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

// A client acts on what it predicts, so its commands may be a little off.
const (
	rangeGrace    = 1.0
	cooldownGrace = 0.1
)

// Cast checks a command, and announces the skill's start. The player gets the text of an error.
func (a *Arena) Cast(seat int, c Cast) error {
	h := a.heroes[seat]
	skill := h.class.Skills[c.Slot] // the tag on Slot keeps it in range
	switch {
	case !h.machine.Can(casts):
		return fmt.Errorf("you are %s", h.State)
	case a.now()+cooldownGrace < h.ReadyAt[c.Slot]:
		return errors.New("not ready yet")
	case h.Energy < skill.Cost:
		return errors.New("not enough energy")
	case c.Slot != Shot && h.Pos.Dist(c.Target) > skill.Range+rangeGrace:
		return errors.New("out of range")
	}
	h.cast, h.Energy = c, h.Energy-skill.Cost
	h.ReadyAt[c.Slot] = max(a.now(), h.ReadyAt[c.Slot]) + skill.Cooldown // so the grace buys no extra shots
	h.engage()
	a.Emit(game.ToViewers(h.id), Started{Hero: h.id, Slot: c.Slot, Target: c.Target})
	must(h.machine.Fire(casts))
	return nil
}

func (h *hero) skill() *Skill { return &h.class.Skills[h.cast.Slot] }

// land carries the skill out, once its windup is over.
func (h *hero) land() {
	switch skill, target := h.skill(), h.cast.Target; h.cast.Slot {
	case Shot:
		h.shoot(skill, h.Pos.Towards(target))
	case Field:
		h.announce(target, h.arena.addZone(h, skill, target))
	case Leap:
		h.leap(skill, h.Pos.Add(target.Sub(h.Pos).Limit(skill.Range)))
	}
}

// announce tells those who see the hero, or what it struck, where the skill went.
func (h *hero) announce(to geo.Vec, struck game.ID) {
	h.arena.Emit(game.ToViewers(h.id, struck), Landed{Hero: h.id, Slot: h.cast.Slot, From: h.Pos, To: to})
}

func (h *hero) shoot(skill *Skill, direction geo.Vec) {
	a := h.arena
	h.stats.Shots++
	reach := a.ground.reach(h.Pos, direction, skill.Range)
	var victim *fighter
	for f := range a.enemies(&h.fighter) {
		pos, there := h.onScreen(f)
		if distance := (geo.Circle{Pos: pos, Radius: a.ground.Body}).Ray(h.Pos, direction); there && distance < reach {
			victim, reach = f, distance
		}
	}
	end := h.Pos.Add(direction.Scale(reach))
	if victim == nil {
		h.announce(end, 0)
		return
	}
	h.stats.Hits++
	h.announce(end, victim.id)
	a.strike(blow{from: &h.fighter, to: victim, damage: skill.Damage, direct: true})
}

// onScreen returns where the player saw a fighter as they fired. Whatever their ping, they hit what they aimed at.
func (h *hero) onScreen(f *fighter) (geo.Vec, bool) {
	if f.hero != nil {
		then, ok := game.Rewind[Hero](h.arena.World, h.seat, f.id)
		return then.Pos, ok && then.State != Dead
	}
	then, ok := game.Rewind[Monster](h.arena.World, h.seat, f.id)
	return then.Pos, ok
}

func (h *hero) leap(skill *Skill, to geo.Vec) {
	a := h.arena
	to = a.ground.free(to)
	h.announce(to, 0)
	h.Pos = to
	a.Teleport(h.id)
	for f := range a.enemies(&h.fighter) {
		if to.Dist(*f.pos) < skill.Radius {
			a.strike(blow{from: &h.fighter, to: f, damage: skill.Damage, stun: skill.Lasts})
		}
	}
}
