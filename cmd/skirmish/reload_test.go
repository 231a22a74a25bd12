//go:build unix

package main

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/skirmish/skirmish/client"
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
