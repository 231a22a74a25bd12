package gametest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
	"github.com/skirmish/skirmish/kit/fixed"
)

// flawed is a game with one mistake, which it makes from frame 40 on.
type flawed struct {
	flaw       string
	Frame, Sum int
	Shared     []int
	hidden     int
}

func (f *flawed) Step(frame game.Frame[uint8]) {
	for _, in := range frame.Inputs() {
		f.Sum += int(in)
	}
	if f.Frame = frame.Number; f.Frame < 40 {
		return
	}
	switch f.flaw {
	case "map":
		units := map[int]bool{}
		for id := range 500 {
			units[id] = true
		}
		for id := range units {
			f.Sum = (f.Sum*31 + id) % 1_000_003
		}
	case "nanoseconds":
		f.Sum += time.Now().Nanosecond()
	case "year":
		f.Sum += time.Now().Year()
	case "snapshot":
		f.hidden++
		f.Sum += f.hidden
	case "clone":
		f.Shared[0]++
		f.Sum += f.Shared[0]
	}
}

func (f *flawed) Bot(int, *fixed.Rand) (uint8, bool) {
	if f.flaw == "bot" && f.Frame >= 39 {
		f.Sum++
	}
	return 1, true
}

func (f *flawed) Ranks() []int {
	if f.Frame < 60 {
		return nil
	}
	return []int{1, 1}
}

func (f *flawed) Checksum() uint32          { return uint32(f.Sum) }
func (f *flawed) Snapshot() ([]byte, error) { return json.Marshal(f) }
func (f *flawed) Restore(b []byte) error    { return json.Unmarshal(b, f) }
func (f *flawed) Clone() *flawed            { return new(*f) }

func TestSyncNamesTheFirstFrameAndTheCause(t *testing.T) {
	for _, c := range []struct {
		flaw, cause string
		frame       int
	}{
		{"map", "range over a map", 40},
		{"nanoseconds", "the clock", 40},
		{"year", "reads the clock", 40},
		{"snapshot", "Snapshot or Restore", 41},
		{"clone", "Clone misses or shares", 40},
		{"bot", "Bot changes the state", 40},
	} {
		t.Run(c.flaw, func(t *testing.T) {
			start := func(game.Match) *flawed { return &flawed{flaw: c.flaw, Shared: []int{0}} }
			err := gametest.CheckSync(t, game.Lockstep("flawed", start, game.Relayed()), gametest.Options{})
			if text := fmt.Sprint(err); !strings.HasPrefix(text, fmt.Sprintf("frame %d differs", c.frame)) || !strings.Contains(text, c.cause) {
				t.Fatalf("error = %v, want frame %d and %q", err, c.frame, c.cause)
			}
		})
	}
}

// bare has only the required methods.
type bare struct{ inputs int }

func (b *bare) Step(frame game.Frame[[]byte]) { b.inputs += len(frame.Events) }
func (b *bare) Checksum() uint32              { return uint32(b.inputs) }
func (b *bare) Ranks() []int {
	if b.inputs < 100 {
		return nil
	}
	return []int{1, 2}
}

func TestSyncPassesSoundGames(t *testing.T) {
	for _, sound := range []game.Definition{game.Lockstep("race", NewRace), game.Lockstep("bare", func(game.Match) *bare { return &bare{} })} {
		if err := gametest.CheckSync(t, sound, gametest.Options{}); err != nil {
			t.Errorf("%s: %v", sound.Name(), err)
		}
	}
}
