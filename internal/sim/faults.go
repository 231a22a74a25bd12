package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

type fault string

const (
	lostRequest        fault = "lost request"
	lostReply          fault = "lost reply"
	duplicate          fault = "duplicate"
	longDelay          fault = "long delay"
	reordering         fault = "reordering" // follows from the delays
	partition          fault = "one-way partition"
	lobbyCrash         fault = "lobby crash"
	nodeCrash          fault = "node crash"
	lobbyPause         fault = "lobby pause"
	nodePause          fault = "node pause"
	clockJump          fault = "clock jump"
	storeError         fault = "store error"
	failedButCommitted fault = "failed, but committed"
	fullNode           fault = "full node"
	drainingNode       fault = "draining node"
	gamePanic          fault = "game panics"
	cancelling         fault = "player cancels"
	requeueing         fault = "player enqueues again"
	vanishing          fault = "player vanishes"
)

// worstOdds is each fault's highest chance at one opportunity: a message, an
// effect, a commit, or a second for those that strike out of the blue.
var worstOdds = []struct {
	fault
	odds float64
}{
	{lostRequest, 0.05}, {lostReply, 0.05}, {duplicate, 0.08}, {longDelay, 0.05}, {partition, 0.1},
	{lobbyCrash, 0.004}, {nodeCrash, 0.01}, {lobbyPause, 0.04}, {nodePause, 0.08}, {clockJump, 0.1},
	{storeError, 0.04}, {failedButCommitted, 0.04}, {fullNode, 0.25}, {drainingNode, 0.08}, {operatorDrain, 0.06}, {gamePanic, 0.1}, {removedQueue, 0.3},
	{cancelling, 0.3}, {requeueing, 0.3}, {vanishing, 0.15}, {voiding, 0.15}, {banning, 0.15}, {erasing, 0.2},
	{closing, 0.1}, {suddenEnd, 0.1}, {regrouping, 0.6}, {declining, 0.1}, {dawdling, 0.1}, {changedRules, 1}, {reload, 0.05},
	{lostJournal, 0.7}, {damage, 0.25}, {savedEnd, 0.25}, {unsaveable, 0.05}, {upheaval, 0.3},
	{lostNotification, 1}, {lobbyCutOff, 0.1}, {lobbyStop, 0.1}, {databaseJump, 0.1}, {storeRetry, 0.05},
}

// plant is where a test puts a bug, to show that the simulator finds it. Any field may be nil.
type plant struct {
	gate      func(*admission.Machine) gate
	query     func(sql string) string
	perform   func(*world, lobby.Task) (handled bool)
	answered  func(lobby.Task)
	reporting func(*world, admission.Report)
	saving    func(*protocol.CheckpointUpdate)
	// tampers says that the bug writes to the database behind the store's back.
	tampers bool
	// lobbies, if set, is how many there are whatever the seed, and needs are faults that strike in every run.
	lobbies int
	needs   []fault
}

// startFaults gives the run a mix of its own. With all faults at once, little would get far enough to go wrong.
func (w *world) startFaults() {
	w.odds = map[fault]float64{}
	for _, f := range worstOdds {
		if w.random.IntN(5) < 3 {
			w.odds[f.fault] = f.odds * (0.2 + 0.8*w.random.Float64())
		}
		if slices.Contains(w.plant.needs, f.fault) {
			w.odds[f.fault] = f.odds
		}
	}
	w.after(time.Second, w.strikeOutOfTheBlue)
}

// strikes decides whether a fault happens now.
func (w *world) strikes(f fault, weight float64) bool {
	odds := w.odds[f]
	if odds == 0 || w.random.Float64() >= odds*weight {
		return false
	}
	w.reach(string(f))
	return true
}

func (w *world) strikeOutOfTheBlue() {
	if w.odds == nil {
		return
	}
	w.after(w.between(0, 2*time.Second), w.strikeOutOfTheBlue)
	n, lobby := pick(w, w.nodes), w.anyLobby()
	if w.strikes(partition, 1) {
		l := pick(w, []link{{&n.process, &lobby.process}, {&lobby.process, &n.process}})
		w.network.cut[l] = w.now + w.outage()
		w.note("net", "%s cannot reach %s for %v", l.from.name, l.to.name, (w.network.cut[l] - w.now).Round(time.Millisecond))
	}
	if w.strikes(lobbyPause, 1) {
		lobby.pause(w.outage())
	}
	if w.strikes(nodePause, 1) {
		n.pause(w.outage())
	}
	if w.strikes(clockJump, 1) {
		w.jumpClock(n)
	}
	w.strikeReload(lobby, 1)
	w.disturb(pick(w, w.players), 0.5)
	w.operator.meddle()
	if w.shared {
		w.strikeCluster()
	}
}

// outage is as often over the lease as under it.
func (w *world) outage() time.Duration {
	return w.between(100*time.Millisecond, 2*w.lobby.config.NodeLease+time.Second)
}

// jumpClock sets the wall clock either way, or a monotonic one forward, as when a virtual machine wakes.
func (w *world) jumpClock(n *node) {
	by := pick(w, []time.Duration{3 * time.Second, 2 * time.Minute, time.Hour})
	switch p := pick(w, []*process{nil, &w.anyLobby().process, &n.process}); {
	case p != nil:
		if p.jumped += by; p != &n.process {
			w.service.hiccups++
		}
		p.note("finds its monotonic clock %v ahead", by)
	default:
		by = pick(w, []time.Duration{-by, by})
		w.lobby.skew += by
		w.lobby.note("finds its wall clock moved by %v", by)
	}
}

// provoke strikes at the worst moment: just as the lobby has decided something and has yet to act.
func (w *world) provoke(l *lobbyProcess, task lobby.Task) {
	w.operator.interfere(task)
	w.provokeSeat(task)
	switch t := task.(type) {
	case *alloc.Advance:
		w.provokeLobby(l)
	case *queue.Load:
		w.strikeReload(l, 4)
	case *queue.Pass:
		w.provokeLobby(l)
		w.strikeReload(l, 0.5)
		w.disturb(pick(w, w.players), 1)
	case *queue.Evict:
		for _, p := range w.players {
			if p.id == t.Evictions[0].Player && !p.alive && w.strikes(requeueing, 2) {
				p.start()
				p.enqueue(w.sameTicket(p))
			}
		}
	case *alloc.Create:
		w.disturb(pick(w, w.players), 0.5)
		n := w.nodeAt(t.URL)
		if n.running() && w.strikes(fullNode, 1) {
			n.fillUp()
		}
		if n.running() && w.strikes(drainingNode, 1) {
			n.drain()
		}
		if w.strikes(clockJump, 0.5) {
			w.jumpClock(n)
		}
		if n.alive && w.strikes(nodeCrash, 5) {
			w.crashNode(n)
		}
	}
}

func (w *world) disturb(p *player, weight float64) {
	switch {
	case !p.alive:
	case w.lobby.config.Queues[0].MaxParty > 1 && w.strikes(regrouping, weight):
		p.regroup()
	case w.strikes(cancelling, weight):
		p.cancel()
	case w.strikes(requeueing, weight):
		p.enqueue(pick(w, []protocol.Ticket{w.sameTicket(p), w.anyTicket()}))
	case w.strikes(vanishing, weight):
		w.vanishPlayer(p)
	}
}

// anyTicket favours one pool, so that a few players make many matches.
func (w *world) anyTicket() protocol.Ticket {
	ticket := protocol.Ticket{Queue: w.lobby.config.Queues[0].Name, HeroID: 1 + w.random.IntN(3), LogicVersion: 1}
	switch w.random.IntN(12) {
	case 0:
		ticket.LogicVersion = 2
	case 1:
		ticket.Queue = pick(w, w.lobby.config.Queues).Name
	case 2, 3:
		ticket.NoBots = true
	case 4:
		ticket.NoBackfill = true
	}
	return w.withWishes(ticket)
}

func (w *world) sameTicket(p *player) protocol.Ticket {
	if held := w.judge.players[p.id].Ticket; held.Queue != "" {
		return w.withWishes(protocol.Ticket{Queue: held.Queue, HeroID: held.HeroID + 1, LogicVersion: held.LogicVersion})
	}
	return w.anyTicket()
}

func (w *world) vanishPlayer(p *player) {
	p.vanish()
	w.after(w.between(time.Second, 15*time.Second), func() {
		if !p.alive && w.odds != nil {
			p.start()
		}
	})
}

func (w *world) crashLobby(l *lobbyProcess) {
	l.crash()
	c := w.editConfig(l.config)
	w.after(pick(w, []time.Duration{10 * time.Millisecond, w.outage()}), func() {
		if !l.alive {
			l.start(c)
		}
	})
	if &c.Queues[0] != &l.config.Queues[0] {
		life := l.life + 1
		w.after(w.editLasts(), func() {
			if l.life == life && l.alive {
				l.crash()
				l.start(l.config)
			}
		})
	}
}

func (w *world) crashNode(n *node) {
	n.crash()
	w.after(pick(w, []time.Duration{10 * time.Millisecond, w.outage()}), n.start)
}

// fillUp takes a node's free rooms with allocations that no lobby knows, until a heartbeat drops them.
func (n *node) fillUp() {
	for range n.maxRooms - len(n.rooms) {
		id := fmt.Sprintf("x%04x", n.world.random.IntN(1<<16))
		n.create(id, protocol.Create{RoomID: id, Game: gameName, Stamp: n.capacity().Stamp, Seats: make([]protocol.Seat, 2)})
	}
}
