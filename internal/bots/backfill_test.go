package bots

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
)

func TestAJoinerWinsInALeaversSeatAndIsNotRated(t *testing.T) {
	for _, transport := range []client.Transport{client.UDP, client.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			o := client.Options{Transport: transport}
			players := newPlayers(t, serve(t), o, o, o, o, o)
			leaver, joiner := players[0], players[4]
			rooms, ctx := seat(t, "heat", players[:4]), patient(t)
			place := rooms[0].Match().Seat
			_, err := joiner.SetName(ctx, "Ada")
			must(t, err)
			must(t, rooms[0].Surrender(ctx))
			room := seat(t, "heat", players[4:])[0]
			if m := room.Match(); m.RoomID != rooms[0].Match().RoomID || m.Seat != place || !m.Late || m.Seats[place].Name != "Ada" {
				t.Fatalf("the joiner is in %+v", m)
			}

			witness, err := client.NewStateSession(rooms[1], dashGame)
			must(t, err)
			var joined string
			game.OnJoin(witness.Scene, func(seat int) { joined = witness.Seats[seat].Name })
			session, err := client.NewStateSession(room, dashGame)
			must(t, err)
			for range session.Updates(ctx, 5*time.Millisecond) {
				must(t, session.Autoplay())
				witness.Update()
			}
			result, err := room.Result(ctx)
			if must(t, err); joined != "Ada" || result.Ranks[room.Match().Team] != 1 || len(result.Forfeited) > 0 {
				t.Fatalf("the others saw %q join, and the result is %+v", joined, result)
			}

			_, err = room.Counted(ctx)
			must(t, err)
			for _, player := range []*client.Client{leaver, joiner} {
				history, err := player.Matches(ctx, client.PageOptions{})
				matches := history.Matches
				if must(t, err); len(matches) != 1 || len(matches[0].Seats) != 5 {
					t.Fatalf("the history is %+v", matches)
				}
				left, late := matches[0].Seats[place], matches[0].Seats[4]
				if !left.Forfeited || *left.RatingChange >= 0 || late.Seat != place || late.JoinedAt.IsZero() || late.RatingChange != nil {
					t.Errorf("the leaver has %+v, and the joiner %+v", left, late)
				}
			}
		})
	}
}
