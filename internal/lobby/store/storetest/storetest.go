// Package storetest is the suite that the store must pass on every database.
package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	historyLimit  = 8
	roomRetention = time.Hour
	lease         = 3 * time.Second
)

// Run tests the store on databases from open, each new and empty.
func Run(t *testing.T, open func(*testing.T) store.Database) {
	for _, group := range []map[string]func(*fixture){ticketTests, roomTests, resultTests, watchingTests, nodeTests, drainTests, commitTests, lobbyTests, operatorTests, matchingTests, privateTests, backfillTests, resumeTests, checkpointTests, auditTests, studioTests, erasureTests} {
		for name, test := range group {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, open(t))
				test(f)
				if findings := f.audit(); !f.damaged && len(findings) > 0 {
					t.Errorf("the audit afterwards found %q", findings)
				}
			})
		}
	}
}

// fixture is a store with a clock that the test moves and a feed that it can read.
type fixture struct {
	*testing.T
	*store.Store
	onDisk  *store.Store // remembers nothing
	db      store.Database
	writer  *faultyConn
	queue   config.Queue
	queues  []config.Queue // as the store has them
	damaged bool
	// nodesSave says that attempts go to nodes that can resume the game.
	nodesSave bool

	mu      sync.Mutex
	now     time.Time
	feed    []store.Changes
	commits int
	retries int
	devices int
}

func newFixture(t *testing.T, db store.Database) *fixture {
	f := &fixture{T: t, db: db, writer: &faultyConn{Conn: db.Writer}, queue: config.DefaultQueue("q", "relay"), now: time.Unix(1_900_000_000, 0).UTC()}
	f.queues = []config.Queue{f.queue}
	f.onDisk = store.New(store.Database{Readers: db.Readers}, store.Options{})
	f.Store = store.New(store.Database{Writer: f.writer, Readers: db.Readers, SoleWriter: db.SoleWriter, Pipeline: db.Pipeline}, f.options())
	return f
}

func (f *fixture) options() store.Options {
	return store.Options{
		Retention: config.Retention{History: historyLimit, Rooms: roomRetention, Replays: roomRetention / 2, Actions: 2 * roomRetention},
		Queues:    func() []config.Queue { return f.queues },
		Resume:    config.Resume{Limit: resumeLimit, Timeout: resumeTimeout},
		Random:    rand.NewPCG(1, 2),
		Now:       func() time.Time { return f.pass(0) },
		Publish: func(c store.Changes) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.feed = append(f.feed, c)
		},
		Committed: func(time.Duration, error) { f.commits++ },
		Retried:   func() { f.retries++ },
	}
}

func (f *fixture) pass(d time.Duration) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.now = f.now.Add(d)
	return f.now
}

func (f *fixture) published() store.Changes { return f.feed[len(f.feed)-1] }

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) refused(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got %v, want %v", err, want)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("got %+v, want %+v", got, want)
	}
}

func (f *fixture) login() store.PlayerID {
	f.Helper()
	f.devices++
	id, err := f.Login(f.Context(), fmt.Append(nil, "device", f.devices))
	f.check(err)
	return id
}

func (f *fixture) player(id store.PlayerID) store.Player {
	f.Helper()
	p, err := f.onDisk.Player(f.Context(), id)
	f.check(err)
	remembered, _ := f.Player(f.Context(), id)
	f.equal(remembered, p)
	return p
}

func (f *fixture) room(id string) store.Room {
	f.Helper()
	r, err := f.onDisk.Room(f.Context(), id)
	f.check(err)
	remembered, _ := f.Room(f.Context(), id)
	f.equal(remembered, r)
	return r
}

func (f *fixture) rating(id store.PlayerID) protocol.Rating {
	f.Helper()
	return f.record(id).Ratings[f.queue.Name]
}

func (f *fixture) record(id store.PlayerID) protocol.Me {
	f.Helper()
	record, err := f.Record(f.Context(), id)
	f.check(err)
	return record
}

func (f *fixture) enqueue(id store.PlayerID) store.Player {
	f.Helper()
	p, err := f.Enqueue(f.Context(), id, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1})
	f.check(err)
	return p
}

// group queues enough new players for a room, and deals them to the teams in turn.
func (f *fixture) group() store.Group {
	f.Helper()
	var players []store.Player
	for range f.queue.Seats() {
		players = append(players, f.enqueue(f.login()))
	}
	return f.groupOf(players...)
}

func (f *fixture) groupOf(players ...store.Player) store.Group {
	g := store.Group{Queue: &f.queue, LogicVersion: 1}
	for i, p := range players {
		g.Picks = append(g.Picks, store.Pick{Player: p.ID, Rating: p.Ticket.Rating, QueuedAt: p.Ticket.QueuedAt, Team: i % f.queue.Teams})
	}
	return g
}

func (f *fixture) reserve(g store.Group) store.Room {
	f.Helper()
	f.check(f.Reserve(f.Context(), []store.Group{g}))
	return f.room(f.player(g.Picks[0].Player).RoomID)
}

// try takes one step from a version of a room, and reports whether it was taken.
func (f *fixture) try(r store.Room, step store.Step) bool {
	f.Helper()
	swapped, err := f.Advance(f.Context(), store.Transition{
		Room: r.ID, Version: r.Version, Step: step, Node: "a", Stamp: "stamp", Saves: f.nodesSave, Why: "full", Entry: protocol.Entry{WebSocket: "ws://a"},
	})
	f.check(err)
	return swapped
}

func (f *fixture) advance(r store.Room, steps ...store.Step) store.Room {
	f.Helper()
	for _, step := range steps {
		f.equal(f.try(r, step), true)
		r = f.room(r.ID)
	}
	return r
}

// active returns a room of new players that is being played on node a.
func (f *fixture) active() store.Room {
	f.Helper()
	return f.advance(f.reserve(f.group()), store.BeginAttempt, store.Activate)
}

func (f *fixture) report(r store.Room, result protocol.Result) error {
	result.AllocationID = r.Attempt().ID
	return f.Report(f.Context(), r.ID, result)
}

func finished(ranks ...int) protocol.Result {
	return protocol.Result{Outcome: protocol.Finished, Ranks: ranks}
}

func (f *fixture) audit() (findings []string) {
	f.Helper()
	census, err := store.Audit(f.db.Readers[0], func(finding string) { findings = append(findings, finding) })
	f.check(err)
	f.equal(census.Findings, len(findings))
	return findings
}
