//go:build unix

package main

import (
	"context"
	"flag"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var (
	kills = flag.Int("kills", 6, "how many times the crash test kills a process")
	// By its sixth kill, this seed has kept the lobby and a node away for longer than a lease, each both killed and paused.
	crashSeed = flag.Uint64("crash-seed", 50, "the seed that orders the crash test's faults")
)

const crashConfig = `
node_lease: 2s
allocation: {timeout: 500ms}
queues: [{name: relay, game: relay, ticket_ttl: 3s, window: {initial: 2000, max: 2000}}]
`

func TestCrashes(t *testing.T) {
	t.Parallel()
	c := startCluster(t, crashConfig, 2, "--join-timeout", "2s", "--max-rooms", "8")
	playing, stopBots := context.WithCancel(t.Context())
	var bots sync.WaitGroup
	defer bots.Wait()
	defer stopBots()
	for range 4 { // separate crowds, so that their rounds fall out of step
		bots.Go(func() {
			for playing.Err() == nil { // a crowd may give up, or find the lobby down at its start
				run(playing, nil, "bots", "--lobby", c.lobby.players, "--players", "6", "--matches", "1000", "--frames", "5", "--patience", "5s")
				pass(playing, 200*time.Millisecond)
			}
		})
	}

	random, pauses := rand.New(rand.NewPCG(*crashSeed, 0)), 0
	for killed := 0; killed < *kills; {
		pass(playing, time.Duration(random.IntN(1000))*time.Millisecond)
		victim := []*server{c.lobby, c.lobby, c.nodes[0], c.nodes[1]}[random.IntN(4)]
		if !victim.alive() {
			t.Fatalf("%s exited by itself: %v", victim.name, victim.cmd.ProcessState)
		}
		outage := []time.Duration{0, 0, 300 * time.Millisecond, 2500 * time.Millisecond}[random.IntN(4)]
		if random.IntN(3) == 0 {
			pauses++
			victim.signal(syscall.SIGSTOP)
			pass(playing, outage+200*time.Millisecond)
			victim.signal(syscall.SIGCONT)
			continue
		}
		if killed++; killed == *kills {
			until(t, "a match has finished between the faults", func() bool { return strings.Contains(c.lobby.log(), "room finished") })
		}
		victim.kill()
		audit(t, c.db)
		pass(playing, outage)
		victim.start()
	}

	// The bots vanish wherever they are, and nobody may stay stuck.
	stopBots()
	bots.Wait()
	until(t, "every ticket and room has ended", func() bool {
		settled := c.lobby.metric(`skirmish_lobby_tickets{logic_version="other",queue="relay"}`) == 0 &&
			c.lobby.metric(`skirmish_lobby_tickets{logic_version="1",queue="relay"}`) <= 0
		for _, n := range c.nodes {
			settled = settled && n.metric("skirmish_node_rooms") == 0 && n.metric("skirmish_node_outbox_depth") == 0
		}
		return settled && strings.Contains(audit(t, c.db), "(0 live)")
	})
	finished := strings.Count(c.lobby.log(), "room finished")
	playBots(t, c.lobby, 4, "--players", "8", "--frames", "3")
	t.Logf("%d kills, %d pauses, %d rooms finished and %d void meanwhile; %s",
		*kills, pauses, finished, strings.Count(c.lobby.log(), "room void"), audit(t, c.db))
}

func (s *server) signal(signal syscall.Signal) {
	if err := s.cmd.Process.Signal(signal); err != nil {
		<-s.ended
		s.t.Fatalf("%s has exited: %v", s.name, s.cmd.ProcessState)
	}
}

// pass lets real time go by: it is the length of a fault, or of the calm between two.
func pass(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
