// Command dice plays a relay game, whose rules no server knows. Start `skirmish serve`, then run this twice at once.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
)

func main() {
	lobby := flag.String("lobby", "http://127.0.0.1:7400", "the lobby's `URL`")
	flag.Parse()
	if err := run(context.Background(), *lobby); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, lobby string) error {
	player, err := client.New(client.Options{Lobby: lobby})
	if err != nil {
		return err
	}
	room, err := player.Play(ctx, client.Ticket{Queue: "relay"}) // returns when the match starts
	if err != nil {
		return err
	}
	defer room.Close()
	if err := play(ctx, room); err != nil {
		return err
	}

	result, err := room.Result(ctx)
	if err != nil {
		return err
	}
	if result.Outcome != game.Finished {
		return fmt.Errorf("the match does not count: %s", result.Reason)
	}
	if _, err := room.Counted(ctx); err != nil { // the lobby has the result
		return err
	}
	me, err := player.Me(ctx)
	if err == nil {
		fmt.Printf("rank %d, rating %.0f\n", result.Ranks[room.Match().Team], me.Ratings["relay"].Rating)
	}
	return err
}

func play(ctx context.Context, room *client.Room) error {
	match := room.Match()
	var t *table
	for frame := range room.Frames(ctx) {
		if frame.Number == 1 { // also when the match is restored to a moment that we have passed
			t = newTable(match.Match)
		}
		if t.over {
			continue // until the others have voted too
		}
		t.step(frame)
		if t.over || frame.Number%match.ChecksumEvery == 0 {
			if err := room.Checksum(frame.Number, t.checksum()); err != nil {
				return err
			}
		}
		if t.over {
			if err := room.Vote(game.RanksByScore(t.scores)...); err != nil {
				return err
			}
		} else if frame.Number%5 == 0 && room.Behind() == 0 {
			_ = room.Send([]byte{2}) // a real game reads its controls here, and a refused throw is skipped
		}
	}
	return nil
}
