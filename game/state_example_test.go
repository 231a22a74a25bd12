package game_test

import (
	"fmt"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

type Stick struct {
	DX, DY int8 `sync:"min=-1,max=1"`
}

type Runner struct {
	X, Y float32 `sync:"position,step=0.01"`
	Gold int32   `sync:"owner"`
}

type Race struct{ runners []*Runner }

func NewRace(w *game.World) *Race {
	race := &Race{}
	for seat := range w.Seats {
		_, runner := game.Spawn(w, seat, Runner{Y: float32(seat), Gold: 5})
		race.runners = append(race.runners, runner)
	}
	return race
}

func (r *Race) Tick(t *game.Tick[Stick]) {
	for seat, in := range t.Inputs() {
		r.runners[seat].X += float32(in.DX) * 4 * t.Seconds() // assigning is enough
		if r.runners[seat].X >= 10 {
			t.End(1+seat, 2-seat)
		}
	}
}

func ExampleStateSync() {
	race := game.StateSync("race", NewRace, game.Spawns[Runner](), game.Sight(20)) // for skirmish.Main

	match, _ := gametest.NewState[*Race](race, gametest.Options{RoundTrip: 100 * time.Millisecond, Loss: 0.2})
	_ = match.Players[0].Steer(Stick{DX: 1})
	result, _ := match.Finish()
	for id, runner := range game.All[Runner](match.Players[1]) {
		fmt.Printf("%d: at %.0f with %d gold\n", id, runner.X, runner.Gold)
	}
	fmt.Println(result.Ranks)
	// Output:
	// 1: at 10 with 0 gold
	// 2: at 0 with 5 gold
	// [1 2]
}
