package sim

import (
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

const (
	// faultTime is how long the faults go on.
	faultTime = 25 * time.Second
	// settleTime is promise 5's bound, counted from when the last delayed message
	// has landed. It covers an outage, a lease, a back-off and a few matches in a row.
	settleTime = time.Minute
)

// simulate plays one seed: faults for a while, then none, after which all must come to rest.
func simulate(db store.Conn, seed uint64, p plant) *world {
	l := layoutFor(seed)
	if p.lobbies > 0 {
		l.peers = p.lobbies - 1
	}
	w := newWorld(db, seed, l, p)
	for _, p := range w.players {
		p.eager = true
	}
	w.pairUp()
	w.startFaults()
	w.runFor(faultTime)

	w.note("sim", "the faults stop")
	w.odds = nil
	for _, p := range w.players {
		p.eager = false
	}
	w.runFor(max(w.network.quietAt-w.now, callTimeout))
	// Nothing is restarted here: a restart would hide whatever had got stuck in memory.
	if !w.runUntil(settleTime, func() bool { return w.judge.unsettled() == "" }) {
		w.fail("promise 5: %v after the last fault, %s", settleTime, w.judge.unsettled())
	}
	w.judge.checkFeed(&w.operator.backend)
	return w
}

func layoutFor(seed uint64) layout {
	random := rand.New(rand.NewPCG(seed, 2))
	shape := [][2]int{{2, 1}, {2, 1}, {2, 1}, {3, 1}, {2, 2}}[random.IntN(5)]
	l := layout{config: testConfig(shape[0], shape[1]), nodes: 1 + random.IntN(3), maxRooms: 1 + random.IntN(3)}
	l.players = 2*shape[0]*shape[1] + random.IntN(3)
	l.config.Allocation.Concurrency = 1 + random.IntN(3)
	l.config.NodeLease = time.Duration(3+random.IntN(4)) * time.Second
	if random.IntN(3) == 0 {
		l.botNodes = random.IntN(l.nodes + 1)
		for i := range l.config.Queues {
			l.config.Queues[i].BotFill = config.BotFill{After: 1500 * time.Millisecond, Rated: random.IntN(2) == 0}
		}
	}
	if random.IntN(3) == 0 {
		l.addRules(random)
	}
	if random.IntN(3) == 0 {
		l.addBackfill(random)
	}
	if random.IntN(4) == 0 {
		l.addPrivateRooms(random)
	}
	if random.IntN(5) < 2 {
		l.addResuming(random)
	}
	if random.IntN(4) == 0 {
		l.peers = 1 + random.IntN(2)
	}
	return l
}

// testConfig has short times, so that a run sees many of them pass. Its windows
// fit anyone, so players who could fill a room and still wait are stuck.
func testConfig(teams, teamSize int) config.Config {
	c := config.Default(config.DefaultQueue("main", gameName), config.DefaultQueue("side", gameName))
	c.Tick, c.NodeLease, c.Allocation.Timeout = 250*time.Millisecond, 4*time.Second, callTimeout
	c.Queues[0].Teams, c.Queues[0].TeamSize = teams, teamSize
	for i := range c.Queues {
		c.Queues[i].TicketTTL = 5 * time.Second
		c.Queues[i].Window.Initial, c.Queues[i].Window.Max = 1000, 1000
	}
	return c
}
