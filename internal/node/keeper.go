package node

import (
	"bytes"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Why a match is restored here.
const (
	restarted = "restart"
	moved     = "moved"
)

// keeping is what a node has for a room that is saved. With it, hosted is a room.Keeper.
type keeping struct {
	key    *checkpoint.Key
	ledger *checkpoint.Ledger
	// starts is the count of the node's starts when it took the room.
	starts int64
	// inherited is what the journal had at this start, until the room is restored.
	inherited *checkpoint.Chain
	pieces    int  // in the chain
	frozen    bool // under mu
}

// newKeeping returns nil for a room that is not saved. restarts is how often the node has started since it took the room.
func (n *Node) newKeeping(create protocol.Create, restarts int64) *keeping {
	if create.RoomKey == "" || !n.resumes || !n.games[create.Game].Resumes() {
		return nil
	}
	key, _ := checkpoint.NewKey(create.RoomKey, create.RoomID) // checkCreate has tried it
	// The count of starts is on disk before any room runs, so no two starts share an epoch.
	ledger := key.NewLedger(firstEpoch(create)+uint32(restarts), restarts > 0)
	return &keeping{key: key, ledger: ledger, starts: n.folder.Starts - restarts}
}

func firstEpoch(create protocol.Create) uint32 {
	if create.Resume == nil {
		return 0
	}
	return create.Resume.Epoch
}

// resumable reports whether the match can go on after this node.
func (h *hosted) resumable() bool { return h.keeping != nil && h.ledger.Wanted() }

func (h *hosted) Saved(added checkpoint.Chain) { h.record(h.pieces, added) }

func (h *hosted) Unsaved(err error) {
	h.ledger.Forgo()
	h.node.journal.Remove(h.allocation)
	h.node.metrics.unsaved.Inc()
	h.log.Warn("the match plays on, but can no longer be resumed", "error", err)
	nudge(h.node.shipSooner)
}

func (h *hosted) Frozen() {
	h.node.mu.Lock()
	defer h.node.mu.Unlock()
	h.frozen = true
	h.ledger.HandOver()
}

func (h *hosted) Leased() bool {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Now().Before(n.countsUntil)
}

func (h *hosted) Joined() []string {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.admission.Joined(h.allocation)
}

func (h *hosted) Patience() (left time.Duration, runs bool) {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.admission.Patience(n.now(), h.allocation)
}

func (h *hosted) Restored(chain checkpoint.Chain, joined []string) (gone []int) {
	shared, cause := 0, moved
	if h.inherited != nil {
		for had := h.inherited.Pieces; shared < min(len(had), len(chain.Pieces)) && bytes.Equal(had[shared], chain.Pieces[shared]); {
			shared++
		}
		cause = restarted
	}
	h.record(shared, checkpoint.Chain{Pieces: chain.Pieces[shared:], State: chain.State})
	h.inherited = nil

	n := h.node
	n.metrics.resumes.WithLabelValues(cause).Inc()
	h.log.Info("match resumed", "cause", cause, "epoch", h.ledger.Epoch(), "saves", len(chain.Pieces))
	n.mu.Lock()
	defer n.mu.Unlock()
	h.seated = n.admission.Restored(h.allocation, h.create.Seats, joined)
	for seat, s := range h.seated {
		if h.players[seat] = s.PlayerID; s.Key == "" && !s.Bot {
			gone = append(gone, seat)
		}
	}
	return gone
}

// Damaged may be called from any goroutine.
func (h *hosted) Damaged(err error) {
	n := h.node
	n.mu.Lock()
	defer n.mu.Unlock()
	result := protocol.Result{Outcome: protocol.Void, Damaged: true, Reason: fmt.Sprintf("the saved match could not be restored: %v", err)}
	if report, ended := n.admission.Finish(n.now(), h.allocation, result); ended {
		n.metrics.damaged.Inc()
		h.log.Error("the saved match could not be restored, so it is void", "error", err)
		n.endRooms(report)
	}
}

// nudge wakes a loop ahead of its time.
func nudge(sooner chan struct{}) {
	select {
	case sooner <- struct{}{}:
	default:
	}
}
