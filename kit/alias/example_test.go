package alias_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/skirmish/skirmish/kit/alias"
)

func Example() {
	type drop struct {
		name   string
		weight int
	}
	loot, err := alias.NewTable(
		[]drop{{"coin", 70}, {"potion", 25}, {"sword", 5}, {"crown", 0}},
		func(d drop) int { return d.weight },
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loot.Probabilities())

	rng := rand.NewPCG(1, 2)
	counts := map[string]int{}
	for range 1000 {
		counts[loot.Draw(rng).name]++
	}
	fmt.Println(counts)
	// Output:
	// [7/10 1/4 1/20 0/1]
	// map[coin:681 potion:263 sword:56]
}
