package rules

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/arena/internal/aim"
	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/kit/bt"
)

func TestAWolfNoticesChasesBitesAndGivesUp(t *testing.T) {
	m := lineUp(t, ranger, rival)
	wolf, prey := m.monster(&wolves), m.hero(0)
	m.put(0, wolf.home.Add(geo.Vec{Y: 5}))
	want(t, "angry at five metres", wolf.Angry, false)

	m.cast(0, Shot, wolf.Pos)
	m.until("it bites", 2*time.Second, func() bool { return prey.Health < prey.MaxHealth })
	want(t, "angry once hurt", wolf.Angry, true)

	check(m.Players[0].Steer(Input{Move: geo.Vec{X: 0.75}}))
	m.until("it gives up", 5*time.Second, func() bool { return !wolf.Angry })
	want(t, "it still perceives the hero", wolf.nearestPrey(), prey)
	m.until("it is home and well", 5*time.Second, func() bool { return wolf.Pos.Dist(wolf.home) < 1 && wolf.Health == wolf.MaxHealth })
}

func TestAMonsterDropsLootAndReturns(t *testing.T) {
	m := lineUp(t, ranger, rival)
	looted, wolf := heard[Looted](m.Players[0]), m.monster(&wolves)
	first := wolf.id
	m.Game.strike(blow{from: &m.hero(0).fighter, to: &wolf.fighter, damage: 999})
	m.put(0, wolf.home)
	want(t, "things picked up", len(*looted), 1)
	want(t, "the wolf", game.Get[Monster](m.Players[0], first), nil)
	want(t, "monsters slain", m.hero(0).stats.Monsters, 1)
	m.Run(duration(monsterRespawn))
	want(t, "the next wolf is in sight", game.Get[Monster](m.Players[0], wolf.id) != nil, true)
}

func TestWhatLootDoes(t *testing.T) {
	m := lineUp(t, ranger, rival)
	h := m.hero(0)
	h.Health = 10
	h.engage()
	for _, kind := range []string{"heart", "fury", "gem"} {
		m.Game.dropLoot(lootTable(drop{kind, 1}), h.Pos)
	}
	m.Run(2 * tick)
	want(t, "health", h.Health, 10+heartHealth)
	want(t, "fury", h.Furious, true)
	want(t, "points", m.Game.score.Points, [2]int{gemPoints, 0})
}

// The trainer's duel is a model of the game. This shows that what the wisp learnt there holds here.
func TestTheTrainedWispOutdoesARandomOneInTheGame(t *testing.T) {
	noise := strings.Replace(monstersXML, `temperature="0"`, `temperature="1000"`, 1)
	trained, random := huntWisps(t, wisps.tree), huntWisps(t, must(leaves.Compile(must(bt.Parse(noise)), "Wisp")))
	t.Logf("trained: %+v; random: %+v", trained, random)
	if trained.stings < 3*random.stings || trained.shots < 2*random.shots {
		t.Error("the trained wisp should sting three times as often, and last for twice the shots")
	}
}

type hunt struct{ stings, shots, hits int }

// huntWisps has a ranger stand and shoot, until the wisp is dead or gives up or 15 seconds have passed.
func huntWisps(t *testing.T, tree *bt.Tree[*monster]) (total hunt) {
	for seed := range uint64(20) {
		m := start(t, gametest.Options{Seed: seed, Seats: []game.Seat{ranger, rival}})
		wisp, player, rng := m.monster(&wisps), m.Players[0], rand.New(rand.NewPCG(seed, 1))
		wisp.brain = tree.NewAgent(wisp, rng)
		game.OnEvent(player.Scene, func(h Hit) {
			if h.By == wisp.id {
				total.stings++
			}
		})
		m.put(0, wisp.home.Add(geo.Heading(float64(seed)).Scale(3)))
		wisp.setSenses(alertSenses)
		var hand aim.Hand
		for i := 0; i < 15*tickRate && wisp.alive() && wisp.Angry; i++ {
			me := m.hero(0).Pos
			at, ready := hand.Follow(me, game.Get[Monster](player, wisp.id).Pos, rng)
			check(player.Steer(Input{Aim: at.Sub(me).Angle()}))
			if ready && i%10 == 0 {
				check(player.Command(Cast{Slot: Shot, Target: at}, nil))
			}
			m.Run(tick)
		}
		total.shots, total.hits = total.shots+m.hero(0).stats.Shots, total.hits+m.hero(0).stats.Hits
	}
	return total
}
