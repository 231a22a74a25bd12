package bots

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/rudp/badlink"
)

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func newPlayers(t *testing.T, url string, options ...client.Options) (players []*client.Client) {
	for _, o := range options {
		o.Lobby = url
		player, err := client.New(o)
		must(t, err)
		players = append(players, player)
	}
	return players
}

// seat plays the players into one room.
func seat(t *testing.T, queue string, players []*client.Client) []*client.Room {
	rooms, errs := make([]*client.Room, len(players)), make([]error, len(players))
	var joining sync.WaitGroup
	for i, player := range players {
		joining.Go(func() { rooms[i], errs[i] = player.Play(patient(t), client.Ticket{Queue: queue}) })
	}
	joining.Wait()
	must(t, errors.Join(errs...))
	for _, room := range rooms {
		t.Cleanup(room.Close)
	}
	return rooms
}

// behind gives a client sockets behind a link, and hands each to the test.
func behind(profile badlink.Profile, opened func(*badlink.Conn)) func() (net.PacketConn, error) {
	return func() (net.PacketConn, error) {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		link := badlink.Wrap(socket, profile, 1)
		opened(link)
		return link, nil
	}
}

func expectTransport(t *testing.T, room *client.Room, want client.Transport) {
	t.Helper()
	if c := room.Connection(); c.Transport != want || !c.Connected || c.RoundTrip <= 0 {
		t.Fatalf("the connection is %+v, want %s", c, want)
	}
}

func TestBotsPlayOnABadNetwork(t *testing.T) {
	network := Network{Loss: 0.2, Latency: 10 * time.Millisecond, Rebind: 2 * minRebind}
	s, err := Run(t.Context(), Options{Lobby: serve(t), Queue: "duel", Players: 4, Matches: 1, Frames: 50, Network: network})
	if err != nil || s.RoomsFinished != 2 || s.Errors > 0 || s.Transports != (Transports{UDP: 4}) || s.Rebinds == 0 || s.RTT < 10 {
		t.Fatalf("%+v, %v", s, err)
	}
}

func TestBlockedUDPFallsBackAndIsRemembered(t *testing.T) {
	var tries atomic.Int32
	blocked := behind(badlink.Profile{Loss: 1}, func(*badlink.Conn) { tries.Add(1) })
	players := newPlayers(t, serve(t), client.Options{ListenUDP: blocked}, client.Options{Transport: client.UDP})
	for range 2 {
		rooms := seat(t, "duel", players)
		expectTransport(t, rooms[0], client.WebSocket)
		expectTransport(t, rooms[1], client.UDP)
		must(t, errors.Join(rooms[0].Vote(1, 1), rooms[1].Vote(1, 1)))
		for _, room := range rooms {
			_, err := room.Result(patient(t))
			must(t, err)
		}
	}
	if tries.Load() != 1 {
		t.Fatalf("UDP was tried %d times", tries.Load())
	}
}

func TestForcedUDPNeverFallsBack(t *testing.T) {
	ctx, cancel := context.WithCancel(patient(t))
	defer cancel()
	var tries atomic.Int32
	players := newPlayers(t, serve(t), client.Options{}, client.Options{Transport: client.UDP, ListenUDP: func() (net.PacketConn, error) {
		if tries.Add(1) == 2 {
			cancel()
		}
		return nil, errors.New("this network has no UDP")
	}})
	var playing sync.WaitGroup
	for _, player := range players {
		playing.Go(func() {
			if _, err := player.Play(ctx, client.Ticket{Queue: "duel"}); !errors.Is(err, context.Canceled) {
				t.Errorf("Play returned %v", err)
			}
		})
	}
	playing.Wait()
}

// echo sends an input, and fails unless the next event of the match is that input.
func echo(t *testing.T, room *client.Room, text string, meanwhile func()) {
	t.Helper()
	must(t, room.Send([]byte(text)))
	meanwhile()
	for frame := range room.Frames(patient(t)) {
		for _, event := range frame.Events {
			if event.Kind != game.Input {
				continue
			}
			if string(event.Input) != text {
				t.Fatalf("got %q, want %q", event.Input, text)
			}
			return
		}
	}
	t.Fatalf("%q never came back", text)
}

func TestAPlayerLosesNothingToANewAddressOrToLosingUDP(t *testing.T) {
	var link atomic.Pointer[badlink.Conn]
	var retries atomic.Int32
	open := behind(badlink.Profile{Latency: 2 * time.Millisecond}, link.Store)
	room := seat(t, "duel", newPlayers(t, serve(t), client.Options{
		OnRetry: func(error) { retries.Add(1) },
		ListenUDP: func() (net.PacketConn, error) {
			if link.Load() != nil {
				return nil, errors.New("this network has no UDP")
			}
			return open()
		},
	}, client.Options{}))[0]
	for i := range 5 {
		echo(t, room, fmt.Sprint("move ", i), func() {
			socket, err := net.ListenPacket("udp", "127.0.0.1:0")
			must(t, err)
			must(t, link.Load().Rebind(socket))
		})
	}
	if expectTransport(t, room, client.UDP); retries.Load() > 0 {
		t.Fatal("a new address cost the connection")
	}
	link.Load().SetProfile(badlink.Profile{Loss: 1})
	echo(t, room, "cut", func() { must(t, link.Load().Close()) })
	echo(t, room, "after", func() {})
	expectTransport(t, room, client.WebSocket)
}

func TestChatOnBothTransports(t *testing.T) {
	udp, ws := client.Options{Transport: client.UDP}, client.Options{Transport: client.WebSocket}
	rooms := seat(t, "squads", newPlayers(t, serve(t), udp, ws, udp, ws))
	ctx := patient(t)
	next := func(room *client.Room) (line client.ChatLine) {
		select {
		case line = <-room.Chat():
		case <-ctx.Done():
			t.Fatal("no line came")
		}
		return line
	}
	for _, speaker := range rooms {
		from := speaker.Match()
		must(t, errors.Join(speaker.Say(client.ToTeam, "flank 左"), speaker.Say(client.ToAll, "you TURNIP")))
		for _, room := range rooms {
			want := []client.ChatLine{{Seat: from.Seat, To: client.ToTeam, Text: "flank 左"}, {Seat: from.Seat, Text: "you ******"}}
			if room.Match().Team != from.Team {
				want = want[1:]
			}
			for _, line := range want {
				if got := next(room); got != line {
					t.Fatalf("seat %d got %+v, want %+v", room.Match().Seat, got, line)
				}
			}
		}
	}
	for _, room := range rooms[:2] {
		if err := room.Say(client.ToAll, strings.Repeat("a", client.MaxChat+1)); client.Code(err) != "invalid_chat" {
			t.Fatal(err)
		}
		for range 12 {
			must(t, room.Say(client.ToTeam, "again"))
		}
		line := next(room)
		for line.Refused == nil {
			line = next(room)
		}
		if line.Refused.Code != "rate_limited" || line.Refused.RetryAfter <= 0 {
			t.Fatalf("%+v", line.Refused)
		}
	}
}
