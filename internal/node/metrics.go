package node

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	players                             prometheus.Gauge
	tickTime                            prometheus.Histogram
	overruns, failedBeats, failedWrites prometheus.Counter
	results, refusals                   *prometheus.CounterVec
}

func newMetrics(registerer prometheus.Registerer, counts func() (rooms, reports int)) (*metrics, error) {
	const prefix = "skirmish_node_"
	gauge := func(name, help string) prometheus.GaugeOpts {
		return prometheus.GaugeOpts{Name: prefix + name, Help: help}
	}
	counter := func(name, help string) prometheus.CounterOpts { return prometheus.CounterOpts(gauge(name, help)) }
	m := &metrics{
		players: prometheus.NewGauge(gauge("players", "Players connected to a seat.")),
		tickTime: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    prefix + "tick_seconds",
			Help:    "The time that one tick of one room takes.",
			Buckets: prometheus.ExponentialBuckets(10e-6, 4, 9),
		}),
		overruns:     prometheus.NewCounter(counter("tick_overruns_total", "Ticks that took longer than their interval.")),
		failedBeats:  prometheus.NewCounter(counter("heartbeat_failures_total", "Heartbeats that brought no lease.")),
		failedWrites: prometheus.NewCounter(counter("outbox_failures_total", "Failed writes of the outbox.")),
		results:      prometheus.NewCounterVec(counter("results_total", "Rooms that ended with a result."), []string{"outcome"}),
		refusals:     prometheus.NewCounterVec(counter("refusals_total", "Creates that were refused."), []string{"code"}),
	}
	if registerer == nil {
		return m, nil
	}
	for _, collector := range []prometheus.Collector{
		m.players, m.tickTime, m.overruns, m.failedBeats, m.failedWrites, m.results, m.refusals,
		prometheus.NewGaugeFunc(gauge("rooms", "Rooms that wait for players or play."), func() float64 {
			rooms, _ := counts()
			return float64(rooms)
		}),
		prometheus.NewGaugeFunc(gauge("outbox_depth", "Results that the lobby has not answered."), func() float64 {
			_, reports := counts()
			return float64(reports)
		}),
	} {
		if err := registerer.Register(collector); err != nil {
			return nil, fmt.Errorf("register the node's metrics: %w", err)
		}
	}
	return m, nil
}
