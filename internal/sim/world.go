// Package sim is the fault simulator, for tests only.
//
// One thread drives the production lobbies, on a real SQLite store in memory, and
// the production admission machine of each node. Only what surrounds them is
// simulated: time, the network, processes, players and the games themselves.
// All chance comes from one seed, so any run can be repeated exactly.
package sim

import (
	"container/heap"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

// maxSteps ends a run that has begun to spin. A usual one takes a few thousand.
const maxSteps = 1_000_000

// world is one run.
type world struct {
	random *rand.Rand
	now    time.Duration
	agenda agenda
	steps  int

	disk    *disk
	network network
	// lobby is the first of the lobbies. It has the configuration and the wall clock of them all.
	lobby    *lobbyProcess
	lobbies  []*lobbyProcess
	shared   bool // there are several
	service  service
	nodes    []*node
	players  []*player
	operator *operator
	judge    *judge
	plant    plant

	// odds is the chance of each fault at each opportunity. It is empty when faults are off.
	odds     map[fault]float64
	reached  map[string]int
	timeline []byte
	failure  error
}

// layout is who takes part in a run.
type layout struct {
	config         config.Config
	nodes, players int
	maxRooms       int
	// botNodes is how many of the nodes, from the last, can play bots.
	botNodes int
	// resumeNodes is how many, from the first, can resume matches.
	resumeNodes int
	// peers is how many lobbies there are beside the first.
	peers int
}

func newWorld(db store.Conn, seed uint64, l layout, p plant) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), reached: map[string]int{}, plant: p}
	w.network = network{world: w, cut: map[link]time.Duration{}, newest: map[link]int{}}
	w.disk = newDisk(w, db)
	w.judge = newJudge(w, db)
	w.shared = l.peers > 0
	for i := range 1 + l.peers {
		w.addLobby(i, l.config)
	}
	for i := range l.players {
		w.players = append(w.players, newPlayer(w, i))
	}
	for i := range l.nodes {
		w.nodes = append(w.nodes, newNode(w, i, l.maxRooms, i >= l.nodes-l.botNodes, i < l.resumeNodes))
	}
	w.operator = newOperator(w)
	return w
}

// after schedules a step.
func (w *world) after(delay time.Duration, do func()) {
	w.agenda.scheduled++
	heap.Push(&w.agenda, event{w.now + max(delay, 0), w.agenda.scheduled, do})
}

// runUntil takes steps, checking the promises after each, until done holds or
// the time is up. It reports whether done held and nothing failed.
func (w *world) runUntil(limit time.Duration, done func() bool) bool {
	deadline := w.now + limit
	for w.judge.check(); w.failure == nil && !done(); w.judge.check() {
		if w.agenda.Len() == 0 || w.agenda.events[0].at > deadline {
			w.advance(deadline)
			return false
		}
		next := heap.Pop(&w.agenda).(event)
		w.advance(next.at)
		next.do()
		if w.steps++; w.steps > maxSteps {
			w.fail("the run took over %d steps", maxSteps)
		}
	}
	return w.failure == nil
}

func (w *world) advance(to time.Duration) {
	w.serveUntil(to)
	w.now = to
}

func (w *world) runFor(d time.Duration) { w.runUntil(d, func() bool { return false }) }

// note adds a line to the timeline.
func (w *world) note(who, format string, args ...any) {
	w.timeline = fmt.Appendf(w.timeline, "%4d.%03d  %-6s ", w.now/time.Second, w.now.Milliseconds()%1000, who)
	w.timeline = append(fmt.Appendf(w.timeline, format, args...), '\n')
}

func (w *world) hash() [sha256.Size]byte { return sha256.Sum256(w.timeline) }

// fail ends the run. The first failure stands.
func (w *world) fail(format string, args ...any) {
	if w.failure == nil {
		w.failure = fmt.Errorf(format, args...)
		w.note("FAILED", "%v", w.failure)
	}
}

func (w *world) reach(what string) { w.reached[what]++ }

func (w *world) between(low, high time.Duration) time.Duration {
	return low + time.Duration(w.random.Int64N(int64(high-low)+1))
}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }

// short is enough of an id to follow it through a timeline.
func short(id string) string { return id[max(len(id)-5, 0):] }

type event struct {
	at    time.Duration
	order int
	do    func()
}

// agenda is a heap of events. Those at one instant run in the order in which they were scheduled.
type agenda struct {
	events    []event
	scheduled int
}

func (a *agenda) Len() int      { return len(a.events) }
func (a *agenda) Swap(i, j int) { a.events[i], a.events[j] = a.events[j], a.events[i] }
func (a *agenda) Push(e any)    { a.events = append(a.events, e.(event)) }

func (a *agenda) Less(i, j int) bool {
	x, y := &a.events[i], &a.events[j]
	return x.at < y.at || x.at == y.at && x.order < y.order
}

func (a *agenda) Pop() any {
	last := a.events[len(a.events)-1]
	a.events = a.events[:len(a.events)-1]
	return last
}
