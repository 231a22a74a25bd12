package loop_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/skirmish/skirmish/kit/loop"
)

// A server room: 20 ticks a second, input in between, and a timer that ends the match.
func Example() {
	inbox := make(chan string, 8)
	inbox <- "jump"

	room, err := loop.New(loop.Config[string]{
		Interval: 50 * time.Millisecond,
		Pacing:   loop.CatchUp,
		Tick:     func(t loop.Tick) { fmt.Println("tick", t.Number, t.Delta) },
		Inbox:    inbox,
		Input:    func(command string) { fmt.Println("input", command) },
		Clock:    &loop.VirtualClock{}, // leave it out to run in real time
	})
	if err != nil {
		log.Fatal(err)
	}
	room.After(120*time.Millisecond, room.Stop)
	fmt.Println(room.Run(context.Background()))
	// Output:
	// input jump
	// tick 1 50ms
	// tick 2 50ms
	// <nil>
}

// A client that simulates 10 times a second and draws 40 times, between the last two states.
func Example_interpolation() {
	var previous, current float64
	client, err := loop.New(loop.Config[struct{}]{
		Interval:       100 * time.Millisecond,
		Pacing:         loop.Interpolate,
		RenderInterval: 25 * time.Millisecond,
		Tick:           func(loop.Tick) { previous, current = current, current+8 },
		Render:         func(fraction float64) { fmt.Print(previous+(current-previous)*fraction, " ") },
		Clock:          &loop.VirtualClock{},
	})
	if err != nil {
		log.Fatal(err)
	}
	client.After(260*time.Millisecond, client.Stop)
	_ = client.Run(context.Background())
	// Output: 0 0 0 0 0 2 4 6 8 10 12
}
