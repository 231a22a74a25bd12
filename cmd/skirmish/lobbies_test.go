//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

const lobbiesConfig = `
queues:
  - {name: red, game: relay, ticket_ttl: 2s, window: {initial: 2000, max: 2000}}
  - {name: green, game: relay, ticket_ttl: 2s, window: {initial: 2000, max: 2000}}
  - {name: lonely, game: relay, ticket_ttl: 5m}
`

// lobbies is three of them on one PostgreSQL.
type lobbies struct {
	t         *testing.T
	database  *pgtest.Server
	servers   []*server
	takeovers []time.Duration
}

func (c *lobbies) urls(of func(*server) string) string {
	urls := make([]string, len(c.servers))
	for i, l := range c.servers {
		urls[i] = of(l)
	}
	return strings.Join(urls, ",")
}

func (c *lobbies) logged(text string) (times int) {
	for _, l := range c.servers {
		times += strings.Count(l.log(), text)
	}
	return times
}

// awaitLeases waits until these lobbies, and no others, have leases and share the queues evenly.
func (c *lobbies) awaitLeases(servers []*server) {
	until(c.t, fmt.Sprintf("%d lobbies share the queues", len(servers)), func() bool {
		queues := 0.0
		for _, l := range servers {
			own := l.metric("skirmish_lobby_queue_leases")
			if queues += own; own < 1 || l.metric("skirmish_lobby_lobbies") != float64(len(servers)) {
				return false
			}
		}
		return queues == 3
	})
}

// lose takes one lobby away until the others have its work.
func (c *lobbies) lose(victim *server, away, back func()) {
	start := time.Now()
	away()
	c.awaitLeases(slices.DeleteFunc(slices.Clone(c.servers), func(l *server) bool { return l == victim }))
	c.takeovers = append(c.takeovers, time.Since(start))
	back()
}

func (c *lobbies) restartDatabase(end func(), outage time.Duration) {
	end()
	pass(c.t.Context(), outage)
	if err := c.database.Start(); err != nil {
		c.t.Fatal(err)
	}
}

func TestCrashesOfThreeLobbies(t *testing.T) {
	t.Parallel()
	c := &lobbies{t: t, database: pgtest.Start(t)}
	for i := range 3 {
		c.servers = append(c.servers, startServer(t, fmt.Sprint("lobby", i), secrets, "lobby", "--config", writeFile(t, lobbiesConfig), "--db", c.database.URL()))
	}
	players, admins := c.urls(func(l *server) string { return l.players }), c.urls(func(l *server) string { return l.admin })
	for _, id := range []string{"node0", "node1"} {
		startServer(t, id, secrets, "node", "--lobby", admins, "--id", id, "--data", t.TempDir(), "--join-timeout", "30s")
	}
	lonely := enqueue(t, c.servers[0], client.Ticket{Queue: "lonely"})
	waiting, err := lonely.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	// The bots play whole rounds, and must finish every match of each.
	faults, stopFaults := context.WithCancel(t.Context())
	var bots sync.WaitGroup
	defer bots.Wait()
	defer stopFaults()
	for _, queue := range []string{"red", "green"} {
		bots.Go(func() {
			for faults.Err() == nil {
				stdout, stderr, code := run(t.Context(), nil, "bots", "--lobby", players, "--queue", queue, "--players", "6", "--matches", "3", "--frames", "5", "--json")
				if strings.Contains(stderr, "cannot log in to a lobby") && strings.Contains(stderr, "cannot use its store") {
					continue // the command gives up on its first login sooner than the longest outage ends
				}
				if code != 0 || !strings.Contains(stdout, `"rooms_finished":9,`) {
					t.Errorf("the bots exited with %d:\n%s%s", code, stdout, stderr)
					return
				}
			}
		})
	}

	random := rand.New(rand.NewPCG(*crashSeed, 0))
	rounds := max(*kills/6, 1)
	for round := 0; round < rounds && !t.Failed(); round++ {
		for _, fault := range []func(*server){
			func(l *server) { c.lose(l, l.kill, l.start) },
			func(l *server) { c.lose(l, func() { l.signal(syscall.SIGSTOP) }, func() { l.signal(syscall.SIGCONT) }) },
			func(*server) {
				c.restartDatabase([]func(){c.database.Crash, c.database.Stop}[round%2], time.Duration(round%4)*2500*time.Millisecond)
			},
		} {
			c.awaitLeases(c.servers)
			pass(faults, time.Duration(random.IntN(500))*time.Millisecond)
			fault(c.servers[random.IntN(len(c.servers))])
			audit(t, c.database.URL())
		}
	}
	stopFaults()
	bots.Wait()

	c.awaitLeases(c.servers)
	if status, err := lonely.Status(t.Context()); err != nil || !status.QueuedAt.Equal(waiting.QueuedAt) || status.Revision != waiting.Revision {
		t.Errorf("a ticket that waited throughout is now %+v, %v", status, err)
	}
	summary := audit(t, c.database.URL())
	if void, lost := c.logged("room void"), c.logged("node lost"); void+lost > 0 || !strings.Contains(summary, "(0 live)") {
		t.Errorf("%d rooms are void, %d nodes lost; %s", void, lost, summary)
	}
	slices.Sort(c.takeovers)
	t.Logf("%d kills, pauses and restarts of the database each; %d rooms finished; takeovers took %v at the median and %v at most; %s",
		rounds, c.logged("room finished"), c.takeovers[len(c.takeovers)/2], slices.Max(c.takeovers), summary)
}
