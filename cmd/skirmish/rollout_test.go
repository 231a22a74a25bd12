//go:build unix

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/skirmish/skirmish"
	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

var rollouts = flag.Int("rollouts", 1, "how many times the rolling restart goes through every process")

// patientQueue keeps the tickets that nobody polls, however slow the machine.
const patientQueue = "queues: [{name: relay, game: relay, ticket_ttl: 1h}]"

// asVersion makes the test binary a release whose relay game has that one logic version.
const asVersion = "RUN_AS_VERSION"

func init() {
	if version, err := strconv.Atoi(os.Getenv(asVersion)); err == nil {
		skirmish.Main(game.Relay("relay", game.LogicVersions(version)))
	}
}

func TestTwoLogicVersionsRunSideBySide(t *testing.T) {
	t.Parallel()
	lobby := startCluster(t, patientQueue, 0).lobby
	release := func(version int) *server {
		id := fmt.Sprint("v", version)
		return startServer(t, id, append([]string{fmt.Sprint(asVersion, "=", version)}, secrets...),
			"node", "--lobby", lobby.admin, "--id", id, "--data", t.TempDir(), "--join-timeout", "1h")
	}
	queue := func(version int) *client.Client {
		return enqueue(t, lobby, client.Ticket{Queue: "relay", LogicVersion: version})
	}
	awaitVersions := func(want string) {
		t.Helper()
		type version struct {
			Number         int `json:"logic_version"`
			Waiting, Nodes int
		}
		until(t, "the versions, waiting players and nodes are "+want, func() bool {
			return fmt.Sprint(operate[struct{ Versions []version }](lobby, http.MethodGet, "queues/relay").Versions) == want
		})
	}

	old := release(1)
	early := []*client.Client{queue(2), queue(2)}
	running := startDuel(t, lobby)
	awaitVersions("[{2 2 0} {1 0 1}]")

	next := release(2)
	awaitVersions("[{2 0 1} {1 0 1}]")
	for _, c := range early {
		until(t, "an early player is matched on the new node", func() bool {
			status, _ := c.Status(t.Context())
			return status.State == client.Matched && next.metric("skirmish_node_rooms") == 1
		})
	}
	var crowds sync.WaitGroup
	for _, version := range []string{"1", "2"} {
		crowds.Go(func() { playBots(t, lobby, 3, "--players", "6", "--frames", "3", "--logic-version", version) })
	}
	crowds.Wait()
	const finished = `skirmish_node_results_total{outcome="finished"}`
	if a, b := old.metric(finished), next.metric(finished); a != 3 || b != 3 {
		t.Errorf("the old node finished %v matches and the new one %v", a, b)
	}

	old.signal(syscall.SIGTERM)
	lobby.awaitNodeState("v1", "draining")
	awaitVersions("[{2 0 1}]")
	for _, c := range []*client.Client{queue(1), queue(1)} {
		if status, err := c.Status(t.Context()); err != nil || !status.Outdated {
			t.Errorf("a player of the old version is told %+v, %v", status, err)
		}
	}
	running.finish()
	running.wantRated()
	old.awaitExit(0)
	awaitVersions("[{2 0 1} {1 2 0}]")
}

func TestARollingRestartVoidsNoMatch(t *testing.T) {
	t.Parallel()
	db, config := pgtest.Start(t).URL(), writeFile(t, "queues: [{name: relay, game: relay, window: {initial: 2000, max: 2000}}]")
	var lobbies, nodes []*server
	var players, admins []string
	for i := range 3 {
		s := startServer(t, fmt.Sprint("lobby", i), secrets, "lobby", "--config", config, "--db", db)
		lobbies, players, admins = append(lobbies, s), append(players, s.players), append(admins, s.admin)
	}
	for i := range 2 {
		id := fmt.Sprint("node", i)
		nodes = append(nodes, startServer(t, id, secrets, "node", "--lobby", strings.Join(admins, ","), "--id", id, "--data", t.TempDir()))
	}

	restarting, restarted := context.WithCancel(t.Context())
	var crowds sync.WaitGroup
	var finished atomic.Int64
	defer crowds.Wait()
	defer restarted()
	for i := range 2 { // matches of two lengths fall out of step; versions keep the crowds apart
		crowds.Go(func() {
			for restarting.Err() == nil {
				stdout, stderr, code := run(t.Context(), nil, "bots", "--json", "--lobby", strings.Join(players, ","),
					"--players", "12", "--matches", "2", "--frames", fmt.Sprint(3+2*i), "--logic-version", fmt.Sprint(1+i))
				var got botsSummary
				if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 || got != (botsSummary{RoomsFinished: 12}) {
					t.Errorf("the bots exited with %d:\n%s%s", code, stdout, stderr)
					return
				}
				finished.Add(int64(got.RoomsFinished))
			}
		})
	}

	restart := func(s *server, busy ...*server) {
		until(t, "a match runs", func() bool {
			rooms := 0.0
			for _, n := range busy {
				rooms += n.metric("skirmish_node_rooms")
			}
			return rooms > 0 || t.Failed()
		})
		s.signal(syscall.SIGTERM)
		s.awaitExit(0)
		s.start()
		s.awaitReady()
	}
	for range *rollouts {
		for _, n := range nodes {
			restart(n, n)
		}
		for _, l := range lobbies {
			restart(l, nodes...)
		}
	}
	restarted()
	crowds.Wait()

	for _, l := range lobbies {
		if log := l.log(); strings.Contains(log, "room void") || strings.Contains(log, "node lost") {
			t.Errorf("%s voided a room or lost a node", l.name)
		}
	}
	until(t, "no room is live", func() bool { return strings.Contains(audit(t, db), "(0 live)") })
	stored := countRooms(lobbies[0], "finished")
	if stored == 0 || stored != int(finished.Load()) {
		t.Errorf("the bots finished %d matches, and the store has %d", finished.Load(), stored)
	}
	t.Logf("%d restarts under %d matches; %s", *rollouts*(len(lobbies)+len(nodes)), stored, audit(t, db))
}

func countRooms(lobby *server, state string) (count int) {
	type page struct {
		Items []any
		Next  string
	}
	for after := ""; ; {
		got := operate[page](lobby, http.MethodGet, "rooms?limit=500&state="+state+"&after="+after)
		if count, after = count+len(got.Items), got.Next; after == "" {
			return count
		}
	}
}
