//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"slices"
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

// A lobby that stalls past its lease joins again as the newest, so nothing here depends on their order.
func TestEachLobbyTellsOfTheOthersWhileAReloadGoesRound(t *testing.T) {
	t.Parallel()
	db, path := pgtest.Start(t).URL(), writeFile(t, patientQueue)
	a := startServer(t, "a", secrets, "lobby", "--config", path, "--db", db)
	b := startServer(t, "b", secrets, "lobby", "--config", path, "--db", db)
	type lobby struct {
		Self              bool
		Queues, Differing []string
	}
	list := func(s *server) (own lobby, others []lobby) {
		for _, l := range operate[struct{ Items []lobby }](s, http.MethodGet, "lobbies").Items {
			if l.Self {
				own = l
			} else {
				others = append(others, l)
			}
		}
		return own, others
	}
	awaitLobbies := func(s *server, anyOf ...string) {
		t.Helper()
		until(t, fmt.Sprint(s.name, " lists one of ", anyOf), func() bool { return slices.Contains(anyOf, fmt.Sprint(list(s))) })
	}

	n := startServer(t, "node", secrets, "node", "--lobby", a.admin, "--id", "n", "--data", t.TempDir())
	d := startDuel(t, a)
	enqueue(t, a, client.Ticket{Queue: "relay"})
	until(t, "one shows what the other matches", func() bool {
		matcher, other := a, b
		if own, _ := list(b); len(own.Queues) > 0 {
			matcher, other = b, a
		}
		q := operate[struct {
			Queue struct {
				Matcher        string
				Waiting, Nodes int
				MatchedIn      any `json:"matched_in"`
			}
		}](other, http.MethodGet, "queues/relay").Queue
		return strings.HasSuffix(q.Matcher, fmt.Sprint("/", matcher.cmd.Process.Pid)) && q.Waiting == 1 && q.Nodes == 1 && q.MatchedIn != nil
	})

	if err := os.WriteFile(path, []byte("queues: [{name: relay, game: relay, capacity: 9}, {name: new, game: relay}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.signal(syscall.SIGHUP)
	awaitLobbies(a, "{true [] [new relay]} [{false [new relay] []}]")
	a.signal(syscall.SIGHUP)
	awaitLobbies(a, "{true [new] []} [{false [relay] []}]", "{true [relay] []} [{false [new] []}]")

	operate[any](b, http.MethodPost, "nodes/n/drain")
	b.signal(syscall.SIGTERM)
	b.awaitExit(0)
	if page, err := get(a.admin+"/v1/admin/lobbies", adminToken); err != nil || strings.Contains(page, fmt.Sprintf(`/%d"`, b.cmd.Process.Pid)) {
		t.Errorf("a lobby has exited and still has its lease: %s, %v", page, err)
	}
	awaitLobbies(a, "{true [new relay] []} []")
	d.finish()
	n.awaitExit(0)
}
