package gametest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

func Example() {
	race := game.Lockstep("race", NewRace)
	match, err := gametest.New[*Race, Stride](race, gametest.Options{RoundTrip: 80 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	match.Players[0].Send(Stride{Pace: 2})
	match.Players[1].Send(Stride{Pace: 1})
	match.Run(2500 * time.Millisecond)
	match.Players[1].State().Runners[1].Distance += 100 // a cheat

	result, err := match.Finish()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %+v\n", result.Ranks, result.Flags)
	// Output: [1 2] [{Seat:1 Offence:desync Frame:45}]
}
