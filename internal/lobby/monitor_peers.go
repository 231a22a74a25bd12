package lobby

import (
	"maps"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// peerMetrics describe a lobby among others. One that is alone matches every queue, and counts nothing here.
type peerMetrics struct {
	lobbies, vacant, matched prometheus.Gauge
	lost, resyncs            prometheus.Counter
}

func newPeerMetrics(factory promauto.Factory) peerMetrics {
	gauge := func(name, help string) prometheus.Gauge {
		return factory.NewGauge(prometheus.GaugeOpts{Name: metricPrefix + name, Help: help})
	}
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: metricPrefix + name, Help: help})
	}
	m := peerMetrics{
		lobbies: gauge("lobbies", "Lobbies that hold a lease."),
		vacant:  gauge("unmatched_queues", "Queues whose last lobby has gone, and whose tickets wait for it."),
		matched: gauge("queue_leases", "Queues that this lobby matches under a lease."),
		lost:    counter("takeovers_total", "Lobbies whose lease ran out, and whose work went to the others."),
		resyncs: counter("resyncs_total", "Times that this lobby could not follow the log of changes and read all tickets, as at its start."),
	}
	m.lobbies.Set(1)
	return m
}

// observePeers is called from the feed alone, one change at a time.
func (m *monitor) observePeers(c *store.Changes) {
	for _, name := range c.LostLobbies {
		m.peers.lost.Inc()
		m.log.Warn("lobby lost: the others take over its queues and rooms", "lobby", name)
	}
	if c.Unknown && c.Elsewhere {
		m.peers.resyncs.Inc()
	}
	if c.Leases == nil {
		return
	}
	var own []string
	vacant := 0
	for _, name := range slices.Sorted(maps.Keys(c.Leases.Queues)) {
		if _, held := c.Leases.Fence(name); held {
			own = append(own, name)
		} else if c.Leases.Queues[name].Lobby == 0 {
			vacant++
		}
	}
	m.peers.lobbies.Set(float64(len(c.Leases.Lobbies)))
	m.peers.matched.Set(float64(len(own)))
	m.peers.vacant.Set(float64(vacant))
	switch {
	case slices.Contains(c.Leases.Stranded, c.Leases.Self):
		m.log.Warn("this lobby reaches no node, so the others take its queues and rooms", "matching", own)
	case c.Leases.Self != 0:
		m.log.Info("leases changed", "lobbies", len(c.Leases.Lobbies), "matching", own)
	case m.leased && c.Elsewhere:
		m.log.Warn("this lobby's lease ran out while it was paused or cut off, so it joins anew")
	}
	m.leased = c.Leases.Self != 0
}
