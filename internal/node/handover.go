package node

import (
	"context"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/node/admission"
)

// suspendGrace is how long a node that must stop now tries to hand its rooms over.
const suspendGrace = time.Second

// handOver freezes the rooms that can resume, and returns once the lobby has taken them all or ctx ends.
// Each is closed as it is taken.
func (n *Node) handOver(ctx context.Context) {
	for failures := 0; ; {
		rooms := slices.DeleteFunc(n.saved(), func(h *hosted) bool { return !h.resumable() })
		if len(rooms) == 0 {
			return
		}
		for _, h := range rooms {
			h.room.Freeze()
		}
		if !pause(ctx, admission.RetryAfter(failures)) {
			return
		}
		if failures++; n.ship(ctx) == nil {
			failures = 0
		}
	}
}

// suspend closes the rooms that can resume, with no result. Those that the lobby
// does not take stay in the journal: for the next start, if that comes within the lease.
func (n *Node) suspend() {
	ctx, cancel := context.WithTimeout(context.Background(), suspendGrace)
	defer cancel()
	n.mu.Lock()
	n.admission.Drain()
	n.mu.Unlock()
	n.handOver(ctx)
	for _, h := range n.saved() {
		n.mu.Lock()
		if h.resumable() && n.admission.Cancel(n.now(), h.allocation) {
			h.room.Move("the node has stopped; the match goes on once it is back, or at another")
			h.log.Warn("the lobby did not take the room, which stays in the journal")
		}
		n.mu.Unlock()
	}
}

// supersede closes what the node still holds of a room that the lobby has given it anew. The caller holds mu.
func (n *Node) supersede(roomID string) {
	for _, old := range n.doors[roomID] {
		if n.admission.Cancel(n.now(), old.allocation) {
			old.room.Move("the match goes on under a new key")
			old.abandon(noLongerCounts)
		}
	}
}
