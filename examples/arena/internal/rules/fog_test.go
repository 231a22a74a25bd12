package rules

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
)

func TestABushHidesAHeroFromEnemiesUntilItActsOrIsFound(t *testing.T) {
	m := lineUp(t, ranger, ranger, rival)
	bush := m.Game.ground.Bushes[2].Pos
	m.put(0, bush)
	want(t, "a friend sees it hide", m.shown(1, 0).Hidden, true)
	want(t, "the enemy sees", m.shown(2, 0), nil)

	m.cast(0, Shot, geo.Vec{})
	m.Run(4 * tick)
	want(t, "a shot gives it away", m.shown(2, 0) != nil, true)
	m.Run(2 * time.Second)
	want(t, "later, the enemy sees", m.shown(2, 0), nil)

	m.put(2, bush.Sub(geo.Vec{X: 2}))
	want(t, "found from close by", m.shown(2, 0) != nil, true)
}

func TestWhoSeesWhichField(t *testing.T) {
	m := lineUp(t, ranger, ranger, rival)
	for viewer, energy := range []float64{100, 0, 0} {
		want(t, "energy", m.shown(viewer, 0).Energy, energy)
	}
	far := geo.Vec{X: 50, Y: 30}
	m.put(0, far)
	want(t, "out of sight, a friend sees", m.shown(1, 0), nil)
	for viewer, dot := range []geo.Vec{far, far, {}} {
		var dots []geo.Vec
		for _, p := range game.All[Player](m.Players[viewer]) {
			dots = append(dots, p.Pos)
		}
		want(t, "the dot on the minimap", dots[0], dot)
	}
}

func TestARallyReachesTheTeamAloneAndItsBotsCome(t *testing.T) {
	m := lineUp(t, ranger, game.Seat{Bot: true}, rival)
	ours, theirs := heard[Rallied](m.Players[0]), heard[Rallied](m.Players[2])
	m.put(2, m.Game.ground.Bases[1].Pos)
	corner := geo.Vec{X: 3, Y: 37}
	check(m.command(0, Rally{corner}))
	want(t, "a second call at once is rejected", m.command(0, Rally{corner}) != nil, true)
	m.until("the bot is there", 10*time.Second, func() bool { return m.hero(1).Pos.Dist(corner) < 3 })
	want(t, "calls heard", [2]int{len(*ours), len(*theirs)}, [2]int{1, 0})
}
