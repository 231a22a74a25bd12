package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/arena/internal/geo"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

var ranger, rival = seat(0, "ranger", "ambush"), seat(1, "ranger", "ambush")

func TestASkillGoesTheWholeWay(t *testing.T) {
	m := lineUp(t, ranger, rival)
	var story []string
	watcher := m.Players[1].Scene
	game.OnEvent(watcher, func(Started) { story = append(story, "started") })
	game.OnEvent(watcher, func(Landed) { story = append(story, "landed") })
	game.OnEvent(watcher, func(Hit) { story = append(story, "hit") })
	game.OnChange(watcher, func(_ game.ID, before, after *Hero) {
		if after.Health < before.Health {
			story = append(story, fmt.Sprint(after.Health))
		}
	})

	m.cast(0, Field, beside(4))
	want(t, "the state", m.hero(0).State, Casting)
	want(t, "the energy left", int(m.hero(0).Energy), 55)
	m.Run(5 * time.Second)
	want(t, "the story", strings.Join(story, " "), "started landed hit 89 hit 78 hit 67 hit 56 hit 45 hit 34 hit 23 hit 12")
	for range game.All[Zone](watcher) {
		t.Error("the fire still burns")
	}
}

func TestACastIsRejected(t *testing.T) {
	for reason, prepare := range map[string]func(m table){
		"out of range":      func(m table) { m.put(0, beside(15)) },
		"not enough energy": func(m table) { m.hero(0).Energy = 10 },
		"not ready yet":     func(m table) { m.cast(0, Field, meadow); m.Run(time.Second) },
		"you are casting":   func(m table) { m.cast(0, Field, meadow) },
		"you are stunned":   func(m table) { m.hero(0).stun(1) },
		"you are dead":      func(m table) { m.Game.strike(blow{from: &m.hero(1).fighter, to: &m.hero(0).fighter, damage: 999}) },
	} {
		m := lineUp(t, ranger, rival)
		prepare(m)
		energy, readyAt := m.hero(0).Energy, m.hero(0).ReadyAt
		want(t, "the answer", fmt.Sprint(m.command(0, Cast{Slot: Field, Target: meadow})), reason)
		want(t, reason+", and yet it cost something", m.hero(0).Energy < energy || m.hero(0).ReadyAt != readyAt, false)
	}
}

func TestHammeringTheButtonGainsNoShots(t *testing.T) {
	m := lineUp(t, ranger, rival)
	for range 5 * tickRate {
		_ = m.Players[0].Command(Cast{Slot: Shot}, nil)
		m.Run(tick)
	}
	want(t, "shots in ten cooldowns", m.hero(0).stats.Shots, 11)
}

func TestAShotHitsWhatALaggingPlayerAimedAt(t *testing.T) {
	m := start(t, gametest.Options{Seats: []game.Seat{ranger, rival}, RoundTrip: 150 * time.Millisecond})
	m.put(0, geo.Vec{X: 1, Y: 10})
	m.put(1, geo.Vec{X: 4.5, Y: 6})
	check(m.Players[1].Steer(Input{Move: geo.Vec{Y: 1}}))
	m.Run(700 * time.Millisecond)

	onScreen := m.shown(0, 1).Pos
	m.cast(0, Shot, onScreen)
	want(t, "hits", m.hero(0).stats.Hits, 1)
	want(t, "the target has long run on", m.hero(1).Pos.Dist(onScreen) > 2*m.Game.ground.Body, true)
}

func TestAShotStopsAtARockARangeAndTheFirstEnemy(t *testing.T) {
	m := lineUp(t, ranger, seat(0, "ranger", ""), rival, rival)
	m.put(3, beside(9.5))
	m.cast(0, Shot, beside(1))
	want(t, "the health of a friend and two enemies", [3]int{m.hero(1).Health, m.hero(2).Health, m.hero(3).Health}, [3]int{100, 83, 100})

	m.put(2, geo.Vec{X: 10, Y: 2}) // behind the rock at 7, 6
	m.put(3, beside(11))
	for _, target := range []int{2, 3} {
		m.cast(0, Shot, m.hero(target).Pos)
		m.Run(time.Second)
	}
	want(t, "hits", m.hero(0).stats.Hits, 1)
}

func TestASlamStunsAndBreaksACast(t *testing.T) {
	m := lineUp(t, seat(0, "knight", ""), rival)
	landed := heard[Landed](m.Players[1])
	m.cast(0, Leap, beside(4))
	m.cast(1, Field, meadow)
	m.until("the rival is stunned", time.Second, func() bool { return m.hero(1).State == Stunned })
	check(m.Players[1].Steer(Input{Move: geo.Vec{X: 1}}))
	m.Run(time.Second / 2)
	want(t, "where the rival stands", m.hero(1).Pos, beside(4))
	m.Run(time.Second)
	want(t, "the rival", m.hero(1).State, Ready)
	want(t, "what landed", fmt.Sprint(*landed), fmt.Sprint([]Landed{{m.hero(0).id, Leap, meadow, beside(4)}}))
}

func TestFrostSlowsEnemiesAndASpringHealsFriends(t *testing.T) {
	m := lineUp(t, seat(0, "knight", ""), seat(1, "mystic", ""))
	m.cast(0, Field, beside(2))
	m.Run(time.Second)
	want(t, "the speeds", [2]float64{m.hero(0).Speed, m.hero(1).Speed}, [2]float64{5.8, 3})
	m.cast(1, Field, beside(4))
	m.Run(4 * time.Second)
	want(t, "the mystic", [2]float64{float64(m.hero(1).Health), m.hero(1).Speed}, [2]float64{110, 6})
	want(t, "its healing", m.hero(1).stats.Healing, 8*4)
}

func TestPassives(t *testing.T) {
	bush := newMap().Bushes[2].Pos
	for _, c := range []struct {
		name, shooter, target string
		prepare               func(m table)
		health                [2]int // after one arrow of 17, from 50 each
	}{
		{"none in the open", "ambush", "ambush", nil, [2]int{50, 33}},
		{"ambush", "ambush", "ambush", func(m table) { m.put(0, bush); m.put(1, beside(8)) }, [2]int{50, 25}},
		{"thorns, without an echo", "thorns", "thorns", nil, [2]int{47, 33}},
		{"vampire", "vampire", "ambush", nil, [2]int{55, 33}},
		{"fury", "ambush", "ambush", func(m table) { m.hero(0).enrage(); m.hero(0).enrage() }, [2]int{50, 25}},
		{"fury that is over", "ambush", "ambush", func(m table) { m.hero(0).enrage(); m.Run(duration(furyTime + 1)) }, [2]int{50, 33}},
	} {
		m := lineUp(t, seat(0, "ranger", c.shooter), seat(1, "ranger", c.target))
		if c.prepare != nil {
			c.prepare(m)
		}
		for _, h := range m.Game.heroes {
			h.Health = 50
			h.engage()
		}
		m.cast(0, Shot, m.hero(1).Pos)
		want(t, c.name, [2]int{m.hero(0).Health, m.hero(1).Health}, c.health)
	}
}

func TestAPhoenixIsSavedOnce(t *testing.T) {
	m := lineUp(t, ranger, seat(1, "ranger", "phoenix"))
	for _, state := range []State{Ready, Dead} {
		m.Game.strike(blow{from: &m.hero(0).fighter, to: &m.hero(1).fighter, damage: 999})
		want(t, "the phoenix", m.hero(1).State, state)
	}
}
