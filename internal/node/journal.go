package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/node/journal"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// syncEvery and room.SaveInterval leave a sixth of a second for the disk, within the second that a crash may cost.
	syncEvery = time.Second / 3
	// syncGap keeps many leavers from having every room's state written for each of them.
	syncGap = 50 * time.Millisecond
	// maxRestarts is how many starts of one node a room is rebuilt at. A match that kills the
	// process would otherwise do so for ever. Past it the lobby decides, which has a limit of its own.
	maxRestarts = 8
)

// head is a room's head in the journal. Its first piece is its create, sealed, and the chain's follow.
type head struct {
	RoomID  string          `json:"room_id"`
	RoomKey string          `json:"room_key"`
	Starts  int64           `json:"starts"`
	Entry   protocol.Entry  `json:"entry"`
	Roll    protocol.Resume `json:"roll"`
}

// head is called with mu held.
func (h *hosted) head() []byte {
	// Its only raw JSON came through a decoder.
	encoded, _ := json.Marshal(head{h.create.RoomID, h.create.RoomKey, h.starts, h.node.entry, h.node.admission.Roll(h.allocation)})
	return encoded
}

// enrol puts a new room in the journal. The caller holds mu.
func (h *hosted) enrol() {
	create, _ := json.Marshal(h.create)
	h.noteDropped(h.node.journal.Add(journal.Room{ID: h.allocation, Head: h.head(), Pieces: [][]byte{h.key.SealNote(create)}}))
}

// recordRoll notes a leaver or a joiner at once, since the lobby is about to act on it. The caller holds mu.
func (h *hosted) recordRoll() {
	if h.keeping != nil {
		h.node.journal.SetHead(h.allocation, h.head())
		nudge(h.node.syncSooner)
	}
}

// record replaces the room's chain from one piece on.
func (h *hosted) record(from int, rest checkpoint.Chain) {
	h.pieces = from + len(rest.Pieces)
	h.noteDropped(h.node.journal.Put(h.allocation, 1+from, rest.Pieces, rest.State))
	if h.ledger.Unfenced() {
		nudge(h.node.shipSooner)
	}
}

func (h *hosted) noteDropped(err error) {
	if err != nil {
		h.node.metrics.failedSyncs.Inc()
		h.log.Error("the match plays on without a journal", "error", err)
	}
}

func (n *Node) tendJournal(ctx context.Context) {
	ticker := time.NewTicker(syncEvery)
	defer ticker.Stop()
	for complainedAt := (time.Time{}); ; {
		select {
		case <-ticker.C:
		case <-n.syncSooner:
			pause(ctx, syncGap)
		case <-ctx.Done():
			return
		}
		if err := n.syncJournal(); err != nil && time.Since(complainedAt) > remindEvery {
			complainedAt = time.Now()
			n.log.Error("the journal cannot be written; matches play on, and after a crash the lobby's checkpoints are all there is of them", "error", err)
		}
	}
}

func (n *Node) syncJournal() error {
	began := time.Now()
	pieces, bytes, err := n.journal.Flush()
	if err != nil {
		n.metrics.failedSyncs.Inc()
	} else if bytes > 0 {
		n.metrics.syncedPieces.Add(float64(pieces))
		n.metrics.syncedBytes.Add(float64(bytes))
		n.metrics.syncTime.Observe(time.Since(began).Seconds())
	}
	return err
}

// rebuild opens the rooms of the last start. One that it cannot is absent, so the lobby moves it.
func (n *Node) rebuild(rooms []journal.Room) {
	n.mu.Lock()
	defer n.mu.Unlock()
	ended := map[string]bool{}
	for _, report := range n.inherited {
		ended[report.Result.AllocationID] = true
	}
	for _, r := range slices.DeleteFunc(rooms, func(r journal.Room) bool { return ended[r.ID] }) {
		if err := n.reopen(r); err != nil {
			n.journal.Remove(r.ID)
			n.log.Warn("a room in the journal is left to the lobby", "allocation", r.ID, "error", err)
		}
	}
}

func (n *Node) reopen(r journal.Room) error {
	create, restarts, err := n.readCreate(r)
	if err != nil {
		return err
	}
	k := n.newKeeping(create, restarts)
	switch {
	case k == nil || n.games[create.Game].Kind == 0 || !n.games[create.Game].Hosts(create.LogicVersion):
		return fmt.Errorf("this node no longer resumes %q at logic version %d", create.Game, create.LogicVersion)
	case restarts < 1 || restarts > maxRestarts:
		return fmt.Errorf("the node has started %d times since it took the room, and the limit is %d", restarts, maxRestarts)
	}
	k.inherited = &checkpoint.Chain{Pieces: r.Pieces[1:], State: r.State}
	epoch, saves := k.inherited.Reach()
	n.admission.Inherit(n.now(), r.ID, create, saves > 0 && epoch >= create.Resume.Epoch)
	n.open(r.ID, create, k)
	return nil
}

// readCreate returns a journalled room's create as the lobby would send it now.
func (n *Node) readCreate(r journal.Room) (create protocol.Create, restarts int64, err error) {
	var h head
	if json.Unmarshal(r.Head, &h) != nil || len(r.Pieces) == 0 {
		return create, 0, errors.New("its head is damaged")
	}
	if h.Entry != n.entry { // only a new attempt tells them of this one
		return create, 0, fmt.Errorf("its players know another address: %s %s", h.Entry.UDP, h.Entry.WebSocket)
	}
	key, err := checkpoint.NewKey(h.RoomKey, h.RoomID)
	if err != nil {
		return create, 0, err
	}
	body, err := key.OpenNote(r.Pieces[0])
	if err == nil {
		err = json.Unmarshal(body, &create)
	}
	if err != nil {
		return create, 0, fmt.Errorf("its create: %w", err)
	}
	h.Roll.Epoch = firstEpoch(create)
	create.Resume = &h.Roll
	return create, n.folder.Starts - h.Starts, tidyCreate(&create)
}
