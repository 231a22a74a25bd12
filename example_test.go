package skirmish_test

import (
	"context"
	"fmt"

	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/game"
)

// This is a whole server. Start it with `go run . serve`.
func Example() {
	skirmish.Main(game.Relay("rts", game.Teams(2, 3)))
}

// A program with a command line of its own chooses the arguments.
func ExampleRun() {
	args := []string{"replay", "verify", "examples/tanks/testdata/duel.replay"}
	fmt.Println("exit code", skirmish.Run(context.Background(), args, tanks.Game))
	// Output:
	// ok: 135 frames run, 135 checksums match, and the last is 36b1cc3c
	// exit code 0
}
