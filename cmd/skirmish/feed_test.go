//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const consumerOf, consumerLedger = "CONSUME_RESULTS_OF", "CONSUMER_LEDGER"

// TestConsumerProcess is a studio's backend, when the test below starts it. Each line of its
// ledger is a grant and its cursor in one write, and it keeps nothing else. It checks for no repeat.
func TestConsumerProcess(t *testing.T) {
	admin, path := os.Getenv(consumerOf), os.Getenv(consumerLedger)
	if admin == "" {
		t.Skip("runs only as a process of TestTheFeedGivesEachResultOnce")
	}
	ledger, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	_, cursor := readLedger(path)
	for deadline := time.Now().Add(patience); err == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		var page struct {
			Items []struct {
				Cursor, Outcome string
				RoomID          string `json:"room_id"`
			}
		}
		body, _ := get(admin+"/v1/admin/results?limit=3&after="+cursor, adminToken)
		_ = json.Unmarshal([]byte(body), &page) // empty while the lobby is down
		for _, result := range page.Items {
			_, err = fmt.Fprintln(ledger, result.Cursor, result.Outcome, result.RoomID)
			cursor = result.Cursor
			time.Sleep(5 * time.Millisecond) // so that kills also fall within a page
		}
	}
	t.Fatal("the consumer ended by itself:", err)
}

func readLedger(path string) (finished []string, cursor string) {
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		if !strings.HasSuffix(line, "\n") { // it is being written
			break
		}
		if cursor = fields[0]; fields[1] == "finished" {
			finished = append(finished, fields[2])
		}
	}
	return finished, cursor
}

// consume runs a consumer, and kills it that long after its first grant. However slowly it starts, it gets somewhere.
func consume(ctx context.Context, lobby *server, ledger string, span time.Duration) {
	life, kill := context.WithCancel(ctx)
	defer kill()
	_, before := readLedger(ledger)
	go func() {
		defer kill()
		for now := before; now == before && life.Err() == nil; _, now = readLedger(ledger) {
			pass(life, 5*time.Millisecond)
		}
		pass(life, span)
	}()
	run(life, []string{asMain + "=", consumerOf + "=" + lobby.admin, consumerLedger + "=" + ledger}, "-test.run=^TestConsumerProcess$")
}

func TestTheFeedGivesEachResultOnce(t *testing.T) {
	t.Parallel()
	c, ledger := startCluster(t, crashConfig, 1, "--join-timeout", "2s"), filepath.Join(t.TempDir(), "ledger")
	playing, stopBots := context.WithCancel(t.Context())
	consuming, stopConsumer := context.WithCancel(t.Context())
	var bots, consumer sync.WaitGroup
	defer func() {
		stopBots()
		stopConsumer()
		bots.Wait()
		consumer.Wait()
	}()
	for range 2 {
		bots.Go(func() {
			for playing.Err() == nil {
				run(playing, nil, "bots", "--lobby", c.lobby.players, "--players", "8", "--matches", "1000", "--frames", "2", "--patience", "5s")
				pass(playing, 200*time.Millisecond)
			}
		})
	}
	lives := 0
	consumer.Go(func() {
		for random := rand.New(rand.NewPCG(*crashSeed, 1)); consuming.Err() == nil; lives++ {
			consume(consuming, c.lobby, ledger, time.Duration(random.IntN(100))*time.Millisecond)
		}
	})

	random := rand.New(rand.NewPCG(*crashSeed, 2))
	for range *kills {
		before, _ := readLedger(ledger)
		until(t, "the consumer has more", func() bool { now, _ := readLedger(ledger); return len(now) > len(before) })
		pass(playing, time.Duration(random.IntN(500))*time.Millisecond)
		c.lobby.kill()
		c.lobby.start()
		c.lobby.awaitReady()
	}
	stopBots()
	bots.Wait()
	c.nodes[0].kill() // or it would wait half a minute for the bots to return
	until(t, "every room has ended", func() bool { return strings.Contains(audit(t, c.db), "(0 live)") })

	want := finishedRooms(t, c.lobby)
	until(t, "the consumer has caught up", func() bool { got, _ := readLedger(ledger); return len(got) >= len(want) })
	stopConsumer()
	consumer.Wait()
	got, _ := readLedger(ledger)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the consumer granted %q, and the finished rooms are %q", got, want)
	}
	t.Logf("%d finished rooms, over %d lives of the consumer", len(want), lives)
}

// finishedRooms asks the list of rooms, which knows nothing of the feed.
func finishedRooms(t *testing.T, lobby *server) (ids []string) {
	for after, more := "", true; more; more = after != "" {
		var page struct {
			Items []struct{ ID string }
			Next  string
		}
		body, err := get(lobby.admin+"/v1/admin/rooms?state=finished&after="+after, adminToken)
		if err != nil || json.Unmarshal([]byte(body), &page) != nil {
			t.Fatal(body, err)
		}
		for _, room := range page.Items {
			ids = append(ids, room.ID)
		}
		after = page.Next
	}
	slices.Sort(ids)
	return ids
}
