package rules

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

func TestAMatchRestoredAtAnyTickGoesOnAsTheUnbrokenOne(t *testing.T) {
	seats := []game.Seat{
		seat(0, "ranger", "ambush"), seat(0, "knight", "phoenix"), seat(0, "mystic", "vampire"),
		seat(1, "ranger", "phoenix"), seat(1, "knight", "thorns"), {Team: 1, Bot: true},
	}
	if err := gametest.CheckResume(Define(nil), gametest.Options{Seed: 1, Seats: seats, Settings: []byte(`{"seconds": 16}`)}); err != nil {
		t.Fatal(err)
	}
}

// Bots seldom come to these.
func TestRareStatesAreRestored(t *testing.T) {
	m := lineUp(t, seat(0, "ranger", "phoenix"), rival)
	run := func(d time.Duration) {
		t.Helper()
		if err := m.CheckResume(d); err != nil {
			t.Fatal(err)
		}
	}
	wolf, wisp, h := m.monster(&wolves), m.monster(&wisps), m.hero(0)
	first := wolf.id
	m.Game.strike(blow{from: &h.fighter, to: &wolf.fighter, damage: 999})
	m.Game.strike(blow{from: &h.fighter, to: &wisp.fighter, damage: 1})
	m.Game.strike(blow{from: &wisp.fighter, to: &h.fighter, damage: 999})
	h.enrage()
	h.Pos, h.Health, wolf.returnsAt = wisp.home.Add(meadow.Limit(5)), 5, m.Game.now()+1
	check(m.Players[0].Command(Cast{Slot: Shot, Target: wisp.home}, nil))
	run(4 * time.Second)
	want(t, "the fury's shot landed", h.stats.Hits, 1)
	want(t, "the phoenix was resting", h.player.Deaths, 1)
	want(t, "the wolf returned", wolf.alive() && wolf.id != first, true)
}
