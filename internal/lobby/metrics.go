package lobby

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

const (
	metricPrefix = "skirmish_lobby_"

	// Clients choose the logic version, so only this many of a queue's get a label
	// of their own, and each keeps it until it has been empty for versionLabelLife.
	maxVersionLabels = 16
	versionLabelLife = time.Hour

	createCreated     = "created"
	createRefused     = "refused"
	createUnconfirmed = "unconfirmed"
)

type metrics struct {
	waitTime                              *prometheus.HistogramVec
	reservationTime, passTime, commitTime prometheus.Histogram
	creates, requeues, results            *prometheus.CounterVec
	rollbacks, unaccepted, resultsRefused prometheus.Counter
	nodesLost                             prometheus.Counter
	commitFailures, commitRetries         prometheus.Counter
	resumes                               resumeMetrics
	peers                                 peerMetrics
}

func newMetrics(registry prometheus.Registerer, stats func() (queue.Stats, alloc.Stats)) *metrics {
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: metricPrefix + name, Help: help}, labels)
	}
	histogram := func(name, help string, from float64, buckets int, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: metricPrefix + name, Help: help, Buckets: prometheus.ExponentialBuckets(from, 2, buckets),
		}, labels)
	}
	plain := func(h *prometheus.HistogramVec) prometheus.Histogram {
		return h.WithLabelValues().(prometheus.Histogram)
	}
	m := &metrics{
		resumes:         newResumeMetrics(factory),
		peers:           newPeerMetrics(factory),
		waitTime:        histogram("wait_seconds", "Time from enqueue to matched.", 0.125, 13, "queue"),
		reservationTime: plain(histogram("reservation_seconds", "Time from a reservation to its activation or rollback.", 0.004, 15)),
		passTime:        plain(histogram("pass_seconds", "Time that a matching pass spends grouping.", 0.0001, 14)),
		commitTime:      plain(histogram("commit_seconds", "Time of one group commit.", 0.00025, 15)),
		creates:         counter("creates_total", "Creates sent to nodes.", "node", "outcome"),
		requeues:        counter("requeues_total", "Players put back in their queue with their waiting time.", "cause"),
		results:         counter("results_total", "Rooms that were active and have ended.", "outcome"),
		unaccepted:      counter("ready_checks_failed_total", "Rooms that a player declined or did not accept in time.").WithLabelValues(),
		rollbacks:       counter("rollbacks_total", "Reservations undone.").WithLabelValues(),
		resultsRefused:  counter("results_refused_total", "Results that did not count.").WithLabelValues(),
		nodesLost:       counter("nodes_lost_total", "Nodes given up after a lease of silence.").WithLabelValues(),
		commitFailures:  counter("commit_failures_total", "Writes to the store that failed.").WithLabelValues(),
		commitRetries:   counter("commit_retries_total", "Transactions run again, as after a lost connection or a long wait for other lobbies.").WithLabelValues(),
	}
	// A series that starts at zero lets an alert see its first event.
	for _, cause := range []store.Cause{store.Played, store.NoShow, store.Voided, store.NodeLost, store.RoomAbsent, store.OperatorVoid,
		store.HandedOver, store.ResumeLimit, store.ResumeNoNode, store.CheckpointDamaged} {
		m.results.WithLabelValues(string(cause))
	}
	for _, cause := range []store.Cause{store.RoomUndone, store.OthersAbsent} {
		m.requeues.WithLabelValues(string(cause))
	}
	if registry != nil {
		registry.MustRegister(&gauges{stats: stats, labelled: map[string]map[int]time.Time{}})
	}
	return m
}

func (m *metrics) addNode(id string) {
	for _, outcome := range []string{createCreated, createRefused, createUnconfirmed} {
		m.creates.WithLabelValues(id, outcome)
	}
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(metricPrefix+name, help, labels, nil)
}

var (
	ticketsDesc     = describe("tickets", "Tickets waiting.", "queue", "logic_version")
	wideningsDesc   = describe("window_widenings_total", "Steps by which the windows of waiting tickets have grown.", "queue")
	nodesDesc       = describe("nodes", "Nodes that hold a lease.")
	unreachableDesc = describe("unreachable_nodes", "Nodes that hold a lease and do not answer the lobby.")
	freeDesc        = describe("free_rooms", "How many more rooms the nodes would take, together. Each lobby reports them all.")
	longestWaitDesc = describe("longest_wait_seconds", "How long the oldest ticket has waited.", "queue")
	reservedDesc    = describe("reserved_rooms", "Rooms that are reserved or cancelling.")
	unconfirmedDesc = describe("unconfirmed_allocations", "Attempts whose create has had no definite answer.")
)

// gauges reads the machines at each scrape.
type gauges struct {
	stats func() (queue.Stats, alloc.Stats)

	mu       sync.Mutex
	labelled map[string]map[int]time.Time // by queue, when each version last had tickets
}

func (g *gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{ticketsDesc, wideningsDesc, nodesDesc, unreachableDesc, freeDesc, longestWaitDesc, reservedDesc, unconfirmedDesc} {
		out <- desc
	}
}

func (g *gauges) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	queues, rooms := g.stats()
	gauge(nodesDesc, rooms.Nodes)
	gauge(unreachableDesc, rooms.Unreachable)
	gauge(freeDesc, rooms.Free)
	gauge(reservedDesc, rooms.Reserved)
	gauge(unconfirmedDesc, rooms.Unconfirmed)
	for name, versions := range queues.Tickets {
		for label, tickets := range g.label(name, versions, time.Now()) {
			gauge(ticketsDesc, tickets, name, label)
		}
		gauge(longestWaitDesc, int(queues.LongestWait[name].Seconds()), name)
		out <- prometheus.MustNewConstMetric(wideningsDesc, prometheus.CounterValue, float64(queues.Widenings[name]), name)
	}
}

// label gives free labels to the largest versions, and adds up the rest as "other".
func (g *gauges) label(queue string, versions map[int]int, now time.Time) map[string]int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.labelled[queue] == nil {
		g.labelled[queue] = map[int]time.Time{}
	}
	labelled, tickets := g.labelled[queue], map[string]int{"other": 0}
	maps.DeleteFunc(labelled, func(_ int, used time.Time) bool { return now.Sub(used) > versionLabelLife })
	for _, version := range slices.SortedFunc(maps.Keys(versions), func(a, b int) int {
		return cmp.Or(cmp.Compare(versions[b], versions[a]), cmp.Compare(a, b))
	}) {
		if _, has := labelled[version]; has || len(labelled) < maxVersionLabels {
			labelled[version] = now
		} else {
			tickets["other"] += versions[version]
		}
	}
	for version := range labelled {
		tickets[strconv.Itoa(version)] = versions[version]
	}
	return tickets
}
