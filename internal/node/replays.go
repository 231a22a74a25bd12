package node

import (
	"context"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/node/spool"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/replay"
)

const (
	// replayHeadStart is the longest that a result waits for its replay to go first,
	// which puts the file there by the time that players hear of the end.
	replayHeadStart = 250 * time.Millisecond
	// maxUploads is how many fresh replays travel at once. More wait on disk, not in memory.
	maxUploads = 16
)

// sendReplay starts a replay on its way, and waits for no longer than its head start.
func (n *Node) sendReplay(record *replay.Replay) {
	sent := make(chan struct{})
	n.delivering.Go(func() {
		defer close(sent)
		log := n.log.With("room", record.Info.RoomID, "allocation", record.Info.AllocationID)
		file, err := record.Encode()
		if err != nil {
			n.metrics.lostReplays.Inc()
			log.Warn("the match has no replay", "error", err)
			return
		}
		id, dropped, diskErr := n.replays.Add(file)
		if dropped > 0 {
			n.metrics.lostReplays.Add(float64(dropped))
			log.Warn("too many replays wait for the lobby, so the oldest are dropped", "dropped", dropped)
		}
		select {
		case n.uploads <- struct{}{}:
			defer func() { <-n.uploads }()
			if n.upload(n.alive, id, record.Info, file) == nil {
				return
			}
		default:
		}
		if diskErr != nil {
			n.metrics.lostReplays.Inc()
			log.Error("a replay is lost: neither the lobby nor the disk took it", "error", diskErr)
		}
		n.retryReplay(id)
	})
	select {
	case <-sent:
	case <-time.After(replayHeadStart):
	}
}

// upload makes one attempt, and removes the file if the lobby's answer is definite.
func (n *Node) upload(ctx context.Context, id spool.ID, info replay.Info, file []byte) error {
	err := n.lobby.replay(ctx, info.RoomID, info.AllocationID, file)
	if status, code := answerOf(err); err != nil && (status != http.StatusConflict || code != protocol.CodeStaleAllocation) {
		return err
	}
	n.replays.Remove(id)
	return nil
}

func (n *Node) retryReplay(id spool.ID) {
	if err := n.replays.Retry(id); err != nil {
		n.log.Warn("a replay that waits for the lobby may not outlive a power cut", "error", err)
	}
}

// tendReplays sends the replays that wait on disk, one at a time.
func (n *Node) tendReplays(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		wait := flushEvery
		if id, ok := n.replays.Take(); ok {
			err := n.resend(ctx, id)
			if err == nil {
				failures = 0
				continue
			}
			if failures++; failures == 1 && ctx.Err() == nil {
				n.log.Warn("replays are not delivered yet; they stay on disk", "replays", n.replays.Len(), "error", err)
			}
			n.retryReplay(id)
			wait = admission.RetryAfter(failures)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (n *Node) resend(ctx context.Context, id spool.ID) error {
	var record *replay.Replay
	file, err := n.replays.Read(id)
	if err == nil {
		record, err = replay.Decode(file)
	}
	if err != nil {
		n.metrics.lostReplays.Inc()
		n.log.Warn("dropped a replay that cannot be read", "error", err)
		n.replays.Remove(id)
		return nil
	}
	return n.upload(ctx, id, record.Info, file)
}
