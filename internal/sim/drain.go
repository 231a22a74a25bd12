package sim

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const operatorDrain fault = "operator drains a node"

// drainReach is what the seeds must have exercised of drains.
var drainReach = []string{"node told to drain", "node gives up its lease", "heartbeat from before a stop", "drain ends at its deadline"}

var phases = []protocol.Phase{protocol.Serving, protocol.Draining, protocol.Stopped}

// drain refuses new rooms, and stops the node once it is idle or its time is up. A supervisor starts it again.
func (n *node) drain() {
	if n.stopping {
		return
	}
	n.note("drains")
	n.stopping = true
	n.admission.Drain()
	timeout := n.world.outage()
	if n.resumes {
		n.after(timeout/4, n.handOver)
	}
	n.awaitIdle(n.world.now + timeout)
}

func (n *node) awaitIdle(deadline time.Duration) {
	n.after(250*time.Millisecond, func() {
		switch rooms, reports := n.admission.Counts(); {
		case rooms+reports == 0:
			n.farewell()
		case n.world.now < deadline:
			n.awaitIdle(deadline)
		default:
			n.world.reach("drain ends at its deadline")
			n.shutDown()
		}
	})
}

// farewell sends the last heartbeat, which may arrive late, twice or never.
func (n *node) farewell() {
	beat := n.admission.Heartbeat().Body
	beat.Phase = protocol.Stopped
	request(&n.process, "farewell", func(l *lobby.Lobby) (protocol.Lease, error) {
		return n.world.judge.beating(l, n.name, beat)
	}, func(protocol.Lease, error) { n.shutDown() })
}

func (n *node) shutDown() {
	for id, r := range n.rooms {
		if r.frozen { // it stays in the journal
			n.admission.Cancel(n.uptime(), id)
		}
	}
	for _, report := range n.admission.Shutdown(n.uptime()) {
		n.outbox[report.Result.AllocationID] = report
		delete(n.rooms, report.Result.AllocationID)
	}
	n.world.crashNode(n)
}

func (o *operator) drain(n *node) {
	o.ask("drain", func(l *lobby.Lobby) error {
		j := o.world.judge
		before, logged := j.nodeRow(n.name), j.actions()
		err := l.Store().Drain(ctx, n.name, "")
		after := j.nodeRow(n.name)
		j.wantLogged(logged, after.Phase != before.Phase)
		if err == nil && after.Phase == protocol.Serving {
			o.world.fail("promise 2: the drain of %s was acknowledged, and is not stored", n.name)
		}
		return err
	})
}

// beating watches one heartbeat. Within a start a node's phase only moves on, and the next start inherits none of it.
func (j *judge) beating(l *lobby.Lobby, name string, beat protocol.Heartbeat) (protocol.Lease, error) {
	w, before, want := j.world, j.nodeRow(name), beat.Phase
	if before.Starts == beat.Starts {
		want = phases[max(slices.Index(phases, before.Phase), slices.Index(phases, want))]
	}
	lease, err := l.Heartbeat(ctx, name, beat)
	after := j.nodeRow(name)
	if err == nil || before.Phase == protocol.Stopped && after.Phase != protocol.Stopped {
		j.renewed[name] = w.service
	}
	switch {
	case err != nil:
	case after.Phase != want || after.Lost != (want == protocol.Stopped) || lease.Drain != (want != protocol.Serving):
		w.fail("a heartbeat that says %q takes %s from %q to %q, with lost %v and drain %v", beat.Phase, name, before.Phase, after.Phase, after.Lost, lease.Drain)
	case beat.Phase == protocol.Stopped:
		w.reach("node gives up its lease")
	case want == protocol.Stopped:
		w.reach("heartbeat from before a stop")
	case want != beat.Phase:
		w.reach("node told to drain")
	}
	return lease, err
}

// nodeRow is zero for a node that was never heard.
func (j *judge) nodeRow(name string) (n store.Node) {
	if err := j.db.Query(`SELECT starts, lost, phase FROM nodes WHERE id = $1`, []any{name}, func(row store.Scanner) error {
		return row.Scan(&n.Starts, &n.Lost, (*string)(&n.Phase))
	}); err != nil {
		j.world.fail("reading node %s: %v", name, err)
	}
	return n
}
