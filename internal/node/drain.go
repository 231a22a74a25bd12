package node

import (
	"context"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// DefaultDrainTimeout outlasts a match of most games.
	DefaultDrainTimeout = 10 * time.Minute
	// handOverGrace is how long after its deadline a drain tries to hand its rooms to the lobby.
	handOverGrace = 10 * time.Second
	// farewellTimeout bounds the last heartbeat. Without it the lease simply runs out.
	farewellTimeout = 2 * time.Second
	drainCheckEvery = 25 * time.Millisecond
)

// Drain refuses new rooms from now on. Run returns once the matches have ended and
// the lobby has their results and replays, or soon after Options.DrainTimeout.
func (n *Node) Drain() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.admission.Drain()
	n.noteDrain()
}

// Void ends the running matches with no result, even those that could resume, and refuses new rooms.
func (n *Node) Void() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.endRooms(n.admission.Shutdown(n.now())...)
}

// noteDrain starts the drain that admission has decided on. The caller holds mu.
func (n *Node) noteDrain() {
	select {
	case <-n.draining:
	default:
		if n.admission.Draining() {
			close(n.draining)
			nudge(n.beatSooner)
		}
	}
}

// backlog is what a node has yet to finish.
type backlog struct{ rooms, results, replays int }

func (b backlog) attributes() []any {
	return []any{"rooms", b.rooms, "results", b.results, "replays", b.replays}
}

func (n *Node) backlog() backlog {
	n.mu.Lock()
	defer n.mu.Unlock()
	_, results := n.admission.Counts()
	// Unlike admission's, this count has the rooms whose spectators are still behind the end.
	return backlog{len(n.rooms), results, n.replays.Len()}
}

// awaitDrain returns once a drain has begun and is over, or ctx ends.
func (n *Node) awaitDrain(ctx context.Context) {
	select {
	case <-n.draining:
	case <-ctx.Done():
		return
	}
	if left := n.backlog(); left != (backlog{}) {
		n.log.Info("draining: no new rooms, and the node stops once these are done", append(left.attributes(), "timeout", n.drainTimeout)...)
	}
	left := n.awaitIdle(ctx, n.drainTimeout)
	switch {
	case ctx.Err() != nil:
	case left == backlog{}:
		n.log.Info("drained")
	default:
		n.log.Warn("the drain's time is up: rooms are handed over if they can resume, and void if not", left.attributes()...)
		ctx, cancel := context.WithTimeout(ctx, handOverGrace)
		defer cancel()
		n.handOver(ctx)
	}
}

func (n *Node) awaitIdle(ctx context.Context, timeout time.Duration) backlog {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	check, remind := time.NewTicker(drainCheckEvery), time.NewTicker(remindEvery)
	defer check.Stop()
	defer remind.Stop()
	for {
		left := n.backlog()
		if left == (backlog{}) || ctx.Err() != nil {
			return left
		}
		select {
		case <-check.C:
		case <-remind.C:
			n.log.Info("still draining", left.attributes()...)
		case <-ctx.Done():
		}
	}
}

// farewell gives up the lease, so that the lobby does not take the silence for a fault.
// A node that still holds a result or a journal keeps its lease, within which its next start can go on.
func (n *Node) farewell() {
	n.mu.Lock()
	beat, registered := n.admission.Heartbeat().Body, n.admission.Registered(n.now())
	n.mu.Unlock()
	if len(beat.Allocations) > 0 {
		n.log.Warn("stopping with results that the lobby has not taken; start again on the same data folder to deliver them", "results", len(beat.Allocations))
		return
	}
	if !registered || n.journal.Len() > 0 {
		return
	}
	beat.Phase = protocol.Stopped
	if _, err := n.lobby.heartbeat(context.Background(), farewellTimeout, beat); err != nil {
		n.log.Warn("the lobby was not told of this stop, and will count the node as lost", "error", err)
	}
}
