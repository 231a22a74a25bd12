// Package node is a battle node: the driver that connects the admission machine,
// which decides, to the lobby, the disk, the rooms and the players' sockets.
package node

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/failover"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/node/gateway"
	"github.com/skirmish/skirmish/internal/node/journal"
	"github.com/skirmish/skirmish/internal/node/outbox"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/node/spool"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

const (
	// PlayPath is where players open their WebSocket.
	PlayPath = "/v1/play"
	// DefaultMaxRooms is a cautious limit for a small machine.
	DefaultMaxRooms = 1000
	// DefaultJoinTimeout lets a player on a poor link learn of the room and reach it.
	DefaultJoinTimeout = 30 * time.Second
	// shutdownGrace is how long a stopping node tries to tell its players and the
	// lobby. What the lobby misses, it hears from the outbox at the next start.
	shutdownGrace = 2 * time.Second
)

// Node is one start of a battle node.
type Node struct {
	peers    httpd.Peers
	entry    protocol.Entry
	log      *slog.Logger
	games    map[string]gamedef.Spec
	newMatch func(gamedef.Spec, protocol.Create, *slog.Logger) room.Match
	began    time.Time
	reached  atomic.Bool // a lobby has asked this start for its capacity
	folder   *folder
	outbox   *outbox.Outbox
	journal  *journal.Journal
	resumes  bool
	replays  *spool.Spool
	uploads  chan struct{} // one for each fresh replay on its way
	lobby    *lobby
	gateway  *gateway.Gateway
	udp      *gateway.UDP // nil without Options.UDP
	words    *wordfilter.Filter
	metrics  *metrics

	mu        sync.Mutex
	admission *admission.Machine
	rooms     map[string]*hosted   // by allocation id, until the room's goroutine ends
	doors     map[string][]*hosted // the same by room id, which two attempts may share
	// countsUntil is the earliest that the lobby may give the node up: a lease after the last answered heartbeat was sent.
	countsUntil time.Time

	inherited    []admission.Report // from the outbox, until Run
	beatSooner   chan struct{}
	syncSooner   chan struct{}
	shipSooner   chan struct{}
	shipping     chan struct{} // held through a round of checkpoints
	asked        chan struct{} // closed after the first
	fetches      chan struct{} // one for each checkpoint on its way here
	reruns       chan struct{} // one for each verified match that is being run again; a core is left to those that play
	draining     chan struct{} // closed when a drain begins
	drainTimeout time.Duration
	hosting      sync.WaitGroup
	delivering   sync.WaitGroup
	// alive outlasts Run's context by the shutdown grace.
	alive context.Context
	die   context.CancelFunc
}

// New takes the data folder, counts this start, loads the outbox and rebuilds the journal's rooms. The caller
// must then call Run, or Close.
func New(options Options) (*Node, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	lobbies, err := failover.Parse(options.LobbyURL)
	if err != nil {
		return nil, err
	}
	specs, err := gamedef.Specs(options.Games)
	if err != nil {
		return nil, err
	}
	n := &Node{
		peers:        options.Peers,
		entry:        options.Entry,
		log:          cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("node", options.ID),
		games:        map[string]gamedef.Spec{},
		newMatch:     newMatch,
		words:        options.Words,
		began:        time.Now(),
		lobby:        newLobby(options, lobbies),
		rooms:        map[string]*hosted{},
		doors:        map[string][]*hosted{},
		uploads:      make(chan struct{}, maxUploads),
		beatSooner:   make(chan struct{}, 1),
		syncSooner:   make(chan struct{}, 1),
		shipSooner:   make(chan struct{}, 1),
		shipping:     make(chan struct{}, 1),
		asked:        make(chan struct{}),
		fetches:      make(chan struct{}, maxFetches),
		reruns:       make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1)),
		resumes:      !options.NoResume,
		draining:     make(chan struct{}),
		drainTimeout: options.DrainTimeout,
	}
	var games protocol.Games
	for _, spec := range specs {
		n.games[spec.Name] = spec
		games = append(games, protocol.Game{
			Name: spec.Name, LogicVersions: append([]int{}, spec.LogicVersions...), Bots: spec.PlaysBots(), Resumable: n.resumes && spec.Resumes(),
		})
	}
	journalled, err := n.load(options.DataDir)
	if err != nil {
		return nil, err
	}
	n.admission = admission.New(admission.Config{
		Start:       rand.Uint64(),
		URL:         options.AdminURL,
		Instance:    n.folder.Instance,
		Starts:      n.folder.Starts,
		MaxRooms:    cmp.Or(options.MaxRooms, DefaultMaxRooms),
		JoinTimeout: cmp.Or(options.JoinTimeout, DefaultJoinTimeout),
		Games:       games,
		Entry:       options.Entry,
		Region:      options.Region,
		Ping:        gateway.PingURL(options.Entry.WebSocket),
	}, n.inherited)
	n.gateway = gateway.New(gateway.DefaultLimits, n.admit)
	n.alive, n.die = context.WithCancel(context.Background())
	if n.metrics, err = newMetrics(options.Metrics, n); err == nil {
		n.rebuild(journalled)
	}
	if err == nil && options.UDP != nil {
		n.udp, err = gateway.ListenUDP(options.UDP, gateway.DefaultLimits, n.keyOf, n.admit)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (n *Node) load(dir string) (journalled []journal.Room, err error) {
	if n.folder, err = openFolder(dir); err != nil {
		return nil, err
	}
	if n.replays, err = spool.Open(filepath.Join(dir, replayFolder), spool.DefaultLimits); err != nil {
		return nil, errors.Join(err, n.folder.close())
	}
	var damaged int
	if n.outbox, n.inherited, damaged, err = outbox.Open(filepath.Join(dir, outboxFile)); err != nil {
		return nil, errors.Join(err, n.folder.close())
	}
	if damaged > 0 {
		n.log.Warn("passed over damaged lines in the outbox", "lines", damaged)
	}
	var faults []error
	if n.journal, journalled, faults = journal.Open(filepath.Join(dir, journalFolder)); len(faults) > 0 {
		n.log.Warn("passed over a part of the journal; a crash may tear its last record", "faults", len(faults), "first", faults[0])
	}
	return journalled, nil
}

// PlayerHandler serves the WebSocket at PlayPath and below it, where an ingress can tell nodes apart by path.
func (n *Node) PlayerHandler() http.Handler {
	mux := newMux()
	mux.Handle(PlayPath, n.gateway)
	mux.Handle(PlayPath+"/", n.gateway)
	return mux
}

// Ready reports whether the node holds a lease and a lobby has reached it, so that it can be given rooms.
// A rollout that did not wait for the second would replace every node with one that gets none.
func (n *Node) Ready() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.alive.Err() == nil && n.reached.Load() && n.admission.Registered(n.now())
}

// Run keeps the lease and delivers results until ctx ends or a drain is over. Then it hands over the rooms
// that can resume, voids the others, tells whoever it can reach and closes the node.
func (n *Node) Run(ctx context.Context) error {
	n.log.Info("node started", "starts", n.folder.Starts, "undelivered_results", len(n.inherited))
	for _, report := range n.inherited {
		n.delivering.Go(func() { n.deliver(report) })
	}
	n.inherited = nil

	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() {
		defer stop()
		n.awaitDrain(ctx)
	})
	background.Go(func() { n.tendOutbox(ctx) })
	background.Go(func() { n.tendReplays(ctx) })
	background.Go(func() { n.tendJournal(ctx) })
	background.Go(func() { n.tendCheckpoints(ctx) })
	n.keepLease(ctx)
	background.Wait()
	n.suspend()

	grace := time.AfterFunc(shutdownGrace, n.die)
	defer grace.Stop()
	n.closeRooms()
	n.gateway.Close(n.alive)
	n.udp.Close(n.alive)
	n.delivering.Wait()
	n.farewell()
	return n.Close()
}

// Close releases the data folder and the socket of a node that will not Run. A repeat does nothing.
func (n *Node) Close() error {
	n.die()
	n.udp.Close(n.alive)
	n.lobby.client.CloseIdleConnections()
	if !n.folder.held() {
		return nil
	}
	n.stopRooms()
	if err := n.journal.Close(); err != nil {
		n.log.Error("the journal cannot be written", "error", err)
	}
	return errors.Join(n.outbox.Close(), n.folder.close())
}

// now is admission's clock. Read it with mu held, so that it never runs backwards there.
func (n *Node) now() time.Duration { return time.Since(n.began) }

func (n *Node) counts() (rooms, reports int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.admission.Counts()
}
