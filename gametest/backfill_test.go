package gametest_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/internal/node/statesync"
	"github.com/skirmish/skirmish/internal/replay"
)

func TestAJoinerTakesOverFromALeaverAndTheirStandIn(t *testing.T) {
	m := startField(t, gametest.Options{RoundTrip: 80 * time.Millisecond}, game.Teams(3, 1), game.StandIn(0))
	var heard []string
	m.Game.script = func(tick *game.Tick[stick]) {
		for _, e := range tick.Events {
			if e.Seat == 0 && e.Kind != game.Input && e.Kind != game.BotInput {
				heard = append(heard, fmt.Sprint(e.Kind, tick.Seats[0].Name, string(tick.Seats[0].Data)))
			}
		}
	}
	var joins []int
	game.OnJoin(m.Players[1].Scene, func(seat int) { joins = append(joins, seat) })
	if _, err := m.Backfill(0, game.Seat{}); !errors.Is(err, gametest.ErrNoVacancy) {
		t.Fatalf("a seat that is taken: %v", err)
	}
	m.Players[0].Surrender()
	m.Players[2].Disconnect()
	m.Run(time.Second)
	joiner, err := m.Backfill(0, game.Seat{Name: "Ada", Data: []byte("7")})
	if err != nil {
		t.Fatal(err)
	}
	m.Run(statesync.KeyframeInterval)
	m.Players[1].Reconnect()
	m.Players[2].Reconnect()
	spectator, before := m.Watch(), m.Game.runner(0).X
	if err := joiner.Steer(stick{DX: 1}); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)

	if want := []string{fmt.Sprint(game.Forfeit), fmt.Sprint(game.BotIn), fmt.Sprint(game.Joined, "Ada7"), fmt.Sprint(game.BotOut, "Ada7")}; !slices.Equal(heard, want) {
		t.Errorf("the game heard %q, want %q", heard, want)
	}
	if m.Game.runner(0).X <= before || len(shown(joiner.Scene)) != 3 || !slices.Equal(joins, []int{0}) {
		t.Errorf("the joiner moved from %v to %v and sees %v; another heard of %v", before, m.Game.runner(0).X, shown(joiner.Scene), joins)
	}
	for _, p := range append(m.Players, spectator) {
		if seat := p.Seats[0]; seat.Name != "Ada" || (seat.Data != nil) != (p == joiner) {
			t.Errorf("seat %d is shown %+v", p.Seat, seat)
		}
	}

	m.Players[1].Surrender()
	m.Players[2].Surrender()
	if result, err := m.Finish(); err != nil || result.Ranks[0] != 1 || !slices.Equal(result.Forfeited, []int{1, 2}) {
		t.Errorf("the result is %+v, %v", result, err)
	}
	file, _ := m.Replay()
	r, err := replay.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	if joiners := r.Joiners(); r.Start.Seats[0].PlayerID != "player0" || len(joiners) != 1 || joiners[0].Player.Name != "Ada" {
		t.Errorf("the replay begins with %+v, and has the joiners %+v", r.Start.Seats[0], joiners)
	}
}

func TestAGameMayDeclineJoiners(t *testing.T) {
	m := startField(t, gametest.Options{}, game.Teams(3, 1))
	m.Players[0].Surrender()
	m.Run(time.Second)
	for _, wanted := range []bool{false, true} {
		m.Game.SetBackfill(wanted)
		if _, err := m.Backfill(0, game.Seat{}); errors.Is(err, gametest.ErrNoVacancy) == wanted {
			t.Errorf("wanted is %v, and the error %v", wanted, err)
		}
	}
}
