package gametest_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

func TestClientsConvergeAtAnyRateAndRoundTrip(t *testing.T) {
	const sight = 120.3
	for _, rate := range []int{1, 3, 120} {
		for seed, roundTrip := range []time.Duration{0, 600 * time.Millisecond, 3 * time.Second} {
			for _, loss := range []float64{0, 0.3} {
				m := startField(t, gametest.Options{RoundTrip: roundTrip, Jitter: roundTrip / 4, Loss: loss}, game.FrameRate(rate), game.Teams(2, 2), game.Sight(sight))
				rng, ticks := rand.New(rand.NewPCG(uint64(seed), 3)), func(n int) time.Duration { return time.Duration(n) * time.Second / time.Duration(rate) }
				m.Game.script = func(*game.Tick[stick]) {
					m.Game.stir(rng)
					m.Game.stirSecrets(rng, -1)
					if id := game.ID(6 + rng.IntN(10)); m.Game.Owner(id) == 0 {
						m.Game.SetOwner(id, 2)
					}
				}
				m.Run(ticks(40) + roundTrip)
				m.Game.script = nil
				m.Run(ticks(20) + 4*roundTrip + time.Second)
				for _, p := range m.Players {
					if !reflect.DeepEqual(shown(p.Scene), m.Game.allowed(p.Seat, sight)) {
						t.Fatalf("at rate %d, a round trip of %v and a loss of %v, seat %d shows another state", rate, roundTrip, loss, p.Seat)
					}
				}
			}
		}
	}
}

func TestTheEndIsShownAtTheLowestRate(t *testing.T) {
	m := startField(t, gametest.Options{}, game.FrameRate(1))
	m.Game.script = func(t *game.Tick[stick]) {
		if m.Game.runner(0).Big++; t.Number == 5 {
			t.End(1, 2)
		}
	}
	if _, err := m.Finish(); err != nil || shown(m.Players[1].Scene)[1].Big != 5 {
		t.Errorf("the player ends with %v, %v", shown(m.Players[1].Scene), err)
	}
}

func TestAFloodOfSpawnsStarvesNeitherChangesNorRemovals(t *testing.T) {
	m := startField(t, gametest.Options{RoundTrip: 100 * time.Millisecond}, game.Budget(2000))
	var sparks []game.ID
	m.Game.script = func(t *game.Tick[stick]) {
		m.Game.score.Hits = t.Number
		for range 20 {
			id, _ := game.Spawn(t.World, game.Nobody, runner{X: 500, Y: 500, Big: math.MaxInt64 / 3})
			if sparks = append(sparks, id); len(sparks) > 200 {
				t.Remove(sparks[0])
				sparks = sparks[1:]
			}
		}
	}
	m.Run(20 * time.Second)
	p := m.Players[0]
	if s, runners := game.Get[score](p, 3), len(shown(p.Scene)); s == nil || s.Hits < m.Game.score.Hits-40 || runners > 200 {
		t.Errorf("at tick %d the client shows the score %v and %d runners", m.Game.score.Hits, s, runners)
	}
}

func TestWhichEntityIsTheAvatar(t *testing.T) {
	m := startField(t, gametest.Options{}, game.Sight(5))
	w := m.Game.World
	spawn := func(seat int) game.ID {
		id, _ := game.Spawn(w, seat, runner{X: 900})
		return id
	}
	expect := func(when string, want ...game.ID) {
		t.Helper()
		if got := []game.ID{w.Avatar(0), w.Avatar(1)}; !slices.Equal(got, want) {
			t.Errorf("%s the avatars are %v, want %v", when, got, want)
		}
	}
	w.SetOwner(1, 1)
	expect("after one is captured", 0, 2)
	m.Game.runner(1).X, game.Get[runner](w, 1).X = 50, 50
	if m.Run(time.Second); len(shown(m.Players[0].Scene)) != 0 {
		t.Errorf("its old owner still sees %v", shown(m.Players[0].Scene))
	}
	w.SetOwner(1, 0)
	expect("after it is given back", 1, 2)
	w.Look(0, 0, 0)
	spawn(0)
	expect("after a look and a spawn", 0, 2)
	w.Follow(0, 2)
	w.SetOwner(2, game.Nobody)
	expect("after a followed one changes hands", 2, 0)
	w.Remove(2)
	expect("after a respawn", spawn(0), spawn(1))
}

func TestAPlayerMayReturnJustAfterATestSpawns(t *testing.T) {
	m := startField(t, gametest.Options{})
	m.Run(time.Second)
	id, _ := game.Spawn(m.Game.World, game.Nobody, runner{Big: 7})
	m.Players[0].Restart()
	if m.Run(time.Second); shown(m.Players[0].Scene)[id].Big != 7 {
		t.Errorf("the player sees %v", shown(m.Players[0].Scene))
	}
}

func TestACallbackAddedByACallbackSeesEachSpawnOnce(t *testing.T) {
	m := startField(t, gametest.Options{})
	p, spawns := m.Players[0], map[game.ID]int{}
	game.OnSpawn(p.Scene, func(id game.ID, _ *runner) {
		if id == 1 {
			game.OnSpawn(p.Scene, func(id game.ID, _ *runner) { spawns[id]++ })
		}
	})
	if m.Run(time.Second); !reflect.DeepEqual(spawns, map[game.ID]int{1: 1, 2: 1}) {
		t.Errorf("the spawns were %v", spawns)
	}
}

func TestAPredictedAvatarNeverGoesBackInTime(t *testing.T) {
	for name, end := range map[string]func(*game.World){
		"removed":  func(w *game.World) { w.Remove(1) },
		"captured": func(w *game.World) { w.SetOwner(1, 1) },
	} {
		m := startField(t, gametest.Options{RoundTrip: 150 * time.Millisecond})
		p, r := m.Players[0], m.Game.runner(0)
		game.Predict(p.Scene, walk)
		m.Game.script = func(t *game.Tick[stick]) {
			if r.Big++; t.Number == 20 {
				end(t.World)
			}
		}
		game.OnChange(p.Scene, func(_ game.ID, before, after *runner) {
			if after.Big < before.Big {
				t.Errorf("%s, it went from tick %d back to %d", name, before.Big, after.Big)
			}
		})
		m.Run(2 * time.Second)
		if last, there := shown(p.Scene)[1]; there != (name == "captured") || there && last.Big < 30 {
			t.Errorf("%s, the player ends with %v", name, shown(p.Scene))
		}
	}
}

func TestLossInABusyRoomCostsNoMovement(t *testing.T) {
	m := startField(t, gametest.Options{RoundTrip: 100 * time.Millisecond, Loss: 0.3}, game.Budget(1<<20))
	for range 1000 {
		game.Spawn(m.Game.World, game.Nobody, runner{})
	}
	rng := rand.New(rand.NewPCG(1, 4))
	m.Game.script = func(t *game.Tick[stick]) {
		for id, r := range game.All[runner](t) {
			if id != t.Avatar(0) {
				r.Big = int64(rng.Uint64())
			}
		}
	}
	m.Players[1].Disconnect()
	_ = m.Players[0].Steer(stick{})
	m.Run(3 * time.Second) // standing still, the avatar has no change to send
	_ = m.Players[0].Steer(stick{DX: 1})
	if m.Run(3 * time.Second); m.Game.runner(0).X < 2.5*pace {
		t.Errorf("in 3 s the player ran %v", m.Game.runner(0).X)
	}
}

func TestThePredictedAvatarFirstShowsWithItsWorld(t *testing.T) {
	m := startField(t, gametest.Options{})
	p, alone := m.Players[0], true
	game.Predict(p.Scene, walk)
	game.OnSpawn(p.Scene, func(id game.ID, _ *runner) {
		if id == p.Avatar() {
			alone = game.Get[score](p, 3) == nil
		}
	})
	if m.Run(time.Second); alone {
		t.Error("the avatar was shown before the rest of its first tick")
	}
}
