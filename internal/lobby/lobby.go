// Package lobby joins the store, the queues and allocation into one service.
//
// The decisions are made in queue and alloc, and checked in store. This package
// carries the store's feed to those two machines and carries out their tasks.
// Run does that with goroutines; a simulator can call Tasks, Perform and Done
// itself, in an order of its choosing.
package lobby

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/trend"
	"github.com/skirmish/skirmish/internal/protocol"
)

// Nodes calls battle nodes at their base URL. An error is any answer that is not definite.
type Nodes interface {
	Capacity(ctx context.Context, url string) (protocol.Capacity, error)
	Create(ctx context.Context, url, allocation string, request protocol.Create) (entry protocol.Entry, refusal protocol.Code, err error)
	Backfill(ctx context.Context, url, id string, request protocol.Backfill) (entry protocol.Entry, refusal protocol.Code, err error)
	Confirm(ctx context.Context, url, allocation string) (protocol.Confirmation, error)
	Cancel(ctx context.Context, url, allocation string) error
}

// Options are a lobby's parts. The first three are required.
type Options struct {
	Config   config.Config
	Database store.Database
	Nodes    Nodes

	Name    string                // tells it from other lobbies, for operators; empty is the host's name and the process id
	Logger  *slog.Logger          // nil logs nothing
	Metrics prometheus.Registerer // nil exports nothing
	Clock   func() queue.Now      // nil is the system's
	Random  mathrand.Source       // nil is a cryptographic one
}

// Lobby is safe for concurrent use.
type Lobby struct {
	config  atomic.Pointer[config.Config]
	store   *store.Store
	shared  store.Shared // nil unless other lobbies use the database
	nodes   Nodes
	clock   func() queue.Now
	monitor *monitor
	trends  *trend.Recorder
	// wake tells Run that the machines may have new tasks.
	wake chan struct{}

	// mu guards what follows. It is never held across I/O or a matching pass.
	mu      sync.Mutex
	queues  *queue.Machine
	alloc   *alloc.Machine
	watches map[store.PlayerID]*watch
	loaded  bool // the tickets have been read
	swept   bool // the last sweep succeeded
	// Among other lobbies:
	leases    *store.Leases
	following following
	stopping  bool
}

// New returns a lobby that answers requests at once, and forms rooms once its tasks are run.
func New(o Options) *Lobby {
	o.fillDefaults()
	l := &Lobby{
		nodes:   o.Nodes,
		shared:  o.Database.Shared,
		clock:   o.Clock,
		trends:  trend.NewRecorder(queueNames(o.Config.Queues)...),
		wake:    make(chan struct{}, 1),
		queues:  queue.New(o.Config),
		alloc:   alloc.New(o.Config),
		watches: map[store.PlayerID]*watch{},
	}
	l.config.Store(&o.Config)
	l.monitor = newMonitor(o.Logger, o.Metrics, l.stats)
	l.store = store.New(o.Database, store.Options{
		Retention: o.Config.Retention,
		Resume:    o.Config.Resume,
		Queues:    func() []config.Queue { return l.Config().Queues },
		Now:       func() time.Time { return l.clock().Wall },
		Random:    o.Random,
		Publish:   l.observe,
		Committed: l.monitor.committed,
		Retried:   l.monitor.commitRetries.Inc,
		Name:      o.Name,
		Witness:   witness{l},
	})
	if l.shared != nil { // it has no work until its first sweep
		l.observe(store.Changes{Leases: &store.Leases{}})
	}
	return l
}

func (o *Options) fillDefaults() {
	if o.Name == "" {
		host, _ := os.Hostname() // the process id alone will do
		o.Name = fmt.Sprintf("%s/%d", host, os.Getpid())
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	if o.Clock == nil {
		start := time.Now()
		o.Clock = func() queue.Now {
			now := time.Now()
			return queue.Now{Wall: now, Up: now.Sub(start)}
		}
	}
	if o.Random == nil {
		var seed [32]byte
		_, _ = rand.Read(seed[:]) // never fails
		o.Random = mathrand.NewChaCha8(seed)
	}
}

// Store is for what needs no cache and no configuration, such as logins and history.
func (l *Lobby) Store() *store.Store { return l.store }

// Ready reports whether the lobby has loaded its state and its store works.
func (l *Lobby) Ready() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.loaded && l.swept
}

func (l *Lobby) observe(c store.Changes) {
	l.mu.Lock()
	now := l.clock()
	l.loaded = l.loaded || c.AllTickets
	l.leases = cmp.Or(c.Leases, l.leases)
	l.queues.Observe(c, now)
	l.alloc.Observe(c, now.Up)
	l.notifyWatches(c)
	l.mu.Unlock()
	l.monitor.observe(c, now.Wall)
	l.noteMatches(c, now.Wall)
	l.poke()
}

func (l *Lobby) poke() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Lobby) stats() (queue.Stats, alloc.Stats) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queues.Stats(l.clock().Wall), l.alloc.Stats()
}
