package lobby

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/protocol"
)

// server shares a SQLite file as a database server would, in virtual time, and can lose notifications.
type server struct {
	turn      chan struct{}
	deaf      atomic.Bool
	listeners sync.Map
}

type session struct {
	store.Conn
	*server
	open, notifying bool
}

func (s *session) Begin() error {
	s.turn <- struct{}{}
	s.open, s.notifying = true, false
	return s.Conn.Begin()
}

func (s *session) Commit() error {
	err := s.end(s.Conn.Commit)
	for other, wake := range s.listeners.Range {
		if other != s && s.notifying && !s.deaf.Load() {
			wake.(func())()
		}
	}
	return err
}

func (s *session) Rollback() error { return s.end(s.Conn.Rollback) }

func (s *session) end(how func() error) error {
	if !s.open {
		return nil
	}
	defer func() { <-s.turn }()
	s.open = false
	return how()
}

func (*session) Now() (time.Time, error) { return time.Now(), nil }
func (s *session) Notify()               { s.notifying = true }

func (s *session) Listen(ctx context.Context, wake func()) {
	s.listeners.Store(s, wake)
	<-ctx.Done()
}

// pair is two lobbies, of which the first matches the queue.
type pair struct {
	*server
	matcher, other *running
	stopMatcher    func()
	writer         store.Conn
}

func withPair(t *testing.T, test func(*testing.T, *pair)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.Open(filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		p := &pair{server: &server{turn: make(chan struct{}, 1)}, writer: db.Writer}
		start := func(readers []store.Conn) (*running, func()) {
			s, c := &session{Conn: db.Writer, server: p.server}, config.Default(config.DefaultQueue("q", "relay"))
			c.NodeLease = time.Hour
			r := &running{t: t, metrics: prometheus.NewPedanticRegistry()}
			r.Lobby = New(Options{Config: c, Nodes: r, Metrics: r.metrics, Database: store.Database{Writer: s, Readers: readers, Shared: s}})
			ctx, stop := context.WithCancel(t.Context())
			var driver sync.WaitGroup
			driver.Go(func() { r.Run(ctx) })
			synctest.Wait()
			return r, func() { stop(); driver.Wait() }
		}
		var stopOther func()
		p.matcher, p.stopMatcher = start(db.Readers[:2])
		defer p.stopMatcher()
		p.other, stopOther = start(db.Readers[2:])
		defer stopOther()
		test(t, p)
	})
}

// wakes polls one lobby while change is made, and returns the news and how long it took.
func wakes(r *running, id store.PlayerID, change func()) (status protocol.Status, took time.Duration) {
	time.Sleep(100 * time.Millisecond) // between two sweeps
	before, err := r.Status(r.t.Context(), id)
	r.check(nil, err)
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	var poll sync.WaitGroup
	poll.Go(func() { status, err = r.Await(ctx, id, before.Revision) })
	synctest.Wait()
	start := time.Now()
	change()
	poll.Wait()
	r.check(nil, err)
	return status, time.Since(start)
}

func TestALongPollWakesForAnotherLobbysCommit(t *testing.T) {
	withPair(t, func(t *testing.T, p *pair) {
		id := p.other.login()
		status, took := wakes(p.other, id, func() { p.other.check(p.matcher.Enqueue(t.Context(), id, ticket)) })
		if status.State != protocol.Queued || took > followEvery {
			t.Errorf("with a notification: %s after %v", status.State, took)
		}
		p.deaf.Store(true)
		status, took = wakes(p.other, id, func() { p.other.check(p.matcher.Lobby.Cancel(t.Context(), id)) })
		if status.State != protocol.Idle || took <= followEvery || took > store.LobbyLease/4 {
			t.Errorf("without: %s after %v", status.State, took)
		}
		status, _ = wakes(p.other, id, func() { p.other.check(nil, p.matcher.Store().Erase(t.Context(), id)) })
		if status.Cause != string(store.Erased) {
			t.Errorf("after an erasure: %+v", status)
		}
	})
}

func TestAnOpenPollAtAnotherLobbyKeepsATicket(t *testing.T) {
	withPair(t, func(t *testing.T, p *pair) {
		id := p.other.login()
		queued, _ := p.other.Enqueue(t.Context(), id, ticket)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
		defer cancel()
		if status, _ := p.other.Await(ctx, id, queued.Revision); status.State != protocol.Queued {
			t.Fatalf("it ended under the poll: %+v", status)
		}
		for _, want := range []struct {
			after time.Duration
			state protocol.State
		}{{30 * time.Second, protocol.Queued}, {3 * time.Second, protocol.Idle}} {
			time.Sleep(want.after)
			if stored, _ := p.other.Store().Player(t.Context(), id); stored.State != want.state {
				t.Fatalf("it is %s, want %s", stored.State, want.state)
			}
		}
	})
}

func TestATicketExpiresThoughARestoreSetsTheClockBack(t *testing.T) {
	withPair(t, func(t *testing.T, p *pair) {
		setClock := func(to time.Duration) {
			p.turn <- struct{}{}
			defer func() { <-p.turn }()
			p.other.check(nil, errors.Join(
				p.writer.Exec(`UPDATE sweeps SET listened = $1`, to.Microseconds()),
				p.writer.Exec(`UPDATE lobbies SET heard = $1, reported = $1`, to.Microseconds())))
		}
		setClock(time.Hour)
		time.Sleep(time.Second)
		id := p.other.login()
		p.other.check(p.other.Enqueue(t.Context(), id, ticket))
		time.Sleep(time.Second)
		setClock(0)
		time.Sleep(35 * time.Second)
		if stored, _ := p.other.Store().Player(t.Context(), id); stored.Cause != store.Expired {
			t.Errorf("the ticket is %s", stored.State)
		}
	})
}

func TestALobbyThatStopsLeavesItsQueueToTheOther(t *testing.T) {
	withPair(t, func(t *testing.T, p *pair) {
		p.other.addNode()
		p.other.playAll(10)
		const waits = "skirmish_lobby_reservation_seconds"
		if here, there := p.matcher.sample(waits), p.other.sample(waits); here != 5 || there != 0 {
			t.Errorf("five rooms are counted as %v and %v", here, there)
		}
		start := time.Now()
		p.stopMatcher()
		p.other.playAll(2)
		if took := time.Since(start); took >= store.LobbyLease/4 {
			t.Errorf("the next match came after %v", took)
		}
		for name, want := range map[string]float64{"lobbies": 1, "queue_leases": 1, "takeovers_total": 0, "resyncs_total": 1} {
			if got := p.other.sample(metricPrefix + name); got != want {
				t.Errorf("%s is %v, want %v", name, got, want)
			}
		}
	})
}

// sample is the value of a metric without labels, or the count of a histogram.
func (r *running) sample(name string) float64 {
	families, err := r.metrics.Gather()
	r.check(nil, err)
	for _, family := range families {
		if m := family.GetMetric()[0]; family.GetName() == name {
			return m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return -1
}
