// Package rules is the arena as the node runs it, with its bot.
//
// Read entities.go and messages.go first: they are all that clients know. The types in lower
// case, such as hero, wrap an entity with what only the node needs.
package rules

import (
	"io/fs"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/aoi"
	"github.com/skirmish/skirmish/kit/event"
)

// Define returns the game. The bot takes the seats that nobody
// wants within five seconds, and plays for whoever is away or has left, until a waiting player takes over.
func Define(pages fs.FS) game.Definition {
	return game.StateSync("arena", New,
		game.Teams(2, 5), game.FrameRate(tickRate), game.Sight(sight), game.CheckQueue(checkQueue),
		game.Spawns[Map](), game.Spawns[Class](), game.Spawns[Score](), game.Spawns[Shrine](), game.Spawns[Player](),
		game.Spawns[Hero](), game.Spawns[Monster](), game.Spawns[Zone](), game.Spawns[Loot](),
		game.Accepts((*Arena).Cast), game.Accepts((*Arena).Rally),
		game.Emits[Started](), game.Emits[Landed](), game.Emits[Hit](), game.Emits[Killed](),
		game.Emits[Captured](), game.Emits[Looted](), game.Emits[Rallied](),
		game.PlayedBy(newBot), game.BotFill(5*time.Second), game.StandIn(0), game.Backfill(), game.Pages(pages),
	)
}

const (
	tickRate    = 20
	tick        = time.Second / tickRate
	tickSeconds = 1.0 / tickRate
)

// Arena is one match, on the node.
type Arena struct {
	*game.World
	// bus carries what happens in a fight to passives, loot and statistics.
	bus event.Bus

	ground   *Map
	score    *Score
	heroes   []*hero // by seat
	monsters []*monster
	fighters []*fighter // of both
	zones    []zone

	senses aoi.Space[*fighter]
	moves  []aoi.Move[*fighter] // scratch
}

// New sets a match up. It panics, which voids the match and logs why, if the queue does not fit the game.
func New(w *game.World) *Arena {
	chosen := must(readSettings(w.Match))
	a := &Arena{World: w, senses: must(aoi.NewGrid[*fighter](alertSenses, nil))}
	_, a.ground = game.Spawn(w, game.Nobody, newMap())
	_, a.score = game.Spawn(w, game.Nobody, Score{Goal: chosen.Goal, EndsAt: chosen.Seconds})
	for _, area := range shrines {
		game.Spawn(w, game.Nobody, Shrine{Area: area, Team: NoTeam})
	}
	for _, class := range classes {
		game.Spawn(w, game.Nobody, class)
	}
	for seat := range w.Seats {
		a.addHero(seat)
	}
	for _, camp := range camps {
		a.addMonster(camp)
	}
	a.keepStatistics()
	event.Subscribe(&a.bus, a.scoreKill)
	return a
}

// Tick advances the match. Whatever it assigns to an entity reaches those who see it.
func (a *Arena) Tick(t *game.Tick[Input]) {
	a.welcome(t)
	for seat, in := range t.Inputs() {
		Move(a.heroes[seat].Hero, in, a.ground, tickSeconds)
	}
	a.perceive()
	for _, m := range a.monsters {
		m.update()
	}
	a.updateZones()
	for _, h := range a.heroes {
		h.update()
	}
	a.updateLoot()
	a.updateShrines()
	if t.Number%tickRate == 0 {
		a.payShrines()
	}
	if points := a.score.Points; max(points[0], points[1]) >= a.score.Goal || a.now() >= a.score.EndsAt {
		a.End(rank(points[0], points[1]), rank(points[1], points[0]))
	}
}

func rank(ours, theirs int) int {
	if ours < theirs {
		return 2
	}
	return 1
}

func (a *Arena) now() float64 { return a.Time().Seconds() }

// check and must are for errors that nothing a player does can cause. A panic ends its own room alone.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
