package bots

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/api"
	"github.com/skirmish/skirmish/internal/lobby/nodeclient"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/node"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve runs a real lobby and node with the queues duel, squads, tanks, trio and practice, and returns the lobby's URL.
func serve(t *testing.T) string {
	t.Parallel()
	const secret = "a secret of the bots' tests"
	dir := t.TempDir()
	listen := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	db, err := sqlite.Open(filepath.Join(dir, "lobby.db"))
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	settings := config.Default(config.DefaultQueue("duel", "relay"), config.DefaultQueue("squads", "relay"),
		config.DefaultQueue("tanks", "tanks"), config.DefaultQueue("trio", "trio"), config.DefaultQueue("practice", "tanks"),
		config.DefaultQueue("dash", "dash"), config.DefaultQueue("broken", "broken"), config.DefaultQueue("heat", "dash"))
	settings.Queues[7].TeamSize, settings.Queues[7].Backfill = 2, true
	settings.Queues[5].Spectators.Delay = 200 * time.Millisecond
	settings.Queues[4].BotFill.After = time.Millisecond
	settings.Queues[2].Spectators.Delay, settings.Queues[3].Teams = 200*time.Millisecond, 3
	settings.Tick, settings.Queues[1].TeamSize = 10*time.Millisecond, 2
	l := lobby.New(lobby.Options{Config: settings, Database: db.Database, Nodes: nodeclient.New(httpd.Sharing(secret), settings.Allocation)})
	players, admin, nodeMux := http.NewServeMux(), http.NewServeMux(), http.NewServeMux()
	must(t, api.Mount(t.Context(), players, admin, api.Options{Lobby: l, Nodes: httpd.Sharing(secret), AdminToken: secret, LoginsPerMinute: 1}))

	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	words, err := wordfilter.New([]string{"turnip"}, nil)
	must(t, err)
	nodeURL := listen(nodeMux)
	n, err := node.New(node.Options{
		ID: "n1", DataDir: dir, LobbyURL: listen(admin), AdminURL: nodeURL, Peers: httpd.Sharing(secret), UDP: socket, Words: words,
		Entry: protocol.Entry{UDP: socket.LocalAddr().String(), WebSocket: "ws" + strings.TrimPrefix(nodeURL, "http") + node.PlayPath},
		Games: []game.Definition{game.Relay("relay", game.FrameRate(100)), fastTanks, trio, dashGame, brokenGame},
	})
	must(t, err)
	nodeMux.Handle("/", n.AdminHandler())
	nodeMux.Handle(node.PlayPath, n.PlayerHandler())

	var running sync.WaitGroup
	ctx, stopLobby := context.WithCancel(context.Background())
	running.Go(func() { l.Run(ctx) })
	running.Go(func() {
		defer stopLobby()
		_ = n.Run(t.Context()) // the node's own tests check its shutdown
	})
	t.Cleanup(running.Wait)
	return listen(players)
}

func TestEveryRoundFinishes(t *testing.T) {
	for queue, rooms := range map[string]int{"duel": 18, "squads": 9} {
		t.Run(queue, func(t *testing.T) {
			var out strings.Builder
			summary, err := Run(t.Context(), Options{Lobby: serve(t), Queue: queue, Players: 12, Matches: 3, Frames: 5, Progress: &out})
			must(t, err)
			summary.Print(&out)
			if summary.RoomsFinished != rooms || summary.RoomsVoid+summary.Errors != 0 || summary.Waits.P50 <= 0 ||
				!strings.Contains(out.String(), "(36/36)") || !strings.Contains(out.String(), "finished, 0 void") {
				t.Fatal(out.String())
			}
		})
	}
}

func TestARunThatCannotWorkSaysWhy(t *testing.T) {
	url := serve(t)
	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	for want, options := range map[string]Options{
		"cannot log in to a lobby": {Lobby: gone.URL, Queue: "duel", Players: 2},
		"unknown_queue":            {Lobby: url, Queue: "none", Players: 2},
		"use a multiple of 2":      {Lobby: url, Queue: "duel", Players: 3},
		"nobody has played":        {Lobby: url, Queue: "squads", Players: 2, Patience: 300 * time.Millisecond},
		"has no bot":               {Lobby: url, Queue: "tanks", Players: 2},
		"udp or websocket":         {Lobby: url, Queue: "duel", Players: 2, Network: Network{Transport: "pigeon"}},
	} {
		options.Matches = 1
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}

func TestALeaverIsFreedAtOnceAndRatedAsALoser(t *testing.T) {
	players := newPlayers(t, serve(t), make([]client.Options, 4)...)
	rooms, ctx := seat(t, "squads", players), patient(t)
	must(t, rooms[0].Surrender(ctx))
	if status, err := rooms[0].Counted(ctx); err != nil || status.Cause != "left" {
		t.Fatal(status, err)
	}
	ranks := []int{2, 2}
	ranks[rooms[0].Match().Team] = 1
	for _, room := range rooms[1:] {
		must(t, room.Vote(ranks...))
	}
	_, err := rooms[1].Counted(ctx)
	must(t, err)
	for i, player := range players {
		me, err := player.Me(ctx)
		must(t, err)
		won := i != 0 && ranks[rooms[i].Match().Team] == 1
		if rating := me.Ratings["squads"]; rating.Games != 1 || won != (rating.Rating > 1500) {
			t.Errorf("player %d has %+v", i, rating)
		}
	}
}

func TestDifferentFramesInOneRoomAreAnError(t *testing.T) {
	tally := newTally()
	tally.played("r", "finished", "one digest", nil)
	tally.played("r", "finished", "another", nil)
	tally.played("s", "node_lost", "", nil)
	tally.endRound()
	if s := tally.summary(3); s.Errors != 1 || s.RoomsFinished != 1 || s.RoomsVoid != 1 {
		t.Fatalf("%+v", s)
	}
}

func TestOnlyNewcomersWinOrLose(t *testing.T) {
	first := verdict(game.Match{Teams: 2, Seats: []game.Seat{{Rating: 1500}, {Rating: 1500}}})
	later := verdict(game.Match{Teams: 2, Seats: []game.Seat{{Rating: 1516}, {Rating: 1516}}})
	if first[0]+first[1] != 3 || later[0] != 1 || later[1] != 1 {
		t.Fatalf("newcomers get %v and the others %v", first, later)
	}
}
