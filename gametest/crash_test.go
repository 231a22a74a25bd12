package gametest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/internal/replay"
)

func TestALockstepMatchPlaysOnAfterCrashes(t *testing.T) {
	for name, options := range map[string][]game.Option{"verified": nil, "relay": {game.Relayed()}} {
		race := game.Lockstep("race", NewRace, options...)
		m, err := gametest.New[*Race, Stride](race, gametest.Options{RoundTrip: 100 * time.Millisecond, Predict: true})
		if err != nil {
			t.Fatal(err)
		}
		m.Autoplay()
		m.Run(3 * time.Second)
		m.Players[1].Restart() // from a snapshot, if the node has the game
		m.Run(time.Second)
		before := m.Players[0].View().Frame
		err = m.Crash(2 * time.Second)
		if m.Run(time.Second); m.Players[0].View().Frame < before+10 || m.Players[0].View().Frame > before+20 {
			t.Errorf("%s: a second after going back to frame %d, the player shows frame %d", name, before, m.Players[0].View().Frame)
		}
		err = errors.Join(err, m.Crash(0), m.Crash(300*time.Millisecond))
		result, finishErr := m.Finish()
		file, _ := m.Replay()
		sum, verifyErr := gametest.Verify(race, file)
		if err := errors.Join(err, finishErr, verifyErr); err != nil || result.Outcome != game.Finished || len(result.Flags)+len(result.Forfeited) > 0 {
			t.Fatalf("%s: %+v, %v", name, result, err)
		}
		for seat, p := range m.Players {
			if p.State().Checksum() != sum {
				t.Errorf("%s: seat %d ended in another state than the replay", name, seat)
			}
		}
	}
}

func TestACrashNamesASimulationThatRunsDifferently(t *testing.T) {
	runs := uint64(0)
	m, _ := gametest.New[*Race, Stride](game.Lockstep("race", func(match game.Match) *Race {
		runs++
		match.Seed = runs / 4 // the node and both players agree, and the next does not
		return NewRace(match)
	}), gametest.Options{})
	m.Run(time.Second)
	if err := m.Crash(0); err == nil || !strings.Contains(err.Error(), "frame 1 has another checksum") {
		t.Errorf("got %v", err)
	}
}

func TestAMatchOfStateSyncPlaysOnAfterACrash(t *testing.T) {
	m, err := gametest.NewState[*mine](mineGame("", game.Teams(2, 3)), gametest.Options{RoundTrip: 100 * time.Millisecond, Loss: 0.1})
	if err != nil {
		t.Fatal(err)
	}
	player, spectator := m.Players[0], m.Watch()
	err = errors.Join(player.Steer(Drill{1}), player.Command(Blast{Fuse: 20}, nil))
	m.Run(time.Second)
	m.Players[1].Disconnect()
	m.Players[2].Surrender() // it arrives in the time that is lost
	x := m.Game.miners[0].X
	if err = errors.Join(err, m.Crash(2*time.Second)); m.Game.miners[0].X != x || m.Game.blasts != 0 {
		t.Errorf("the miner is at %v and not %v, after %d blasts", m.Game.miners[0].X, x, m.Game.blasts)
	}
	m.Run(500 * time.Millisecond)
	for _, viewer := range []*gametest.StatePlayer{player, spectator} {
		for range game.All[Ore](viewer) {
			t.Error("the ore of the lost time is still on show")
		}
		if seen, now := game.Get[Miner](viewer, 1).X, m.Game.miners[0].X; seen <= x || seen > now+0.5 {
			t.Errorf("the miner went from %v to %v, and is seen at %v", x, now, seen)
		}
	}

	result, finishErr := m.Finish()
	file, _ := m.Replay()
	record, _ := replay.Decode(file)
	played, playErr := record.Play()
	if err := errors.Join(err, finishErr, playErr); err != nil || !slices.Equal(result.Forfeited, []int{2, 1}) || m.Game.blasts != 1 {
		t.Errorf("%+v after %d blasts, %v", result, m.Game.blasts, err)
	}
	if want := (replay.Played{First: 1, Last: 200, Events: 1, Entities: 7}); played != want {
		t.Errorf("the replay has %+v, want %+v", played, want)
	}
}

func TestACrashSaysWhyAMatchWouldBeVoid(t *testing.T) {
	for want, definition := range map[string]game.Definition{
		"needs the methods of game.Resumable":                 game.StateSync("a", func(*game.World) still { return still{} }),
		"cannot be saved: the game's Snapshot failed: no ink": mineGame("failure"),
	} {
		m, _ := gametest.NewState[any](definition, gametest.Options{})
		if err := m.Crash(0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word of %q", err, want)
		}
	}
}

type still struct{}

func (still) Tick(*game.Tick[Drill]) {}
