package lobby

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/protocol"
)

var ticket = protocol.Ticket{Queue: "q", HeroID: 1, LogicVersion: 1}

// running is a lobby with its own goroutines, in virtual time, and a node that takes whatever refusals leaves it.
type running struct {
	*Lobby
	t        *testing.T
	metrics  *prometheus.Registry
	refusals atomic.Int32
	doubting atomic.Bool // commits succeed and report failure
	logins   int
}

type doubtingConn struct {
	store.Conn
	doubting *atomic.Bool
}

func (c doubtingConn) Commit() error {
	if err := c.Conn.Commit(); err != nil || !c.doubting.Load() {
		return err
	}
	return errors.New("the answer was lost")
}

func withLobby(t *testing.T, test func(*testing.T, *running)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.Open(filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		r := &running{t: t, metrics: prometheus.NewPedanticRegistry()}
		c := config.Default(config.DefaultQueue("q", "relay"))
		c.NodeLease = time.Hour
		r.Lobby = New(Options{
			Config: c, Nodes: r, Metrics: r.metrics,
			Database: store.Database{Writer: doubtingConn{db.Writer, &r.doubting}, Readers: db.Readers, SoleWriter: true},
		})
		ctx, stop := context.WithCancel(t.Context())
		var driver sync.WaitGroup
		defer driver.Wait()
		defer stop()
		driver.Go(func() { r.Run(ctx) })
		synctest.Wait()
		test(t, r)
	})
}

func (*running) Capacity(context.Context, string) (protocol.Capacity, error) {
	return protocol.Capacity{Accepting: true, MaxRooms: 1000, Games: protocol.Games{{Name: "relay"}}}, nil
}

func (r *running) Create(context.Context, string, string, protocol.Create) (protocol.Entry, protocol.Code, error) {
	if r.refusals.Add(-1) >= 0 {
		return protocol.Entry{}, protocol.CodeFull, nil
	}
	return protocol.Entry{WebSocket: "ws://a"}, "", nil
}

func (*running) Confirm(context.Context, string, string) (protocol.Confirmation, error) {
	return protocol.Confirmation{State: protocol.Pending}, nil
}

func (*running) Backfill(context.Context, string, string, protocol.Backfill) (protocol.Entry, protocol.Code, error) {
	return protocol.Entry{}, protocol.CodeNoVacancy, nil
}

func (*running) Cancel(context.Context, string, string) error { return nil }

func (r *running) check(_ any, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Error(err)
	}
}

func (r *running) login() store.PlayerID {
	r.logins++
	id, err := r.Store().Login(r.t.Context(), fmt.Append(nil, r.logins))
	r.check(id, err)
	return id
}

func (r *running) addNode() {
	r.check(r.Heartbeat(r.t.Context(), "a", protocol.Heartbeat{URL: "http://a", Instance: "i"}))
}

// play queues a player and long-polls until they are matched.
func (r *running) play(id store.PlayerID) protocol.Room {
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	status, err := r.Enqueue(ctx, id, ticket)
	for err == nil && status.State != protocol.Matched {
		if status, err = r.Await(ctx, id, status.Revision); err == nil {
			err = ctx.Err()
		}
	}
	if r.check(nil, err); err != nil {
		return protocol.Room{}
	}
	return *status.Room
}

func (r *running) playAll(players int) []protocol.Room {
	rooms, start := make([]protocol.Room, players), make(chan struct{})
	var playing sync.WaitGroup
	for i := range rooms {
		id := r.login()
		playing.Go(func() {
			<-start
			rooms[i] = r.play(id)
		})
	}
	close(start)
	playing.Wait()
	return rooms
}

func TestEveryoneJoiningInTheSameInstantGetsOneSeat(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		r.addNode()
		rooms, seats := map[string]bool{}, map[string]bool{}
		for _, room := range r.playAll(100) {
			rooms[room.ID], seats[fmt.Sprint(room.ID, room.Seat)] = true, true
		}
		if len(rooms) != 50 || len(seats) != 100 || len(r.watches) != 0 {
			t.Errorf("%d rooms, %d seats and %d watches left", len(rooms), len(seats), len(r.watches))
		}
	})
}

func TestAnOpenPollKeepsATicketAndSeesItsWindowWiden(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		id := r.login()
		queued, _ := r.Enqueue(t.Context(), id, ticket)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
		defer cancel()
		got, err := r.Await(ctx, id, queued.Revision)
		if err != nil || got.Revision != queued.Revision || *queued.Window != 100 || *got.Window != 400 {
			t.Fatalf("got %+v, %v", got, err)
		}
		for _, step := range []struct {
			silence time.Duration
			want    protocol.State
		}{{29 * time.Second, protocol.Queued}, {3 * time.Second, protocol.Idle}} {
			time.Sleep(step.silence)
			if p, _ := r.Store().Player(t.Context(), id); p.State != step.want {
				t.Errorf("the player is %s, want %s", p.State, step.want)
			}
		}
	})
}

func TestAPollWakesForACommitThatReportedFailure(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		id, start := r.login(), time.Now()
		time.AfterFunc(time.Second, func() {
			r.doubting.Store(true)
			if _, err := r.Enqueue(t.Context(), id, ticket); !errors.Is(err, store.ErrUnavailable) {
				t.Errorf("enqueue: %v", err)
			}
		})
		if got, err := r.Await(t.Context(), id, 1); err != nil || got.State != protocol.Queued || time.Since(start) != time.Second {
			t.Errorf("got %+v, %v after %v", got, err, time.Since(start))
		}
		for _, failing := range []bool{true, false} {
			r.doubting.Store(failing)
			if time.Sleep(3 * time.Second); r.Ready() == failing {
				t.Errorf("ready is %v while commits fail is %v", r.Ready(), failing)
			}
		}
	})
}

// series returns each sample as it is exported, a histogram by its count.
func (r *running) series() map[string]float64 {
	families, err := r.metrics.Gather()
	r.check(nil, err)
	samples := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			name := strings.TrimPrefix(family.GetName(), metricPrefix)
			for _, label := range m.GetLabel() {
				name += " " + label.GetValue()
			}
			samples[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return samples
}

func TestMetricsFollowAMatch(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		r.refusals.Store(1)
		time.AfterFunc(11*time.Second, r.addNode)
		room, _ := r.Store().Room(t.Context(), r.playAll(2)[0].ID)
		r.check(r.Enqueue(t.Context(), r.login(), ticket))
		r.check(nil, r.Report(t.Context(), room.ID, protocol.Result{AllocationID: room.Attempt().ID, Outcome: protocol.Finished, Ranks: []int{1, 2}}))
		_ = r.Report(t.Context(), room.ID, protocol.Result{AllocationID: "twin", Outcome: protocol.Void})
		time.Sleep(3 * time.Second)

		got := r.series()
		for name, want := range map[string]float64{
			"tickets 1 q": 1, "window_widenings_total q": 4, "wait_seconds q": 2, "reservation_seconds": 2, "pass_seconds": 2,
			"creates_total a created": 1, "creates_total a refused": 1, "creates_total a unconfirmed": 0, "unconfirmed_allocations": 0,
			"rollbacks_total": 1, "requeues_total rolled_back": 2, "results_total finished": 1, "results_refused_total": 1, "nodes": 1,
			"unreachable_nodes": 0, "longest_wait_seconds q": 3,
		} {
			if value, exported := got[name]; !exported || value != want {
				t.Errorf("%s is %v (exported: %v), want %v", name, value, exported, want)
			}
		}
		if problems, err := testutil.GatherAndLint(r.metrics); len(problems) > 0 || err != nil || got["commit_seconds"] == 0 {
			t.Errorf("lint: %v, %v; %v commits", problems, err, got["commit_seconds"])
		}
	})
}

func TestClientsCannotGrowTheLabels(t *testing.T) {
	withLobby(t, func(t *testing.T, r *running) {
		id, labels := r.login(), map[string]bool{}
		for version := range 3 * maxVersionLabels {
			r.check(r.Enqueue(t.Context(), id, protocol.Ticket{Queue: "q", HeroID: 1, LogicVersion: version + 1}))
			total := 0.0
			for name, value := range r.series() {
				if strings.HasPrefix(name, "tickets ") {
					labels[name], total = true, total+value
				}
			}
			if total != 1 {
				t.Fatalf("the labels add up to %v tickets", total)
			}
		}
		if len(labels) != maxVersionLabels+1 {
			t.Errorf("%d labels were ever used: %v", len(labels), labels)
		}
	})
}
