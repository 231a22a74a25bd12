package tanks_test

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/kit/fixed"
)

var record = flag.Bool("record", false, "write testdata/duel.replay again, for a new logic version")

func duel(options gametest.Options) *gametest.Match[*tanks.World, tanks.Input] {
	match, err := gametest.New[*tanks.World, tanks.Input](tanks.Game, options)
	if err != nil {
		log.Fatal(err)
	}
	return match
}

func Example() {
	match := duel(gametest.Options{})
	match.Players[1].Autoplay(true) // against a player who does nothing
	result, _ := match.Finish()
	fmt.Println(result.Outcome, result.Ranks)
	fmt.Printf("%s\n", result.Data[1])
	// Output:
	// finished [2 1]
	// {"health":8,"seconds":14,"knockout":true}
}

func TestSync(t *testing.T) {
	if err := gametest.CheckSync(t, tanks.Game, gametest.Options{}); err != nil {
		t.Fatal(err)
	}
}

// .ci/determinism runs this on other processors.
func TestRecordedMatch(t *testing.T) {
	const path, want = "testdata/duel.replay", 0x36b1cc3c
	if *record {
		match := duel(gametest.Options{Seed: 5, RoundTrip: 150 * time.Millisecond, Jitter: 50 * time.Millisecond})
		match.Autoplay()
		match.Players[0].Disconnect()
		match.Run(2 * time.Second)
		match.Players[0].Reconnect()
		_, _ = match.Finish()
		file, _ := match.Replay()
		_ = os.WriteFile(path, file, 0o644)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	sum, err := gametest.Verify(tanks.Game, file)
	if err != nil || sum != want {
		t.Fatalf("checksum = %#08x, %v; want %#08x", sum, err, uint32(want))
	}
	t.Logf("%s/%s ends on checksum %08x", runtime.GOOS, runtime.GOARCH, sum)
}

func TestBotsFightItOut(t *testing.T) {
	var wins [2]int
	for seed := range uint64(12) {
		match := duel(gametest.Options{Seed: seed, RoundTrip: 100 * time.Millisecond, Predict: seed%2 == 0})
		match.Autoplay()
		result, err := match.Finish()
		world := match.Players[0].State()
		if err != nil || result.Outcome != game.Finished || len(result.Flags) > 0 || world.Frame == tanks.TimeLimit {
			t.Fatalf("seed %d: %+v, %v at frame %d", seed, result, err, world.Frame)
		}
		wins[result.Ranks[0]-1]++
	}
	if min(wins[0], wins[1]) == 0 {
		t.Fatalf("wins = %v", wins)
	}
}

// play holds seat 0's controls for some frames.
func play(w *tanks.World, controls tanks.Input, frames int) *tanks.World {
	for range frames {
		w.Step(game.Frame[tanks.Input]{Events: []game.Event[tanks.Input]{{Kind: game.Input, Input: controls}}})
	}
	return w
}

// placed starts a world, with seat 0 on team 1, and the tanks on the open top row if asked.
func placed(x ...int) *tanks.World {
	w := tanks.New(game.Match{Teams: 2, Seats: []game.Seat{{Team: 1}, {Team: 0}}})
	for seat, x := range x {
		w.Tanks[seat].Pos = fixed.V(x, 2)
	}
	return w
}

func TestRules(t *testing.T) {
	if pos := play(placed(), tanks.Input{X: -128}, 30).Tanks[0].Pos; pos.X < fixed.One+tanks.Radius || pos.X > 2*fixed.One {
		t.Errorf("driving into a wall ends at %v", pos)
	}
	if pos := play(placed(3, 6), tanks.Input{X: 127}, 30).Tanks[0].Pos; pos.X > 6*fixed.One-2*tanks.Radius || pos.X < 5*fixed.One {
		t.Errorf("driving into a tank ends at %v", pos)
	}
	if w := play(placed(), tanks.Input{Fire: true}, 100); w.Tanks[1].Health != tanks.MaxHealth {
		t.Error("a shot passed through a wall")
	}
	if w := play(placed(3, 9), tanks.Input{Fire: true}, 96); fmt.Sprint(w.Ranks()) != "[2 1]" {
		t.Errorf("eight hits give ranks %v", w.Ranks())
	}
	if w := play(placed(), tanks.Input{}, tanks.TimeLimit); fmt.Sprint(w.Ranks()) != "[1 1]" || w.Pickup.Kind == tanks.NoPickup {
		t.Errorf("a peaceful match ends with ranks %v and pickup %v", w.Ranks(), w.Pickup)
	}
	for kind, left := range map[tanks.PickupKind][2]uint8{tanks.Repair: {3, 6}, tanks.RapidFire: {1, 5}} {
		w := placed(3, 5)
		w.Tanks[0].Health, w.Pickup = 1, tanks.Pickup{Kind: kind, Pos: w.Tanks[0].Pos}
		play(play(w, tanks.Input{}, 1), tanks.Input{Fire: true}, 15)
		if got := [2]uint8{w.Tanks[0].Health, w.Tanks[1].Health}; got != left || w.Pickup.Kind != tanks.NoPickup {
			t.Errorf("after pickup %d the tanks' health is %v, want %v", kind, got, left)
		}
	}
}
