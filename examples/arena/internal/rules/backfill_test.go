package rules

import (
	"errors"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

func TestAJoinerGetsTheLeaversHeroUntilTheLastCall(t *testing.T) {
	m := start(t, gametest.Options{Seats: []game.Seat{ranger, ranger, rival}, Settings: []byte(`{"seconds": 5}`)})
	m.hero(0).player.Deaths = 3
	m.Players[0].Surrender()
	m.Run(time.Second)
	joiner := must(m.Backfill(0, game.Seat{Name: "Ada"}))
	m.Run(time.Second)
	want(t, "the joiner's hero", joiner.Avatar(), m.hero(0).id)
	want(t, "their deaths", m.hero(0).player.Deaths, 0)

	joiner.Surrender()
	m.Run(2500 * time.Millisecond)
	_, err := m.Backfill(0, game.Seat{})
	want(t, "it is too late", errors.Is(err, gametest.ErrNoVacancy), true)
}
