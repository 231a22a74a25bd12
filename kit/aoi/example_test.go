package aoi_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/skirmish/skirmish/kit/aoi"
)

func Example() {
	space, err := aoi.NewGrid(10, func(e aoi.Event[string]) {
		if e.Entered {
			fmt.Println(e.Watcher, "sees", e.Target)
		} else {
			fmt.Println(e.Watcher, "loses", e.Target)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		space.Enter("scout", 0, 0, 10),
		space.Enter("troll", 8, 0, 3),
		space.Move("scout", 6, 0),
	)
	fmt.Println(space.AppendWatchers(nil, "scout"), err)

	if err := space.MoveAll([]aoi.Move[string]{{ID: "scout", X: 4}, {ID: "troll", X: 9}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// scout sees troll
	// troll sees scout
	// [troll] <nil>
	// troll loses scout
}
