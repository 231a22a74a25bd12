// Command record writes replays of bots' duels into a folder, for the TypeScript simulation to match.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/skirmish/skirmish/examples/tanks"
	"github.com/skirmish/skirmish/gametest"
)

func main() {
	for i := range uint64(24) {
		seed := i * 0x9e3779b97f4a7c15 // fills both halves of the seed
		match, err := gametest.New[*tanks.World, tanks.Input](tanks.Game, gametest.Options{Seed: seed, RoundTrip: time.Duration(i) * 20 * time.Millisecond})
		if err != nil {
			log.Fatal(err)
		}
		if i > 0 { // the first runs to the time limit
			match.Autoplay()
		}
		_, finishErr := match.Finish()
		file, err := match.Replay()
		if err := errors.Join(finishErr, err, os.WriteFile(filepath.Join(os.Args[1], fmt.Sprint(i, ".replay")), file, 0o644)); err != nil {
			log.Fatal(err)
		}
	}
}
