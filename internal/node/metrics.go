package node

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/internal/protocol"
)

type metrics struct {
	players                                          prometheus.Gauge
	tickTime                                         prometheus.Histogram
	overruns, failedBeats, failedWrites, lostReplays prometheus.Counter
	results, refusals, flags                         *prometheus.CounterVec
	savingMetrics
}

const prefix = "skirmish_node_"

func gauge(name, help string) prometheus.GaugeOpts {
	return prometheus.GaugeOpts{Name: prefix + name, Help: help}
}

func counter(name, help string) prometheus.CounterOpts {
	return prometheus.CounterOpts(gauge(name, help))
}

func newMetrics(registerer prometheus.Registerer, n *Node) (*metrics, error) {
	m := &metrics{
		players: prometheus.NewGauge(gauge("players", "Players connected to a seat.")),
		tickTime: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "tick_seconds",
			Help: "The time that one tick of one room takes.",
			// Fine where a tick nears its interval, and coarse where it is far from it.
			Buckets: []float64{10e-6, 50e-6, 250e-6, 0.001, 0.0025, 0.005, 0.0075, 0.01, 0.0125, 0.015, 0.0175, 0.02, 0.0225, 0.025, 0.035, 0.05, 0.1, 0.25, 1},
		}),
		overruns:     prometheus.NewCounter(counter("tick_overruns_total", "Ticks that took longer than their interval.")),
		failedBeats:  prometheus.NewCounter(counter("heartbeat_failures_total", "Heartbeats that brought no lease.")),
		failedWrites: prometheus.NewCounter(counter("outbox_failures_total", "Failed writes of the outbox.")),
		lostReplays:  prometheus.NewCounter(counter("replays_lost_total", "Replays that were too large, damaged or dropped.")),
		flags:        prometheus.NewCounterVec(counter("flags_total", "Players who disagreed with their room."), []string{"offence"}),
		results:      prometheus.NewCounterVec(counter("results_total", "Rooms that ended with a result."), []string{"outcome"}),
		refusals:     prometheus.NewCounterVec(counter("refusals_total", "Creates that were refused."), []string{"code"}),
	}
	saving := m.initSaving(n)
	if registerer == nil {
		return m, nil
	}
	connections := func(transport string, count func() int) prometheus.Collector {
		opts := gauge("connections", "Open connections of players.")
		opts.ConstLabels = prometheus.Labels{"transport": transport}
		return prometheus.NewGaugeFunc(opts, func() float64 { return float64(count()) })
	}
	dropped := func(reason string, count func() uint64) prometheus.Collector {
		opts := counter("udp_dropped_packets_total", "UDP packets that were forged or truncated, replayed, or for an unknown connection.")
		opts.ConstLabels = prometheus.Labels{"reason": reason}
		return prometheus.NewCounterFunc(opts, func() float64 { return float64(count()) })
	}
	admitting := func(name, help string, read func(protocol.Capacity) int) prometheus.Collector {
		return prometheus.NewGaugeFunc(gauge(name, help), func() float64 {
			n.mu.Lock()
			defer n.mu.Unlock()
			return float64(read(n.admission.Capacity(n.now())))
		})
	}
	for _, collector := range append(saving,
		m.players, m.tickTime, m.overruns, m.failedBeats, m.failedWrites, m.results, m.refusals, m.flags, m.lostReplays,
		prometheus.NewGaugeFunc(gauge("replays_waiting", "Replays that the lobby has not answered."), func() float64 { return float64(n.replays.Len()) }),
		connections("udp", func() int { return n.udp.Stats().Conns }),
		connections("websocket", func() int { return n.gateway.Conns() }),
		dropped("forged", func() uint64 { return n.udp.Stats().Forged }),
		dropped("replayed", func() uint64 { return n.udp.Stats().Replayed }),
		dropped("unknown", func() uint64 { return n.udp.Stats().Unknown }),
		prometheus.NewCounterFunc(counter("udp_refused_handshakes_total", "UDP handshakes that were refused, as for a wrong key."), func() float64 {
			return float64(n.udp.Stats().Refused)
		}),
		prometheus.NewGaugeFunc(gauge("rooms", "Rooms that wait for players or play."), func() float64 {
			rooms, _ := n.counts()
			return float64(rooms)
		}),
		admitting("max_rooms", "The room limit.", func(c protocol.Capacity) int { return c.MaxRooms }),
		admitting("free_rooms", "How many more rooms the node would take; none while it drains.", protocol.Capacity.Free),
		admitting("draining", "1 while the node drains.", func(protocol.Capacity) int {
			if n.admission.Draining() {
				return 1
			}
			return 0
		}),
		prometheus.NewGaugeFunc(gauge("outbox_depth", "Results that the lobby has not answered."), func() float64 {
			_, reports := n.counts()
			return float64(reports)
		}),
	) {
		if err := registerer.Register(collector); err != nil {
			return nil, fmt.Errorf("register the node's metrics: %w", err)
		}
	}
	return m, nil
}

type savingMetrics struct {
	syncedPieces, syncedBytes, failedSyncs, checkpoints, failedShipments, unsaved, damaged, handovers prometheus.Counter

	syncTime prometheus.Histogram
	resumes  *prometheus.CounterVec
}

func (m *savingMetrics) initSaving(n *Node) (all []prometheus.Collector) {
	count := func(name, help string) prometheus.Counter {
		c := prometheus.NewCounter(counter(name, help))
		all = append(all, c)
		return c
	}
	m.syncedPieces = count("journal_pieces_total", "Pieces synced to the journal: one for each save, and each room's create.")
	m.syncedBytes = count("journal_bytes_total", "Bytes synced to the journal.")
	m.failedSyncs = count("journal_failures_total", "Failed writes of the journal, and rooms dropped from it for a slow disk.")
	m.checkpoints = count("checkpoints_total", "Rooms' checkpoints that the lobby kept.")
	m.failedShipments = count("checkpoint_failures_total", "Requests with checkpoints that failed.")
	m.unsaved = count("unsaved_total", "Matches that played on when they could no longer be saved.")
	m.damaged = count("damaged_total", "Matches that were void because they could not be restored.")
	m.handovers = count("handovers_total", "Rooms that the lobby took from this node as it stopped.")
	m.resumes = prometheus.NewCounterVec(counter("resumes_total", "Matches that were restored here."), []string{"cause"})
	m.resumes.WithLabelValues(restarted)
	m.resumes.WithLabelValues(moved)
	m.syncTime = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: prefix + "journal_sync_seconds", Help: "The time that one write of the journal takes, for all rooms.",
		Buckets: []float64{0.002, 0.01, 0.05, 0.16, 0.5, 2},
	})
	rooms := prometheus.NewGaugeFunc(gauge("journal_rooms", "Rooms that the journal has."), func() float64 { return float64(n.journal.Len()) })
	return append(all, m.resumes, m.syncTime, rooms)
}
