package sim

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

var (
	seedCount = flag.Int("seeds", defaultSeeds, "how many seeds to run")
	firstSeed = flag.Uint64("from", 1, "the first seed")
	oneSeed   = flag.Uint64("seed", 0, "run this seed alone and print its timeline")
)

// enoughSeeds is how many it nearly always takes for everything to be reached.
const enoughSeeds = 300

// mustReach is what the seeds must have exercised beside each fault and each legal move.
var mustReach = []string{
	string(reordering), "create unanswered", "confirm unanswered", "cancel unanswered", "create repeated",
	"create refused: full", "create refused: draining", "create refused: stale_stamp", "create refused: fenced",
	"confirmed created", "confirmed absent", "allocation dropped", "result repeated", "result refused",
	"result loaded from an outbox", "ticket refreshed", "enqueue refused in a room", "cancel ticket refused in a room",
	"erased while idle", "erased while queued", "erasure refused in a room", "erased player returns",
	"room with a party", "room with roles", "room in region east", "room in region west", "player told of their party or ready check",
	"cooldown for a no-show", "cooldown of 1s", "cooldown of 2s", "refused: " + store.ErrCooldown.Error(), "refused: " + store.ErrNotLeader.Error(),
	"refused: " + store.ErrPartyTooLarge.Error(), "refused: " + store.ErrRulesNotMet.Error(), "refused: " + store.ErrNoReadyCheck.Error(),
	"private match", "private match with bots", "private match with empty seats", "private room joined from the queue", "private room left for the queue",
	"private room left: private_left", "private room left: private_kicked", "private room left: private_expired", "private room left: no_show", "private room left: banned",
	"refused: " + store.ErrUnknownPrivateRoom.Error(), "refused: " + store.ErrPrivateRoomFull.Error(), "refused: " + store.ErrNotHost.Error(),
	"refused: " + store.ErrNoCapacity.Error(), "refused: " + store.ErrTooManyPrivateRooms.Error(),
	"void refused", "enqueue refused for a ban", "room with bots",
	"seat left unrated: bot true, room unrated false", "seat left unrated: bot false, room unrated true",
}

func newDB(t testing.TB) store.Conn {
	t.Helper()
	db, err := sqlite.OpenMemory()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db.Writer
}

func TestSeeds(t *testing.T) {
	if *oneSeed != 0 {
		w := simulate(newDB(t), *oneSeed, plant{})
		fmt.Printf("%strace hash %x\n", w.timeline, w.hash())
		if w.failure != nil {
			t.Fatal(w.failure)
		}
		return
	}

	total := tally{reached: map[string]int{}}
	total.run(t, *seedCount)
	// What is rare may miss these seeds by chance, after any change to the draws. What misses ten times as many is out of reach.
	for !t.Failed() && enoughSeeds <= total.seeds && total.seeds < 10*enoughSeeds && total.missing() != nil {
		t.Logf("%d seeds have not reached %q", total.seeds, total.missing())
		total.run(t, enoughSeeds/3)
	}
	if t.Failed() {
		return
	}

	var table strings.Builder
	for _, what := range slices.Sorted(maps.Keys(total.reached)) {
		fmt.Fprintf(&table, "%9d  %s\n", total.reached[what], what)
	}
	t.Logf("%d seeds passed in %d steps, and reached:\n%s", total.seeds, total.steps, &table)
	if missing := total.missing(); missing != nil && total.seeds >= enoughSeeds {
		t.Errorf("no seed reached %q", missing)
	}
}

// tally is what the seeds have done so far.
type tally struct {
	seeds, steps int
	reached      map[string]int
}

// run plays the next seeds.
func (total *tally) run(t *testing.T, seeds int) {
	var mu sync.Mutex
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		db := newDB(t)
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(seeds) && !t.Failed(); i = next.Add(1) - 1 {
				seed := *firstSeed + uint64(total.seeds) + uint64(i)
				w := simulate(db, seed, plant{})
				if w.failure != nil {
					t.Errorf("seed %d: %v\n%s\nRepeat it with: go test ./internal/sim -run TestSeeds -seed %d", seed, w.failure, w.timeline, seed)
				}
				mu.Lock()
				for what, times := range w.reached {
					total.reached[what] += times
				}
				total.steps += w.steps
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	total.seeds += seeds
}

func (total *tally) missing() (missing []string) {
	wanted := slices.Concat(mustReach, playerMoves, roomMoves, backfillReach, backfillMoves, resumeReach, resumeMoves, clusterReach, drainReach)
	for _, f := range worstOdds {
		wanted = append(wanted, string(f.fault))
	}
	for _, what := range wanted {
		if total.reached[what] == 0 {
			missing = append(missing, what)
		}
	}
	return missing
}

func TestASeedRepeatsExactly(t *testing.T) {
	used, seen := newDB(t), map[[32]byte]bool{}
	for seed := range uint64(defaultSeeds / 20) {
		first, second := simulate(used, seed, plant{}), simulate(newDB(t), seed, plant{})
		if first.hash() != second.hash() {
			t.Errorf("seed %d gave two timelines:\n%s\n%s", seed, first.timeline, second.timeline)
		}
		if seen[first.hash()] {
			t.Errorf("seed %d repeats an earlier seed", seed)
		}
		seen[first.hash()] = true
	}
}
