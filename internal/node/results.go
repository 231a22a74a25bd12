package node

import (
	"context"
	"time"

	"github.com/skirmish/skirmish/internal/node/admission"
)

// flushEvery is how often the outbox notes deliveries, and retries a disk that failed.
const flushEvery = time.Second

// store puts a result on disk. If that fails it is delivered all the same, from memory.
func (n *Node) store(report admission.Report) {
	result := report.Result
	n.metrics.results.WithLabelValues(string(result.Outcome)).Inc()
	n.log.Debug("room ended", "room", report.RoomID, "allocation", result.AllocationID, "outcome", result.Outcome, "reason", result.Reason)
	if err := n.outbox.Add(report); err != nil {
		n.metrics.failedWrites.Inc()
		n.log.Error("a result is only in memory, and a crash before its delivery would lose it",
			"room", report.RoomID, "allocation", result.AllocationID, "error", err)
	}
}

// deliver sends a result until the lobby's answer is definite or the node stops.
func (n *Node) deliver(report admission.Report) {
	id := report.Result.AllocationID
	for failures := 1; ; failures++ {
		err := n.lobby.result(n.alive, report)
		status, code := answerOf(err)
		n.mu.Lock()
		definite := n.admission.Answered(n.now(), id, status, code)
		n.mu.Unlock()
		switch plainer, refused := report.Fallback(status); {
		case refused:
			n.log.Error("the lobby refused a result, so a plainer one is sent", "room", report.RoomID, "allocation", id, "outcome", plainer.Result.Outcome, "error", err)
			report = plainer
		case definite && err != nil:
			n.log.Warn("the lobby does not count this result", "room", report.RoomID, "allocation", id)
			fallthrough
		case definite:
			n.journal.Remove(id)
			n.outbox.Remove(id)
			return
		case failures == 1:
			n.log.Warn("a result is not delivered yet; it stays in the outbox", "room", report.RoomID, "allocation", id, "error", err)
		}
		select {
		case <-time.After(admission.RetryAfter(failures)):
		case <-n.alive.Done():
			return
		}
	}
}

func (n *Node) tendOutbox(ctx context.Context) {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		err := n.outbox.Flush()
		if err != nil {
			n.metrics.failedWrites.Inc()
		}
		switch {
		case err != nil && !failing:
			n.log.Error("the outbox cannot be written; results are delivered from memory", "error", err)
		case err == nil && failing:
			n.log.Info("the outbox is on disk again")
		}
		failing = err != nil
	}
}
