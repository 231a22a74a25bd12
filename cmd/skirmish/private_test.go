package main

import (
	"context"
	"slices"
	"testing"

	"github.com/skirmish/skirmish/client"
)

const withPrivateRooms = `
queues:
  - {name: relay, game: relay, private_rooms: {enabled: true}}
  - {name: tanks, game: tanks, private_rooms: {enabled: true}}
`

func TestPrivateRooms(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	c, d := startCluster(t, withPrivateRooms, 1), &duel{t: t, queue: "relay"}
	must := func(status client.Status, err error) client.Status {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return status
	}
	for i := range d.clients {
		d.clients[i], _ = client.New(client.Options{Lobby: c.lobby.players})
	}
	host, friend := d.clients[0], d.clients[1]
	start := func(options client.StartOptions) {
		until(t, "a node with space", func() bool {
			status, err := host.StartPrivate(ctx, options)
			return client.Code(err) != "no_capacity" && must(status, err).State != client.Idle
		})
	}
	code := must(host.HostPrivate(ctx, client.Ticket{Queue: "relay"})).PrivateRoom.Code
	c.lobby.kill()
	c.lobby.start()
	c.lobby.awaitReady()
	members := must(friend.JoinPrivate(ctx, code, client.Ticket{HeroID: 7})).PrivateRoom.Members

	// The rematch starts before the lobby may have heard of the first result.
	var rooms []string
	for round := range 2 {
		must(host.SetTeam(ctx, members[0].PlayerID, 1-round))
		must(friend.SetTeam(ctx, members[1].PlayerID, round))
		start(client.StartOptions{})
		d.both(func(ctx context.Context, i int) (err error) {
			if d.rooms[i], err = d.clients[i].PlayPrivate(ctx); err == nil {
				t.Cleanup(d.rooms[i].Close)
			}
			return err
		})
		if match := d.rooms[1].Match(); match.Seats[match.Seat].Team != round || match.Seats[match.Seat].HeroID != 7 {
			t.Errorf("round %d has the seats %+v", round, match.Seats)
		}
		rooms = append(rooms, must(host.Status(ctx)).PrivateRoom.RoomID)
		d.play(3)
		d.finish()
	}
	until(t, "both results", func() bool { return len(finishedRooms(t, c.lobby)) == 2 })
	if me, err := host.Me(ctx); err != nil || len(me.Ratings) > 0 || !slices.Contains(finishedRooms(t, c.lobby), rooms[1]) || rooms[0] == rooms[1] {
		t.Errorf("after the rooms %v, the host is %+v (%v)", rooms, me, err)
	}
	must(host.KickPrivate(ctx, members[1].PlayerID))
	if _, err := friend.PlayPrivate(ctx); client.Code(err) != "private_kicked" {
		t.Errorf("a kicked player's wait got %v", err)
	}

	must(host.HostPrivate(ctx, client.Ticket{Queue: "tanks"}))
	start(client.StartOptions{Bots: true})
	room, err := host.PlayPrivate(ctx)
	if err != nil || !room.Match().Seats[1].Bot {
		t.Fatalf("the match against a bot: %v", err)
	}
	room.Close()
	audit(t, c.db)
}
