package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
)

// A whole match. Start `skirmish serve`, then run this twice at once.
func Example() {
	ctx := context.Background()
	player, err := client.New(client.Options{Lobby: "http://127.0.0.1:7400"})
	if err != nil {
		log.Fatal(err)
	}
	room, err := player.Play(ctx, client.Ticket{Queue: "relay"})
	if err != nil {
		log.Fatal(err)
	}
	defer room.Close()

	_ = room.Send([]byte("hello"))
	for frame := range room.Frames(ctx) {
		for _, event := range frame.Events {
			if event.Kind == game.Input {
				fmt.Printf("frame %d: seat %d says %s\n", frame.Number, event.Seat, event.Input)
			}
		}
		if frame.Number == 30 {
			_ = room.Vote(1, 2) // team 0 won
		}
	}
	fmt.Println(room.Result(ctx))
}

func ExampleCode() {
	err := fmt.Errorf("play: %w", &client.Error{Status: 404, Code: "unknown_queue"})
	fmt.Println(client.Code(err), client.Code(client.ErrRoomGone))
	// Output: unknown_queue room_gone
}
