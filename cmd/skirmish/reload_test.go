//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

func TestSIGHUPReloadsQueuesUnlessTheFileIsBad(t *testing.T) {
	t.Parallel()
	path := writeFile(t, "queues: [{name: relay, game: relay}, {name: old, game: relay}]")
	s := startServer(t, "serve", secrets, "serve", "--data", t.TempDir(), "--config", path)
	reload := func(content, logged string, stale float64, want string) {
		t.Helper()
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		s.signal(syscall.SIGHUP)
		s.awaitLog(logged)
		var names []string
		for _, q := range operate[struct{ Items []struct{ Name string } }](s, http.MethodGet, "queues").Items {
			names = append(names, q.Name)
		}
		if got, gauge := strings.Join(names, " "), s.metric("skirmish_lobby_config_stale"); got != want || gauge != stale {
			t.Errorf("after %q the queues are %q, and the gauge is %v", content, got, gauge)
		}
	}
	reload("queues: [{name: new, game: relay, teams: 0}]", "queues[0].teams", 1, "relay old")
	reload("queues: [{name: new, game: relay, backfill: true}]", "queues[0].backfill", 1, "relay old")
	d := startDuel(t, s)
	reload("\ufefftick: 1s\r\nqueues:\r\n- {name: relay, game: relay, heroes: [7]}\r\n- {name: new, game: relay}\r\n",
		"added=[new] changed=[relay] removed=[old]", 0, "relay new")
	s.awaitLog(`need a restart" settings=[tick]`)
	enqueue(t, s, client.Ticket{Queue: "new"})
	d.finish()
	d.wantRated()
}

func TestEachLobbyTellsOfTheOthersWhileAReloadGoesRound(t *testing.T) {
	t.Parallel()
	db, path := pgtest.Start(t).URL(), writeFile(t, relayQueue)
	a := startServer(t, "a", secrets, "lobby", "--config", path, "--db", db)
	b := startServer(t, "b", secrets, "lobby", "--config", path, "--db", db)
	awaitLobbies := func(s *server, want string) {
		t.Helper()
		type lobby struct {
			Self              bool
			Queues, Differing []string
		}
		until(t, s.name+" lists "+want, func() bool {
			return fmt.Sprint(operate[struct{ Items []lobby }](s, http.MethodGet, "lobbies").Items) == want
		})
	}
	awaitLobbies(b, "[{false [relay] []} {true [] []}]")

	n := startServer(t, "node", secrets, "node", "--lobby", a.admin, "--id", "n", "--data", t.TempDir())
	d := startDuel(t, a)
	enqueue(t, a, client.Ticket{Queue: "relay"})
	until(t, "b shows what a matches", func() bool {
		q := operate[struct {
			Queue struct {
				Matcher        string
				Waiting, Nodes int
				MatchedIn      any `json:"matched_in"`
			}
		}](b, http.MethodGet, "queues/relay").Queue
		return strings.HasSuffix(q.Matcher, fmt.Sprint("/", a.cmd.Process.Pid)) && q.Waiting == 1 && q.Nodes == 1 && q.MatchedIn != nil
	})

	if err := os.WriteFile(path, []byte("queues: [{name: relay, game: relay, capacity: 9}, {name: new, game: relay}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.signal(syscall.SIGHUP)
	awaitLobbies(a, "[{true [] [new relay]} {false [new relay] []}]")
	a.signal(syscall.SIGHUP)
	awaitLobbies(a, "[{true [new] []} {false [relay] []}]")

	operate[any](b, http.MethodPost, "nodes/n/drain")
	b.signal(syscall.SIGTERM)
	b.awaitExit(0)
	awaitLobbies(a, "[{true [new relay] []}]")
	if takeovers := a.metric("skirmish_lobby_takeovers_total"); takeovers != 0 {
		t.Errorf("%v leases ran out", takeovers)
	}
	d.finish()
	n.awaitExit(0)
}
