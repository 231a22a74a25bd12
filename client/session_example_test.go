package client_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/tanks"
)

// This plays tanks against a running `skirmish serve`.
func ExampleNewSession() {
	ctx := context.Background()
	player, _ := client.New(client.Options{Lobby: "http://127.0.0.1:7400"})
	room, err := player.Play(ctx, client.Ticket{Queue: "tanks"})
	if err != nil {
		log.Print(err)
		return
	}
	defer room.Close()
	session, err := client.NewSession[*tanks.World, tanks.Input](room, tanks.Game, client.SessionOptions{Predict: true})
	if err != nil {
		log.Print(err)
		return
	}
	_ = session.Send(tanks.Input{X: 1, Fire: true})
	for view := range session.Views(ctx, time.Second/60) {
		seat := room.Match().Seat
		from, to := view.Previous.Tanks[seat].Pos.X.Float(), view.Current.Tanks[seat].Pos.X.Float()
		fmt.Println("draw at", from+(to-from)*view.Fraction)
	}
	result, _ := room.Result(ctx)
	fmt.Println(result.Ranks)
}
