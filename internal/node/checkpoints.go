package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// shipEvery is how often the lobby is sent what is new in all rooms.
	shipEvery = 2 * time.Second
	// shipGap keeps rooms that each want it sooner from making a request apiece.
	shipGap     = 50 * time.Millisecond
	shipTimeout = 5 * time.Second
	// askPatience is how long a rebuilt room waits to hear whether the lobby has more of it than the journal.
	askPatience = 2 * time.Second
	// fetchPatience is how long it then tries to get that, before it makes do with a sound journal.
	fetchPatience = 5 * time.Second
	// maxFetches is how many checkpoints come at once, which bounds their memory.
	maxFetches   = 8
	fetchTimeout = 30 * time.Second
)

// tendCheckpoints keeps the lobby's copy of every room fresh.
func (n *Node) tendCheckpoints(ctx context.Context) {
	for first, failing := true, false; ; first = false {
		next := time.After(shipEvery)
		err := n.ship(ctx)
		if first {
			close(n.asked)
		}
		if err != nil && !failing && ctx.Err() == nil {
			n.log.Warn("the lobby takes no checkpoints; players carry them meanwhile", "error", err)
		}
		sooner := n.shipSooner
		if failing = err != nil; failing {
			sooner = nil
		}
		select {
		case <-next:
		case <-sooner:
			pause(ctx, shipGap)
		case <-ctx.Done():
			return
		}
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// saved returns the running rooms that are saved.
func (n *Node) saved() (rooms []*hosted) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, id := range n.admission.Running() {
		if h := n.rooms[id]; h != nil && h.keeping != nil {
			rooms = append(rooms, h)
		}
	}
	return rooms
}

// shipment is one request.
type shipment struct {
	protocol.Checkpoints
	hosts         []*hosted
	pieces, bytes int
}

// add reports whether the update fits.
func (s *shipment) add(h *hosted, update protocol.CheckpointUpdate) (fits bool) {
	pieces, bytes := s.pieces+len(update.Pieces), s.bytes+len(update.State)
	for _, piece := range update.Pieces {
		bytes += len(piece)
	}
	if len(s.Rooms) == protocol.MaxCheckpoints || pieces > protocol.MaxCheckpointPieces || bytes > protocol.MaxCheckpointBytes {
		return false
	}
	update.RoomID, update.AllocationID = h.create.RoomID, h.allocation
	s.Rooms, s.hosts, s.pieces, s.bytes = append(s.Rooms, update), append(s.hosts, h), pieces, bytes
	return true
}

// ship sends each room's update, in as few requests as the limits allow.
func (n *Node) ship(ctx context.Context) error {
	select {
	case n.shipping <- struct{}{}: // a ledger has one update out at a time
		defer func() { <-n.shipping }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for rooms := n.saved(); len(rooms) > 0; {
		var s shipment
		for ; len(rooms) > 0; rooms = rooms[1:] {
			if update, due := rooms[0].ledger.Update(); due && !s.add(rooms[0], update) {
				break
			}
		}
		if len(s.Rooms) == 0 {
			break
		}
		acks, err := n.lobby.checkpoints(ctx, s.Checkpoints)
		if err != nil {
			n.metrics.failedShipments.Inc()
			return err
		}
		for i, h := range s.hosts {
			h.acked(s.Rooms[i], acks[i])
		}
	}
	return nil
}

func (h *hosted) acked(update protocol.CheckpointUpdate, ack protocol.CheckpointAck) {
	n := h.node
	switch ack.State {
	case protocol.CheckpointKept:
		n.metrics.checkpoints.Inc()
	case protocol.CheckpointStale:
		n.mu.Lock()
		if n.admission.Cancel(n.now(), h.allocation) {
			h.abandon(noLongerCounts)
		}
		n.mu.Unlock()
	}
	if more := h.ledger.Acked(update, ack); more {
		nudge(n.shipSooner)
	}
}

// supply gives a resumed room the base that it is restored from, or ends it. inherited is nil unless it was rebuilt.
func (h *hosted) supply(ctx context.Context, inherited *checkpoint.Chain) {
	search, err := h.base(ctx, inherited)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		h.Damaged(err)
	default:
		h.room.Resume(search)
	}
}

// base is the further of the journal and the lobby's checkpoint. A sound journal does not wait for a lobby that is down.
func (h *hosted) base(ctx context.Context, inherited *checkpoint.Chain) (*checkpoint.Search, error) {
	if inherited == nil {
		return h.fetch(ctx)
	}
	select {
	case <-h.node.asked:
	case <-time.After(askPatience):
	case <-ctx.Done():
	}
	own, fault := h.key.Search(*inherited)
	sound := fault == nil && (own.State() != nil || h.create.Resume.Epoch == 0)
	if sound && !h.ledger.LobbyIsPast(*inherited) {
		return own, nil
	}
	if sound {
		patience, _ := h.Patience()
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(fetchPatience, patience/2))
		defer cancel()
	}
	search, err := h.fetch(ctx)
	switch {
	case err != nil && sound:
		return own, nil
	case err != nil:
		return nil, err
	case fault != nil && search.State() == nil:
		return nil, fault
	}
	search.Offer(inherited.Pieces)
	search.Offer([][]byte{inherited.State})
	return search, nil
}

// fetch tries for the lobby's checkpoint until ctx ends.
func (h *hosted) fetch(ctx context.Context) (*checkpoint.Search, error) {
	for failures := 1; ; failures++ {
		chain, err := h.node.fetch(ctx, h.create.RoomID, h.allocation)
		if err == nil {
			search, err := h.key.Search(chain)
			if err == nil {
				h.ledger.Fetched(chain)
			}
			return search, err
		}
		if failures == 1 && ctx.Err() == nil {
			h.log.Warn("the lobby has not handed over the room's checkpoint", "error", err)
		}
		if !pause(ctx, admission.RetryAfter(failures)) {
			return nil, err
		}
	}
}

func (n *Node) fetch(ctx context.Context, roomID, allocationID string) (checkpoint.Chain, error) {
	select {
	case n.fetches <- struct{}{}:
		defer func() { <-n.fetches }()
	case <-ctx.Done():
		return checkpoint.Chain{}, ctx.Err()
	}
	var c protocol.Checkpoint
	path := "/v1/rooms/" + url.PathEscape(roomID) + "/checkpoint?allocation_id=" + url.QueryEscape(allocationID)
	body, err := n.lobby.send(ctx, fetchTimeout, http.MethodGet, path, "application/json", nil)
	if err == nil && json.Unmarshal(body, &c) != nil {
		err = errors.New("the answer is not a checkpoint")
	}
	return checkpoint.Chain{Pieces: c.Pieces, State: c.State}, err
}

func (l *lobby) checkpoints(ctx context.Context, updates protocol.Checkpoints) ([]protocol.CheckpointAck, error) {
	var acks protocol.CheckpointAcks
	body, err := l.call(ctx, shipTimeout, http.MethodPut, "/v1/checkpoints", updates)
	if err == nil && (json.Unmarshal(body, &acks) != nil || len(acks.Rooms) != len(updates.Rooms)) {
		err = fmt.Errorf("the answer is not one for %d checkpoints", len(updates.Rooms))
	}
	return acks.Rooms, err
}
