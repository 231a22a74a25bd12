package match

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skirmish/skirmish/bench/gauge"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
)

// trial is one crowd in one queue, with what was measured on it.
type trial struct {
	name, title string
	crowd       crowd
	size        int
	queue       config.Queue
	details     details // nil for plain tickets

	players  int
	pool     match.Pool
	matcher  match.Matcher
	snapshot match.Snapshot
	groups   []match.Group
	keys     []uint64

	passes, sorts []float64 // milliseconds
	bytes         float64   // of live heap for each ticket: pool, snapshot, scratch and groups
}

func (t *trial) prepare() {
	t.keys = make([]uint64, t.size)
	before := gauge.LiveHeap()
	t.players = t.crowd.fill(&t.pool, t.size, 1, t.details)
	t.pass()
	t.bytes = (gauge.LiveHeap() - before) / float64(t.size)
}

func (t *trial) pass() {
	t.snapshot = t.pool.Snapshot(t.snapshot)
	t.groups = t.matcher.Pass(t.snapshot, &t.queue, now, match.Unlimited())
}

// round times one sort and one pass, each with the caches as its own work leaves them.
func (t *trial) round() {
	// The baseline's keys hold a normal rating in the high half and an index in the low.
	random := rand.New(rand.NewPCG(2, 2))
	for i := range t.keys {
		rating, _ := normal(random, i)
		t.keys[i] = uint64(math.Float32bits(float32(rating)))<<32 | uint64(i)
	}
	t.sorts = append(t.sorts, milliseconds(func() { slices.Sort(t.keys) }))
	t.pass()
	t.passes = append(t.passes, milliseconds(t.pass))
}

func milliseconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds() * 1000
}
