package game_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
)

type foggy struct{ Race }

func (*foggy) Hides(int, *Runner) bool { return true }

type secret struct {
	Card int8 `sync:"owner"`
}

type wordy struct{}

func (wordy) Tick(*game.Tick[struct{ Keys [30]bool }]) {}

// The first two miss Resumable, and the third keeps what cannot be saved.
type (
	halfSaved struct{ Race }
	misSaved  struct{ Race }
	keeper    struct{ Race }
	kept      struct{ then func() }
)

func (*halfSaved) Snapshot() (int, error) { return 0, nil }
func (*misSaved) Snapshot() (int, error)  { return 0, nil }
func (*misSaved) Restore(int8) error      { return nil }
func (*keeper) Snapshot() (kept, error)   { return kept{then: nil}, nil }
func (*keeper) Restore(kept) error        { return nil }

func TestBadStateSyncDefinitionsAreNamed(t *testing.T) {
	race := func(options ...game.Option) game.Definition { return game.StateSync("race", NewRace, options...) }
	for want, definition := range map[string]game.Definition{
		"entity struct.Friend has type *game_test.Runner": race(game.Spawns[struct{ Friend *Runner }]()),
		"entity Runner is registered twice":               race(game.Spawns[Runner](), game.Spawns[Runner]()),
		"event secret.Card is tagged for the team or":     race(game.Emits[secret]()),
		"first argument is the game, a *game_test.Race":   race(game.Accepts(func(*foggy, int, Stick) error { return nil })),
		"returns the game's input, a game_test.Stick":     race(game.PlayedBy(func(*game.Scene) func() Runner { return nil })),
		"give it one with game.PlayedBy":                  race(game.BotFill(time.Second)),
		"the sight is -1":                                 race(game.Sight(-1)),
		"the budget is 10 bytes":                          race(game.Budget(10)),
		"the rewind limit is 2s":                          race(game.RewindLimit(2 * time.Second)),
		"ChecksumEvery is for lockstep":                   race(game.ChecksumEvery(1)),
		"VoteLimit is for lockstep":                       race(game.VoteLimit(time.Second)),
		"CheckQueue: the function is nil":                 race(game.CheckQueue(nil)),
		"Relayed is for lockstep":                         race(game.Relayed()),
		"Sight is for games of state sync":                game.Relay("a", game.Sight(1)),
		"must be Hides(seat int, id game.ID) bool":        game.StateSync("a", func(*game.World) *foggy { return nil }),
		"halfSaved needs both Snapshot() (S, error)":      game.StateSync("a", func(*game.World) *halfSaved { return nil }),
		"misSaved needs both Snapshot() (S, error)":       game.StateSync("a", func(*game.World) *misSaved { return nil }),
		"game_test.kept.then cannot be saved":             game.StateSync("a", func(*game.World) *keeper { return nil }),
		"takes 30 words of 4 bytes; the limit is 22":      game.StateSync("a", func(*game.World) wordy { return wordy{} }),
	} {
		if err := gamedef.Of(definition).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}
