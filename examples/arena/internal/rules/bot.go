package rules

import (
	"math"
	"math/rand/v2"

	"github.com/skirmish/skirmish/examples/arena/internal/aim"
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

// bot plays a seat from its scene alone, so bushes and distance hide as much from it as from a person.
// This file is its legs, and bot_fight.go its hands.
type bot struct {
	*game.Scene
	rng *rand.Rand

	// These are read afresh in each tick.
	me     *Hero
	class  *Class
	ground *Map

	shrine     game.ID // where it is heading
	rethinkAt  float64
	rally      geo.Vec
	rallyUntil float64
	fleeing    bool
	strafe     float64 // -1 or 1

	target  game.ID
	hand    aim.Hand
	readyAt [3]float64 // its own count, since the node's comes a round trip late
}

func newBot(s *game.Scene) func() Input {
	b := &bot{Scene: s, rng: rand.New(rand.NewPCG(s.Seed, 0)), strafe: 1}
	game.OnEvent(s, func(r Rallied) { b.rally, b.rallyUntil = r.Target, b.now()+10 })
	return b.think
}

func (b *bot) now() float64 { return b.Now().Seconds() }

func (b *bot) think() Input {
	if !b.look() || b.me.State == Dead {
		return Input{}
	}
	foe := b.chooseFoe()
	in := Input{Move: b.avoid(b.course(foe)), Aim: b.me.Aim}
	if foe != nil {
		in.Aim = b.fight(foe)
	} else if in.Move.Len() > 0 {
		in.Aim = in.Move.Angle()
	}
	return in
}

// look reports whether enough of the world has arrived to play.
func (b *bot) look() bool {
	for _, b.ground = range game.All[Map](b) {
		if b.me = game.Get[Hero](b, b.Avatar()); b.me != nil {
			b.class = game.Get[Class](b, b.me.Class)
			return b.class != nil
		}
	}
	return false
}

// course returns the way to walk, for the most pressing reason.
func (b *bot) course(foe *foe) geo.Vec {
	me := b.me
	if b.rng.IntN(tickRate*3/4) == 0 {
		b.strafe = -b.strafe
	}
	b.fleeing = me.Health < me.MaxHealth/4 || b.fleeing && me.Health < me.MaxHealth*2/3
	goal := b.goal()
	switch loot := b.nearLoot(); {
	case b.fleeing && foe != nil:
		return me.Pos.Towards(b.ground.Bases[me.Team].Pos)
	case loot != nil:
		return me.Pos.Towards(loot.Pos)
	case foe != nil:
		return b.skirmish(foe, goal)
	case me.Pos.Dist(goal.Pos) > goal.Radius*0.6:
		return me.Pos.Towards(goal.Pos)
	}
	return geo.Vec{}
}

// skirmish circles a foe at the range that suits the class, and drifts to the goal meanwhile.
func (b *bot) skirmish(foe *foe, goal geo.Circle) geo.Vec {
	me := b.me.Pos
	ahead, tooFar := me.Towards(foe.pos), me.Dist(foe.pos)-0.65*b.class.Skills[Shot].Range
	way := ahead.Scale(min(max(tooFar, -1), 1)).Add(ahead.Side().Scale(0.8 * b.strafe))
	if !goal.Has(me) {
		way = way.Add(me.Towards(goal.Pos).Scale(0.8))
	}
	return way
}

// goal is the team's rally, or else a shrine.
func (b *bot) goal() geo.Circle {
	if b.now() < b.rallyUntil {
		return geo.Circle{Pos: b.rally, Radius: 3}
	}
	if b.now() >= b.rethinkAt {
		b.shrine, b.rethinkAt = b.chooseShrine(), b.now()+1+2*b.rng.Float64()
	}
	if s := game.Get[Shrine](b, b.shrine); s != nil {
		return s.Area
	}
	return b.ground.Bases[b.me.Team]
}

// chooseShrine weighs each shrine in metres: a near one is better, and so is one that needs help.
func (b *bot) chooseShrine() (best game.ID) {
	least := math.Inf(1)
	for id, s := range game.All[Shrine](b) {
		distance := b.me.Pos.Dist(s.Area.Pos)
		cost := distance + 8*b.rng.Float64()
		if s.Team == b.me.Team && !s.Contested && math.Abs(s.Lean) == 1 {
			cost += 30
		}
		for _, p := range game.All[Player](b) {
			if p.Team == b.me.Team && p.Seat != b.Seat && p.RespawnAt == 0 && p.Pos.Dist(s.Area.Pos) < distance {
				cost += 4
			}
		}
		if id == b.shrine {
			cost -= 6
		}
		if cost < least {
			best, least = id, cost
		}
	}
	return best
}

func (b *bot) nearLoot() *Loot {
	for _, loot := range game.All[Loot](b) {
		if b.me.Pos.Dist(loot.Pos) < 9 {
			return loot
		}
	}
	return nil
}

// avoid bends a course out of hostile zones and round rocks.
func (b *bot) avoid(way geo.Vec) geo.Vec {
	me := b.me.Pos
	for _, z := range game.All[Zone](b) {
		if z.Team != b.me.Team && z.has(me) {
			way = way.Add(z.Pos.Towards(me).Scale(1.2))
		}
	}
	for _, rock := range b.ground.Rocks {
		if in := me.Towards(rock.Pos); me.Dist(rock.Pos) < rock.Radius+2*b.ground.Body && way.Dot(in) > 0 {
			way = in.Side().Scale(math.Copysign(way.Len(), way.Dot(in.Side())))
		}
	}
	return way.Limit(1)
}
