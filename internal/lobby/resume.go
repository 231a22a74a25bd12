package lobby

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// SaveCheckpoints takes what is new in a node's matches.
func (l *Lobby) SaveCheckpoints(ctx context.Context, updates []protocol.CheckpointUpdate) ([]protocol.CheckpointAck, error) {
	acks, err := l.store.SaveCheckpoints(ctx, updates)
	for i, ack := range acks {
		l.monitor.resumes.checkpoints.WithLabelValues(string(ack.State)).Inc()
		l.monitor.resumes.bytes.Add(float64(updates[i].Bytes()))
	}
	return acks, err
}

// addResume tells a player that their match is about to go on, or why it never will.
func addResume(status *protocol.Status, p *store.Player) {
	if p.Resuming() {
		status.Resuming = p.RoomID
	} else if p.State == protocol.Idle {
		status.Void = protocol.VoidReason(string(p.Cause))
	}
}

type resumeMetrics struct {
	interruptions, checkpoints *prometheus.CounterVec
	bytes                      prometheus.Counter
	time                       prometheus.Histogram
}

func newResumeMetrics(factory promauto.Factory) resumeMetrics {
	named := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: metricPrefix + name, Help: help}
	}
	m := resumeMetrics{
		interruptions: factory.NewCounterVec(named("interruptions_total", "Running rooms taken from their node, to go on at another."), []string{"cause"}),
		checkpoints:   factory.NewCounterVec(named("checkpoints_total", "Updates to rooms' checkpoints, by their answer."), []string{"state"}),
		bytes:         factory.NewCounter(named("checkpoint_bytes_total", "Bytes in those updates.")),
		time: factory.NewHistogram(prometheus.HistogramOpts{
			Name: metricPrefix + "resume_seconds", Help: "Time from a room's interruption to its new keys.", Buckets: prometheus.ExponentialBuckets(0.004, 2, 15),
		}),
	}
	for _, cause := range []store.Cause{store.NodeLost, store.RoomAbsent, store.HandedOver} {
		m.interruptions.WithLabelValues(string(cause))
	}
	for _, state := range []protocol.CheckpointState{protocol.CheckpointKept, protocol.CheckpointEarly, protocol.CheckpointUnwanted, protocol.CheckpointStale} {
		m.checkpoints.WithLabelValues(string(state))
	}
	return m
}

// observeResume is observeRoom for a live room that has been interrupted.
func (m *monitor) observeResume(r *store.RoomChange, now time.Time) {
	switch last := r.Attempts[len(r.Attempts)-1]; {
	case r.From == store.Active:
		m.resumes.interruptions.WithLabelValues(last.End).Inc()
		m.log.Info("room interrupted", "room", r.ID, "queue", r.Setup.Queue, "allocation", last.ID, "node", last.Node, "cause", last.End)
	case r.State == store.Active:
		m.resumes.time.Observe(max(now.Sub(r.Resume.At), 0).Seconds())
		m.log.Info("room resumed", "room", r.ID, "queue", r.Setup.Queue, "allocation", last.ID, "node", last.Node, "resumes", r.Resume.Count)
	}
}
