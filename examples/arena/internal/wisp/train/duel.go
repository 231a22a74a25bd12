package main

import (
	"math"
	"math/rand/v2"

	"github.com/skirmish/skirmish/examples/arena/internal/aim"
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/examples/arena/internal/wisp"
)

// A duel is the game cut down to a wisp and a ranger on open ground. Times are in ticks.
const (
	tickRate  = 20
	duelTicks = 15 * tickRate
	leash     = 10
	body      = 0.6

	stingReach, stingEvery = 3.5, 10
	heroSpeed, shotRange   = 6.2, 10
	shotEvery, shotsToKill = 10, 4
)

// pilot turns an observation into thrust.
type pilot func(observation []float32) []float32

// tally adds duels up.
type tally struct{ duels, ticks, stings, shots, hits float64 }

// duel plays until the wisp is dead or has left its glade, or the time is up.
func (t *tally) duel(fly pilot, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	anyWay := func() geo.Vec { return geo.Heading(2 * math.Pi * rng.Float64()) }
	e := wisp.Encounter{Hero: anyWay().Scale(3 + 5*rng.Float64())}
	var (
		hand          aim.Hand
		stride        geo.Vec
		observation   [wisp.Observations]float32
		hits, stingAt int
	)
	t.duels++
	for tick := 0; tick < duelTicks && hits < shotsToKill && e.Pos.Len() < leash; tick++ {
		t.ticks++
		if tick%shotEvery == 0 { // the hero wanders about the glade
			stride = anyWay().Sub(e.Hero.Scale(0.15)).Limit(rng.Float64() * heroSpeed / tickRate)
		}
		e.Hero = e.Hero.Add(stride)
		e.Observe(observation[:])
		e = e.Fly(fly(observation[:]), 1.0/tickRate)
		if tick >= stingAt && e.Pos.Dist(e.Hero) <= stingReach {
			t.stings, stingAt = t.stings+1, tick+stingEvery
		}

		at, ready := hand.Follow(e.Hero, e.Pos, rng)
		e.HeroAim = at.Sub(e.Hero).Angle()
		if ready && tick%shotEvery == 0 {
			t.shots++
			if (geo.Circle{Pos: e.Pos, Radius: body}).Ray(e.Hero, e.Hero.Towards(at)) < shotRange {
				t.hits, hits = t.hits+1, hits+1
			}
		}
	}
}

// play runs duels on consecutive seeds.
func play(fly pilot, firstSeed uint64, duels int) (t tally) {
	for i := range uint64(duels) {
		t.duel(fly, firstSeed+i)
	}
	return t
}

// fitness is the stings in a duel. To land many, a wisp must stay both close and alive.
func (t tally) fitness() float64 { return t.stings / t.duels }
