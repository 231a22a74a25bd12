package gametest_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

func TestKeepSecretsShowsSpectatorsWhatEverySeatSees(t *testing.T) {
	const sight = 200
	// watch plays the same match each time, but for its secrets.
	watch := func(secrets uint64) (sent, replay []byte) {
		m := startField(t, gametest.Options{TeamSize: 2}, game.KeepSecrets(), game.Sight(sight))
		f, spectator := m.Game, m.Watch()
		spectator.Tap = func(message []byte) { sent = append(sent, message...) }
		var heard []string
		game.OnEvent(spectator.Scene, func(s shout) { heard = append(heard, s.Text) })

		open, hidden := rand.New(rand.NewPCG(1, 0)), rand.New(rand.NewPCG(secrets, 1))
		f.script = func(*game.Tick[stick]) {
			f.stir(open)
			f.stirSecrets(hidden, -1)
		}
		m.Run(4 * time.Second)
		f.script = nil
		cloaked, _ := game.Spawn(f.World, 0, runner{Cloak: true})
		f.Emit(game.ToSeat(0), shout{"seat"})
		f.Emit(game.ToTeam(1), shout{"team"})
		f.Emit(game.ToViewers(cloaked), shout{"viewers"})
		f.Emit(game.ToAll(), shout{"all"})
		m.Run(time.Second)

		want := f.allowed(-1, sight)
		all := len(want)
		for seat := range f.Seats {
			seen := f.allowed(seat, sight)
			maps.DeleteFunc(want, func(id game.ID, _ runner) bool { _, ok := seen[id]; return !ok })
		}
		for id, r := range want {
			r.Gold, r.Plan, r.Pouch[0].Price = 0, 0, 0
			want[id] = r
		}
		if got := shown(spectator.Scene); len(want) == 0 || len(want) == all || !reflect.DeepEqual(got, want) || !slices.Equal(heard, []string{"all"}) {
			t.Errorf("of %d runners the spectator sees\n%v, want\n%v, and hears %q", all, got, want, heard)
		}
		replay, err := m.Replay()
		if err != nil {
			t.Fatal(err)
		}
		return sent, replay
	}
	sent, replay := watch(1)
	otherSent, otherReplay := watch(2)
	if !bytes.Equal(sent, otherSent) {
		t.Error("the spectator's bytes depend on the secrets")
	}
	if bytes.Equal(replay, otherReplay) {
		t.Error("the replay lacks the secrets")
	}
}
