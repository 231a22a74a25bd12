package lobby

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// monitor turns what the lobby does into logs and metrics. It decides nothing.
type monitor struct {
	log *slog.Logger
	*metrics

	// A failure that lasts is logged when it starts and when it ends.
	mu          sync.Mutex
	unreachable map[string]bool // has an entry for each node that is not lost
	storeFailed bool
	leased      bool
}

func newMonitor(log *slog.Logger, registry prometheus.Registerer, stats func() (queue.Stats, alloc.Stats)) *monitor {
	return &monitor{log: log, metrics: newMetrics(registry, stats), unreachable: map[string]bool{}}
}

func (m *monitor) observe(c store.Changes, now time.Time) {
	m.observePeers(&c)
	if c.Elsewhere { // the lobby that committed them has logged and counted them
		return
	}
	for _, n := range c.Nodes {
		m.observeNode(n)
	}
	for i := range c.Rooms {
		if r := &c.Rooms[i]; r.From != r.State {
			m.observeRoom(r, now)
		}
	}
	for i := range c.Players {
		if p := &c.Players[i]; p.From != p.State {
			m.observePlayer(p, now)
		}
	}
}

func (m *monitor) observeNode(n store.Node) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch _, live := m.unreachable[n.ID]; {
	case live && n.Lost:
		delete(m.unreachable, n.ID)
		m.creates.DeletePartialMatch(prometheus.Labels{"node": n.ID})
		if n.Phase == protocol.Stopped {
			m.log.Info("node stopped", "node", n.ID)
			break
		}
		m.nodesLost.Inc()
		m.log.Warn("node lost: silent for a whole lease", "node", n.ID)
	case live && n.URL == "":
		if !m.unreachable[n.ID] {
			m.log.Warn("another node has been heard from this node's address, so it gets no rooms", "node", n.ID)
		}
		m.unreachable[n.ID] = true
	case !live && !n.Lost:
		m.unreachable[n.ID] = false
		m.addNode(n.ID)
		m.log.Info("node joined", "node", n.ID, "url", n.URL)
	}
}

func (m *monitor) observeRoom(r *store.RoomChange, now time.Time) {
	if r.State.Live() && r.Resume.Count > 0 {
		m.observeResume(r, now)
		return
	}
	if (r.State == store.Active || r.State == store.RolledBack) && r.Setup.ReadyCheck.Timeout == 0 { // a check takes as long as people do
		m.reservationTime.Observe(max(now.Sub(r.CreatedAt), 0).Seconds())
	}
	var last store.Attempt
	if n := len(r.Attempts); n > 0 {
		last = r.Attempts[n-1]
	}
	level := slog.LevelDebug
	switch r.State {
	case store.RolledBack:
		if r.Unaccepted() { // players' doing, and no fault
			m.unaccepted.Inc()
			break
		}
		m.rollbacks.Inc()
		level = slog.LevelWarn
	case store.Finished, store.Void:
		m.results.WithLabelValues(string(r.Cause())).Inc()
		level = slog.LevelInfo
	case store.Cancelling:
		level = slog.LevelWarn
	}
	if m.log.Enabled(context.Background(), level) {
		players := make([]string, len(r.Seats))
		for i, seat := range r.Seats {
			players[i] = seat.ID()
		}
		m.log.Log(context.Background(), level, "room "+string(r.State), "room", r.ID, "queue", r.Setup.Queue,
			"allocation", last.ID, "node", last.Node, "cause", r.Cause(), "players", players)
	}
}

func (m *monitor) observePlayer(p *store.PlayerChange, now time.Time) {
	switch {
	case p.State == protocol.Matched && p.Cause != store.Resumed && p.Ticket.Waited():
		m.waitTime.WithLabelValues(p.Ticket.Queue).Observe(max(now.Sub(p.Ticket.QueuedAt), 0).Seconds())
	case p.State == protocol.Queued && p.From != protocol.Idle:
		m.requeues.WithLabelValues(string(p.Cause)).Inc()
	}
	if m.log.Enabled(context.Background(), slog.LevelDebug) {
		m.log.Debug("player "+string(p.State), "player", p.ID.String(), "cause", p.Cause, "queue", p.Ticket.Queue, "room", p.RoomID)
	}
}

func (m *monitor) performed(task Task) {
	switch t := task.(type) {
	case *alloc.Capacity:
		m.asked(t.Node, t.Err)
	case *alloc.Create:
		outcome := createCreated
		if t.Err != nil {
			outcome = createUnconfirmed
			m.log.Warn("create unconfirmed", "room", t.Room, "allocation", t.Allocation, "node", t.Node, "error", t.Err)
		} else if t.Refusal != "" {
			outcome = createRefused
			m.log.Info("create refused", "room", t.Room, "allocation", t.Allocation, "node", t.Node, "code", t.Refusal)
		}
		m.creates.WithLabelValues(t.Node, outcome).Inc()
	}
}

func (m *monitor) asked(node string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if was, live := m.unreachable[node]; !live || was == (err != nil) {
		return
	}
	if m.unreachable[node] = err != nil; err != nil {
		m.log.Warn("node does not answer and gets no rooms", "node", node, "error", err)
	} else {
		m.log.Info("node answers again", "node", node)
	}
}

func (m *monitor) reported(room string, result protocol.Result, err error) {
	if errors.Is(err, store.ErrStaleAllocation) || errors.Is(err, store.ErrInvalidResult) {
		m.resultsRefused.Inc()
		m.log.Warn("result refused", "room", room, "allocation", result.AllocationID, "error", err)
	}
}

func (m *monitor) passed(took time.Duration) { m.passTime.Observe(took.Seconds()) }

func (m *monitor) committed(took time.Duration, err error) {
	m.commitTime.Observe(max(took, 0).Seconds())
	if err != nil {
		m.commitFailures.Inc()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.storeFailed == (err != nil) {
		return
	}
	if m.storeFailed = err != nil; m.storeFailed {
		m.log.Error("the store cannot commit", "error", err)
	} else {
		m.log.Info("the store commits again")
	}
}
