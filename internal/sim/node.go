package sim

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	gameName    = "relay"
	joinTimeout = 4 * time.Second
)

type admitted = admission.Admission

// gate is the part of admission that the lobby calls, so that a test can plant a bug in it.
type gate interface {
	Create(now time.Duration, id string, create protocol.Create) admitted
	Confirm(now time.Duration, id string) protocol.Confirmation
}

// node stands in for a battle node's driver, disk and rooms.
type node struct {
	process
	maxRooms int
	bots     bool
	resumes  bool
	region   string
	// play is what happens in a room once all its players are there.
	play func(n *node, allocation string)

	// These are on disk.
	starts  int64
	outbox  map[string]admission.Report
	journal map[string]*entry

	admission *admission.Machine
	gate      gate
	rooms     map[string]*room // by allocation
	stopping  bool             // a drain has begun, and will end this life
}

type room struct {
	protocol.Create
	started   bool
	reminders int // heartbeat replies that named it active
	left      []string
	saving
}

func newNode(w *world, index, maxRooms int, bots, resumes bool) *node {
	n := &node{
		process:  process{world: w, name: fmt.Sprint("n", index)},
		maxRooms: maxRooms,
		bots:     bots,
		resumes:  resumes,
		region:   regions[index%len(regions)],
		play:     (*node).playAtRandom,
		outbox:   map[string]admission.Report{},
	}
	n.start()
	return n
}

func (n *node) url() string { return "http://" + n.name }

func (w *world) nodeAt(url string) *node {
	_, name, _ := strings.Cut(url, "://")
	return w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == name })]
}

func (n *node) start() {
	n.begin()
	n.starts++
	var undelivered []admission.Report
	for _, id := range slices.Sorted(maps.Keys(n.outbox)) {
		undelivered = append(undelivered, n.outbox[id])
		n.world.reach("result loaded from an outbox")
	}
	n.rooms, n.stopping = map[string]*room{}, false
	n.admission = admission.New(admission.Config{
		Start: n.world.random.Uint64(), URL: n.url(), Instance: n.name, Starts: n.starts,
		MaxRooms: n.maxRooms, JoinTimeout: joinTimeout, Region: n.region,
		Games: protocol.Games{{Name: gameName, Bots: n.bots, Resumable: n.resumes}}, Entry: protocol.Entry{WebSocket: "ws://" + n.name},
	}, undelivered)
	if n.gate = n.admission; n.world.plant.gate != nil {
		n.gate = n.world.plant.gate(n.admission)
	}
	n.inherit()
	n.after(0, n.beat)
	for _, report := range undelivered {
		n.after(0, func() { n.deliver(report, 1) })
	}
}

func (n *node) crash() {
	n.keepJournal()
	n.alive, n.rooms = false, nil
	n.note("crashes")
}

// effect ends each step of the node's, which may be its last.
func (n *node) effect() {
	if n.world.strikes(nodeCrash, 1) {
		n.world.crashNode(n)
	}
}

func (n *node) capacity() protocol.Capacity { return n.admission.Capacity(n.uptime()) }

func (n *node) create(id string, create protocol.Create) admitted {
	a := n.gate.Create(n.uptime(), id, create)
	switch {
	case a.Refusal != "":
		n.note("refuses %s: %s", short(id), a.Refusal)
		n.world.reach("create refused: " + string(a.Refusal))
		n.world.judge.disowned(id, "it refused")
	case a.Open:
		n.note("opens %s for room %s", short(id), short(create.RoomID))
		n.rooms[id] = &room{Create: create}
		n.fetch(id)
		if n.world.strikes(gamePanic, 1) {
			n.after(0, func() { n.finish(id, protocol.Result{Outcome: protocol.Void}) })
		}
	default:
		n.world.reach("create repeated")
	}
	return a
}

func (n *node) confirm(id string) protocol.Confirmation {
	c := n.gate.Confirm(n.uptime(), id)
	n.note("confirms %s as %s", short(id), c.State)
	n.world.reach("confirmed " + string(c.State))
	if c.State == protocol.Absent {
		n.world.judge.disowned(id, "it called absent")
		if slices.ContainsFunc(n.admission.Reports(), func(r admission.Report) bool { return r.Result.AllocationID == id }) {
			n.world.fail("promise 4: %s calls %s absent while it holds its result", n.name, short(id))
		}
	}
	return c
}

func (n *node) cancel(id string) bool {
	n.note("cancels %s", short(id))
	n.world.judge.disowned(id, "it agreed to cancel")
	closed := n.admission.Cancel(n.uptime(), id)
	if closed {
		delete(n.rooms, id)
	}
	return closed
}

func (n *node) beat() {
	beat, sentAt := n.admission.Heartbeat(), n.world.now
	request(&n.process, "heartbeat", func(l *lobby.Lobby) (protocol.Lease, error) {
		return n.world.judge.beating(l, n.name, beat.Body)
	}, func(lease protocol.Lease, err error) {
		if err != nil {
			n.admission.BeatFailed(beat)
		} else {
			for _, id := range lease.Active {
				if r := n.rooms[id]; r != nil {
					r.reminders++
				}
			}
			n.leased(n.admission.Leased(n.uptime(), beat, lease))
		}
		if lease.Drain && beat.Body.Phase == protocol.Serving {
			n.drain()
		}
		n.after(sentAt+n.admission.NextBeat()-n.world.now, n.beat)
		n.effect()
	})
}

func (n *node) leased(effects admission.Effects) {
	for _, id := range effects.Close {
		n.note("drops %s", short(id))
		n.world.reach("allocation dropped")
		n.world.judge.dropped(id)
		delete(n.rooms, id)
	}
	for _, report := range effects.Reports {
		if r := n.rooms[report.Result.AllocationID]; r.Resume != nil {
			n.world.fail("promise 4: %s reports a no-show for a resumed match", n.name)
		} else if time.Duration(r.reminders-1)*admission.MaxBeatGap < joinTimeout {
			n.world.fail("promise 6: %s blames players after hearing from the lobby only %d times", n.name, r.reminders)
		}
		n.end(report)
	}
}

// join seats a player whose key opens a running room.
func (n *node) join(seat protocol.Room) bool {
	for _, id := range slices.Sorted(maps.Keys(n.rooms)) {
		if n.rooms[id].RoomID == seat.ID && !n.rooms[id].frozen {
			n.claim(id, seat)
		}
		if r := n.rooms[id]; r.RoomID == seat.ID && r.Seats[seat.Seat].Key == seat.Key && !r.restoring && !r.frozen {
			if r.holding {
				r.present[seat.Seat] = true
			}
			if n.admission.Join(id, seat.Seat) && !r.started {
				r.started = true
				n.note("starts the match of %s", short(id))
				n.play(n, id)
			}
			return true
		}
	}
	return false
}

func (n *node) playAtRandom(id string) {
	w, seats := n.world, n.rooms[id].Seats
	length := w.between(500*time.Millisecond, 5*time.Second) + n.recruit(id)
	if w.random.IntN(4) == 0 {
		n.after(w.between(0, length), func() { n.leave(id, w.random.IntN(len(seats))) })
	}
	result := protocol.Result{Outcome: protocol.Void}
	if w.random.IntN(8) > 0 {
		result = protocol.Result{Outcome: protocol.Finished}
		for range 1 + slices.MaxFunc(seats, func(a, b protocol.Seat) int { return a.Team - b.Team }).Team {
			result.Ranks = append(result.Ranks, 1+w.random.IntN(2))
		}
	}
	n.after(length, func() { n.finish(id, result) })
}

func (n *node) leave(id string, seat int) {
	if r := n.rooms[id]; r != nil && !r.Seats[seat].Bot && !r.frozen {
		n.note("sees seat %d of %s leave", seat, short(id))
		r.left = append(r.left, r.Seats[seat].PlayerID)
		if report, ended := n.admission.Leave(n.uptime(), id, seat); ended {
			n.end(report)
		}
	}
}

func (n *node) finish(id string, result protocol.Result) {
	if r := n.rooms[id]; r != nil && r.frozen {
		return
	} else if r != nil && result.Outcome == protocol.Finished {
		result.Forfeited = r.left
	}
	if report, ended := n.admission.Finish(n.uptime(), id, result); ended {
		n.end(report)
	}
}

// end stores a result a moment later, so that a crash can come between, and then delivers it.
func (n *node) end(report admission.Report) {
	id := report.Result.AllocationID
	n.note("ends %s: %s", short(id), report.Result.Outcome)
	delete(n.rooms, id)
	n.after(n.world.between(0, 5*time.Millisecond), func() {
		n.outbox[id] = report
		n.after(0, func() { n.deliver(report, 1) })
		n.effect()
	})
}

func (n *node) deliver(report admission.Report, tries int) {
	id := report.Result.AllocationID
	request(&n.process, "result", func(l *lobby.Lobby) (struct{}, error) {
		return struct{}{}, n.world.judge.reporting(report, func() error { return l.Report(ctx, report.RoomID, report.Result) })
	}, func(_ struct{}, err error) {
		status, code := http.StatusServiceUnavailable, protocol.CodeUnavailable
		if err == nil {
			status, code = http.StatusOK, ""
		} else if errors.Is(err, store.ErrStaleAllocation) {
			status, code = http.StatusConflict, protocol.CodeStaleAllocation
		}
		if n.admission.Answered(n.uptime(), id, status, code) {
			// The real outbox notes a delivery lazily, too.
			n.after(n.world.between(0, time.Second), func() { delete(n.outbox, id) })
		} else {
			n.after(admission.RetryAfter(tries), func() { n.deliver(report, tries+1) })
		}
		n.effect()
	})
}
