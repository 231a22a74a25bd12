// Command train teaches the wisp to sting a hero and dodge its shots. Then it compares the
// result with random play, on duels that training never saw. Without -out it only compares.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/skirmish/skirmish/examples/arena/internal/wisp"
)

const reportDuels = 2000

func main() {
	out := flag.String("out", "", "the ONNX `file` to write; without one, the game's own network is reported on")
	generations := flag.Int("generations", 400, "how long to train")
	seed := flag.Uint64("seed", 1, "of the training")
	flag.Parse()

	trained := modelPilot(wisp.Trained)
	if *out != "" {
		n := train(*generations, *seed)
		if err := os.WriteFile(*out, n.onnx(), 0o644); err != nil {
			log.Fatal(err)
		}
		trained = n.pilot()
	}
	fmt.Printf("%-16s %8s %8s %8s\n", "wisp", "stings", "seconds", "dodged")
	report("trained", play(trained, freshSeeds, reportDuels))
	report("random thrust", play(randomPilot(), freshSeeds, reportDuels))
	report("random networks", playUntrained(reportDuels))
}

func train(generations int, seed uint64) network {
	rng := rand.New(rand.NewPCG(seed, 0))
	n := randomNetwork(rng, 0.3)
	for generation := range generations {
		if n = n.improve(rng); generation%20 == 0 {
			log.Printf("generation %d of %d: %.1f stings a duel", generation, generations, play(n.pilot(), 0, 100).fitness())
		}
	}
	return n
}

func randomPilot() pilot {
	rng := rand.New(rand.NewPCG(0, 1))
	return func([]float32) []float32 { return []float32{2*rng.Float32() - 1, 2*rng.Float32() - 1} }
}

// playUntrained gives each duel a new network, such as training starts from.
func playUntrained(duels int) (t tally) {
	rng := rand.New(rand.NewPCG(0, 2))
	for i := range uint64(duels) {
		t.duel(randomNetwork(rng, 0.3).pilot(), freshSeeds+i)
	}
	return t
}

func report(name string, t tally) {
	fmt.Printf("%-16s %8.1f %8.1f %7.0f%%\n", name, t.fitness(), t.ticks/t.duels/tickRate, 100*(1-t.hits/t.shots))
}
