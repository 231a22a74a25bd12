package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
)

const relayQueue = "queues: [{name: relay, game: relay}]\n"

type botsSummary struct {
	RoomsFinished int `json:"rooms_finished"`
	RoomsVoid     int `json:"rooms_void"`
	Errors        int `json:"errors"`
}

func playBots(t *testing.T, lobby *server, want int, args ...string) {
	t.Helper()
	stdout, stderr, code := run(t.Context(), nil, append([]string{"bots", "--lobby", lobby.players, "--json"}, args...)...)
	var got botsSummary
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 || got != (botsSummary{RoomsFinished: want}) {
		t.Fatalf("the bots exited with %d:\n%s%s", code, stdout, stderr)
	}
}

// duel is two clients in one room. The first is to win.
type duel struct {
	t       *testing.T
	queue   string
	clients [2]*client.Client
	rooms   [2]*client.Room
}

func startDuel(t *testing.T, lobby *server) *duel { return startDuelIn(t, lobby, "relay") }

func startDuelIn(t *testing.T, lobby *server, queue string) *duel {
	d := &duel{t: t, queue: queue}
	d.both(func(ctx context.Context, i int) (err error) {
		if d.clients[i], err = client.New(client.Options{Lobby: lobby.players}); err != nil {
			return err
		}
		if d.rooms[i], err = d.clients[i].Play(ctx, client.Ticket{Queue: queue}); err == nil {
			t.Cleanup(d.rooms[i].Close)
		}
		return err
	})
	return d
}

func (d *duel) both(do func(ctx context.Context, i int) error) {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	var running sync.WaitGroup
	for i := range d.clients {
		running.Go(func() {
			if err := do(ctx, i); err != nil {
				d.t.Errorf("player %d: %v", i, err)
				cancel()
			}
		})
	}
	if running.Wait(); d.t.Failed() {
		d.t.FailNow()
	}
}

func (d *duel) play(frames int) {
	d.t.Helper()
	d.both(func(ctx context.Context, i int) (err error) {
		for n := 0; n < frames && err == nil; n++ {
			_, err = d.rooms[i].Next(ctx)
		}
		return err
	})
}

func (d *duel) finish() {
	d.t.Helper()
	match, ranks := d.rooms[0].Match(), []int{2, 2}
	ranks[match.Seats[match.Seat].Team] = 1
	d.both(func(ctx context.Context, i int) error {
		if err := d.rooms[i].Vote(ranks...); err != nil {
			return err
		}
		_, err := d.rooms[i].Result(ctx)
		return err
	})
}

func (d *duel) wantRated() {
	d.t.Helper()
	d.both(func(ctx context.Context, i int) error {
		if _, err := d.rooms[i].Counted(ctx); err != nil {
			return err
		}
		me, err := d.clients[i].Me(ctx)
		if want := (client.Rating{Rating: [2]float64{1516, 1484}[i], Games: 1}); err == nil && me.Ratings[d.queue] != want {
			return fmt.Errorf("rated %+v, want %+v", me.Ratings, want)
		}
		return err
	})
}

func TestServeTakesPlayersToARatingAndKeepsIt(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	s := startServer(t, "serve", []string{"SKIRMISH_DATA=" + data}, "serve")
	d := startDuel(t, s)
	d.play(3)
	d.finish()
	d.wantRated()
	playBots(t, s, 10, "--players", "10", "--matches", "2", "--frames", "3")

	token, err := os.ReadFile(filepath.Join(data, "admin-token"))
	s.kill()
	s.start()
	s.awaitReady()
	d.wantRated()
	me, _ := d.clients[0].Me(t.Context())
	if page, getErr := get(s.admin+"/v1/admin/players/"+me.ID, strings.TrimSpace(string(token))); err != nil || getErr != nil || !strings.Contains(page, `"finished"`) {
		t.Errorf("the operator sees %s: %v, %v", page, err, getErr)
	}
	if strings.Contains(s.log(), strings.TrimSpace(string(token))) {
		t.Error("the admin token was printed")
	}
	if got := audit(t, filepath.Join(data, "skirmish.db")); !strings.Contains(got, "12 players,"+auditedRooms(11, s)+" (0 live)") {
		t.Error(got)
	}
	if _, stderr, code := run(t.Context(), nil, "serve", "--data", data); code != 1 || !strings.Contains(stderr, "another lobby") {
		t.Errorf("a second server exited with %d: %s", code, stderr)
	}
}

func TestALobbyAndTwoNodesShareTheRooms(t *testing.T) {
	t.Parallel()
	c := startCluster(t, relayQueue, 2, "--max-rooms", "4")
	playBots(t, c.lobby, 20, "--players", "20", "--matches", "2", "--frames", "3")
	for _, n := range c.nodes {
		if created := c.lobby.metric(`skirmish_lobby_creates_total{node="` + n.name + `",outcome="created"}`); created < 4 {
			t.Errorf("%s got %v rooms", n.name, created)
		}
	}
}

func TestBotsPlayOverEachTransport(t *testing.T) {
	t.Parallel()
	s := startServer(t, "serve", nil, "serve", "--data", t.TempDir())
	for _, flags := range []string{"--transport websocket", "--transport udp --loss 10% --latency 20ms --rebind=200ms"} {
		playBots(t, s, 3, strings.Fields("--players 6 --frames 10 "+flags)...)
	}
}

func TestChatIsMaskedWithTheNodesList(t *testing.T) {
	t.Parallel()
	s := startServer(t, "serve", nil, "serve", "--data", t.TempDir(), "--words", writeFile(t, "\ufeffturnip\r\n萝卜\r\n"))
	startDuel(t, s).wantHeard("a Turnip, 大萝卜, noob", "a ******, 大**, noob")
}

func TestServeMasksMildWordsWithoutBeingAsked(t *testing.T) {
	t.Parallel()
	startDuel(t, startServer(t, "serve", nil, "serve", "--data", t.TempDir())).wantHeard("Noobs, go left", "****s, go left")
}

func (d *duel) wantHeard(said, heard string) {
	d.t.Helper()
	if err := d.rooms[0].Say(client.ToAll, said); err != nil {
		d.t.Fatal(err)
	}
	d.both(func(ctx context.Context, i int) error {
		select {
		case line := <-d.rooms[i].Chat():
			if line.Text != heard {
				return fmt.Errorf("heard %+v", line)
			}
		case <-ctx.Done():
		}
		return ctx.Err()
	})
}

func TestAMatchCountsThoughTheLobbyWasDownForLongerThanTheLease(t *testing.T) {
	t.Parallel()
	const lease, frameRate = 3 * time.Second, 15
	c := startCluster(t, fmt.Sprintf("node_lease: %s\n%s", lease, relayQueue), 1)
	endsDuring, endsAfter := startDuel(t, c.lobby), startDuel(t, c.lobby)
	c.lobby.kill()
	for _, room := range endsDuring.rooms {
		for _, more := room.Poll(); more; _, more = room.Poll() { // count only frames made in the outage
			continue
		}
	}
	endsDuring.play(int(lease.Seconds()+1) * frameRate)
	endsDuring.finish()
	c.lobby.start()
	endsDuring.wantRated()
	endsAfter.finish()
	endsAfter.wantRated()
	audit(t, c.db)
}

func TestBadInputAndBadUsage(t *testing.T) {
	t.Parallel()
	good, bad := writeFile(t, "\ufeff# queues\r\n"+relayQueue), writeFile(t, "queues:\n  - name: a\n    game: relay\n    teems: 2\n")
	dir := t.TempDir()
	db := filepath.Join(dir, "never.db")
	for _, c := range []struct {
		args string
		env  []string
		code int
		says string
	}{
		{"config check " + good, nil, 0, "2 of 1"},
		{"config check " + bad, nil, 1, `:4: queues[0]: unknown key "teems"`},
		{"config check " + writeFile(t, "queues: [{name: a, game: relay, capacity: 1}]"), nil, 0, "can never fill"},
		{"config check", nil, 2, "1 arg"},
		{"config chek " + good, nil, 2, "unknown command"},
		{"", nil, 2, "name a command"},
		{"serve --nonsense", nil, 2, "--nonsense"},
		{"serve --max-rooms 0 --data " + dir, nil, 2, "--max-rooms"},
		{"serve --data " + dir, []string{"SKIRMISH_MAX_ROOMS=many"}, 2, "SKIRMISH_MAX_ROOMS"},
		{"serve --data " + dir + " --config " + bad, nil, 1, "teems"},
		{"lobby --config " + good, secrets, 2, `"db"`},
		{"lobby --db " + db + " --config " + bad, secrets, 1, "teems"},
		{"lobby --db " + db, []string{"SKIRMISH_CONFIG=" + good, secrets[0]}, 1, "set SKIRMISH_NODE_SECRET"},
		{"lobby --db " + db + " --config " + good, []string{"SKIRMISH_ADMIN_TOKEN=short", secrets[1]}, 1, "5 characters"},
		{"node --lobby http://127.0.0.1:1 --id a --data " + dir, nil, 1, "set SKIRMISH_NODE_SECRET"},
		{"node --lobby http://127.0.0.1:1 --id a/b --data " + dir, secrets, 2, "--id"},
		{"audit --db " + db, nil, 1, "never.db"},
		{"audit --db " + good, nil, 1, "not a database"},
		{"serve --data " + dir + " --words " + db, nil, 1, "never.db"},
		{"bots --loss 120%", nil, 2, "120%"},
		{"bots --loss 0.1 --transport websocket", nil, 2, "websocket"},
		{"bots --transport pigeon", nil, 2, "pigeon"},
		{"bots --players 0", nil, 2, "--players"},
	} {
		stdout, stderr, code := run(t.Context(), c.env, strings.Fields(c.args)...)
		if code != c.code || !strings.Contains(stdout+stderr, c.says) || (code == 0) != (stdout != "") {
			t.Errorf("%q exited with %d, want %d and %q:\n%s%s", c.args, code, c.code, c.says, stdout, stderr)
		}
	}
	if made, _ := os.ReadDir(dir); len(made) > 0 {
		t.Errorf("a command that failed made %v", made)
	}
}
