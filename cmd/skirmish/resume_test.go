//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var resumeRounds = flag.Int("resumes", 0, "measure that many resumes of each kind, with the default lease")

const resumeQueues = `
queues:
  - {name: relay, game: relay, spectators: {delay: 0s}}
  - {name: tanks, game: tanks}
  - {name: arena, game: arena, team_size: 1, settings: {seconds: 600, goal: 100000}}
`

// mishap is something that befalls a node in the middle of its matches.
type mishap struct {
	name string
	// cause is what ends the first attempt. It is empty if that attempt goes on.
	cause string
	// needsLease says that the matches move only once the lease has ended.
	needsLease bool
	strike     func(*outage)
}

var mishaps = []mishap{
	{"killed and started again", "", false, func(o *outage) { o.node.kill(); o.node.start() }},
	{"killed for good", "node_lost", true, func(o *outage) { o.node.kill() }},
	{"cut off from the lobby", "node_lost", true, func(o *outage) { o.cut.Store(true) }},
	{"drained", "handed_over", false, func(o *outage) { o.node.signal(syscall.SIGTERM) }},
}

// outage is a relay, a tanks and an arena match on one node, with another node to spare.
type outage struct {
	*cluster
	t       *testing.T
	node    *server
	cut     atomic.Bool // the ways between the node and the lobby
	matches []*match
}

func startOutage(t *testing.T, lease time.Duration, watched bool) *outage {
	// A loaded machine may cost a healthy node its short lease, which must not cost the match.
	o := &outage{t: t, cluster: startCluster(t, fmt.Sprintf("node_lease: %v\nresume: {limit: 50, timeout: 2m}%s", lease, resumeQueues), 0)}
	var node atomic.Pointer[server]
	o.node = newServer(t, "first", secrets, "node", "--id", "first", "--data", t.TempDir(), "--drain-timeout", "0s",
		"--lobby", o.wayTo(func() *server { return o.lobby }), "--admin-url", o.wayTo(node.Load))
	node.Store(o.node)
	o.node.start()
	o.node.awaitReady()
	for _, queue := range []string{"relay", "tanks", "arena"} {
		o.matches = append(o.matches, startMatch(t, o.lobby, queue))
	}
	if watched {
		o.matches[0].watch(o.lobby)
	}
	startServer(t, "spare", secrets, "node", "--lobby", o.lobby.admin, "--id", "spare", "--data", t.TempDir())
	return o
}

// wayTo returns the URL of a proxy to a server's admin listener, which drops every call while the way is cut.
func (o *outage) wayTo(to func() *server) string {
	way := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			if o.cut.Load() {
				panic(http.ErrAbortHandler)
			}
			r.Out.URL.Scheme, r.Out.URL.Host = "http", strings.TrimPrefix(to().admin, "http://")
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ErrorLog:     log.New(io.Discard, "", 0),
	})
	o.t.Cleanup(way.Close)
	return way.URL
}

// everyone waits until something holds of each player and spectator.
func (o *outage) everyone(what string, holds func(course) bool) {
	o.t.Helper()
	for _, m := range o.matches {
		for _, p := range m.players {
			until(o.t, m.queue+": "+what, func() bool {
				select {
				case <-p.room.Done():
					result, err := p.room.Result(o.t.Context())
					o.t.Fatalf("%s ended too soon: %+v, %v", m.queue, result, err)
				default:
				}
				return holds(p.course())
			})
		}
	}
}

// suffer plays through a mishap to the end of each match, and returns the worst that it cost a player.
func (o *outage) suffer(m mishap, calm time.Duration) (lost, stopped time.Duration) {
	const kept = `skirmish_lobby_checkpoints_total{state="kept"}`
	t := o.t
	o.everyone("play has begun", func(c course) bool { return c.at >= time.Second })
	before := o.lobby.metric(kept)
	until(t, "the lobby has a checkpoint of each", func() bool { return o.lobby.metric(kept) >= before+3 })
	pass(t.Context(), calm)
	// On a loaded machine a short lease can end by itself, even before a match's first checkpoint.
	movedEarly := strings.Contains(o.lobby.log(), "room interrupted")
	struck := time.Now()
	m.strike(o)
	o.everyone("play goes on", func(c course) bool { return !c.resumed.IsZero() && c.at > c.restoredTo+time.Second/2 })

	o.cut.Store(false)
	if m.cause != "" {
		until(t, "the old node has no room", func() bool { return !o.node.alive() || o.node.metric("skirmish_node_rooms") == 0 })
	}
	for _, match := range o.matches {
		for i, p := range match.players {
			c := p.course()
			if c.restoredTo == 0 && !movedEarly || m.cause == "handed_over" && match.queue != "arena" && c.lost > 0 { // the arena is shown between its ticks
				t.Errorf("%s: client %d went back by %v, to %v", match.queue, i, c.lost, c.restoredTo)
			}
			if i < len(match.rooms) {
				lost, stopped = max(lost, c.lost), max(stopped, c.resumed.Sub(struck))
			}
		}
		match.finish()
	}
	for _, match := range o.matches {
		o.wantOneResult(match, m.cause)
	}
	if got := audit(t, o.db); !strings.Contains(got, auditedRooms(3, o.lobby)+" (0 live)") {
		t.Error(got)
	}
	return lost, stopped
}

func (o *outage) wantOneResult(m *match, cause string) {
	t, id := o.t, m.players[0].room.Match().RoomID
	type attempt struct {
		Played bool
		End    string
	}
	room := operate[struct{ Attempts []attempt }](o.lobby, http.MethodGet, "rooms/"+id)
	played := slices.DeleteFunc(room.Attempts, func(a attempt) bool { return !a.Played })
	if cause == "" && len(played) != 1 || cause != "" && played[0].End != cause || played[len(played)-1].End != "finished" {
		t.Errorf("%s was played on %+v", m.queue, played)
	}
	if feed, _ := get(o.lobby.admin+"/v1/admin/results", adminToken); strings.Count(feed, `"room_id":"`+id) != 1 {
		t.Errorf("%s is not in the feed once: %s", m.queue, feed)
	}
	var replay string
	until(t, "the replay is there", func() bool {
		var err error
		replay, err = get(o.lobby.admin+"/v1/admin/rooms/"+id+"/replay", adminToken)
		return err == nil
	})
	check := "verify"
	if m.queue == "relay" { // only its clients can run it
		check = "info"
	}
	if stdout, stderr, code := run(t.Context(), nil, "replay", check, writeFile(t, replay)); code != 0 {
		t.Errorf("the replay of %s does not verify: %s%s", m.queue, stdout, stderr)
	}
}

// eachMishap runs them side by side whatever -parallel says, since they mostly wait.
func eachMishap(t *testing.T, test func(*testing.T, mishap)) {
	var running sync.WaitGroup
	for _, m := range mishaps {
		running.Go(func() { t.Run(m.name, func(t *testing.T) { test(t, m) }) })
	}
	running.Wait()
}

func TestMatchesOutliveTheirNode(t *testing.T) {
	t.Parallel()
	eachMishap(t, func(t *testing.T, m mishap) {
		lease := patience
		if m.needsLease {
			lease = 2 * time.Second
		}
		// A spectator finds a moved match seconds later than its players, which is long for every run.
		startOutage(t, lease, m.cause == "").suffer(m, 0)
	})
}

// It asserts no time, and reports them.
func TestWhatAResumeCosts(t *testing.T) {
	if *resumeRounds == 0 {
		t.Skip("runs with -resumes")
	}
	eachMishap(t, func(t *testing.T, m mishap) {
		var lost, stopped []time.Duration
		for round := range *resumeRounds {
			t.Run(fmt.Sprint(round), func(t *testing.T) {
				// The mishap falls anywhere between two checkpoints, and two heartbeats.
				l, s := startOutage(t, 15*time.Second, true).suffer(m, time.Duration(rand.IntN(4000))*time.Millisecond)
				lost, stopped = append(lost, l), append(stopped, s)
			})
		}
		if !t.Failed() {
			t.Logf("play lost: %s; from the mishap until play goes on: %s", spread(lost), spread(stopped))
		}
	})
}

func spread(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("median %.2f s, worst %.2f s", times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
}
