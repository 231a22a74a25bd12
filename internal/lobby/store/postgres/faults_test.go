package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
	"github.com/skirmish/skirmish/internal/protocol"
)

// patient outlasts a loaded machine.
var patient = limits{silence: time.Minute, patience: time.Minute}

// fault stands in for one write to the server.
type fault func(to net.Conn, request []byte)

// wire counts a database's requests, and does something else in place of one.
type wire struct {
	requests, faultAt atomic.Int64
	fault             fault
}

type wired struct {
	net.Conn
	*wire
}

func (c wired) Write(request []byte) (int, error) {
	if c.requests.Add(1) == c.faultAt.Load() {
		c.fault(c.Conn, request)
		return len(request), nil
	}
	return c.Conn.Write(request)
}

func (w *wire) spoil(nth int64, with fault) {
	w.fault = with
	w.faultAt.Store(w.requests.Load() + nth)
}

func openWired(t *testing.T, url string, within limits) (*DB, *wire) {
	w := &wire{}
	db, err := open(url, func(db *DB) error {
		dial := db.server.config.DialFunc
		db.server.config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			c, err := dial(ctx, network, address)
			return wired{c, w}, err
		}
		return db.serve(within)
	})
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db, w
}

func login(t *testing.T, s *store.Store, device string) store.PlayerID {
	t.Helper()
	id, err := s.Login(t.Context(), []byte(device))
	check(t, err)
	return id
}

// correct is a write that shows if it is done twice: it logs an action.
func correct(s *store.Store, id store.PlayerID, n int) error {
	_, err := s.SetRating(context.Background(), id, "q", float64(n), fmt.Sprint(n))
	return err
}

func wantEachOnce(t *testing.T, db *DB, corrections int) {
	t.Helper()
	got := column(t, db.Readers[1], `SELECT count(*) || ' ' || count(DISTINCT reason) FROM actions`)[0]
	if want := fmt.Sprint(corrections, corrections); got != want {
		t.Errorf("actions and different ones are %s, want %s", got, want)
	}
	_, err := store.Audit(db.Readers[1], func(finding string) { t.Error(finding) })
	check(t, err)
}

func TestAWriteCountsOnceWhereverItsConnectionIsCut(t *testing.T) {
	t.Parallel()
	db, wire := openWired(t, newURL(t), patient)
	s := newStore(db.Database)
	id, done := login(t, s, "d"), 0
	for name, cut := range map[string]fault{
		"request lost": func(to net.Conn, _ []byte) { _ = to.Close() },
		"half sent":    func(to net.Conn, request []byte) { _, _ = to.Write(request[:len(request)/2]); _ = to.Close() },
		"answer lost": func(to net.Conn, request []byte) {
			_, _ = to.Write(request)
			_, _ = to.Read(make([]byte, 1))
			_ = to.Close()
		},
	} {
		for nth := int64(1); ; nth++ {
			check(t, errors.Join(correct(s, id, done), correct(s, id, done+1))) // so that every statement is prepared
			wire.spoil(nth, cut)
			if err := correct(s, id, done+2); err != nil {
				t.Fatalf("%s at request %d: %v", name, nth, err)
			}
			if done += 3; wire.faultAt.Swap(0) > wire.requests.Load() {
				break
			}
		}
	}
	if done < 3*3*3 {
		t.Errorf("only %d writes were tried", done)
	}
	wantEachOnce(t, db, done)
}

func TestAReadMovesToANewConnectionUnlessItHasSeenASnapshot(t *testing.T) {
	t.Parallel()
	db, wire := openWired(t, newURL(t), patient)
	reader, cut := db.Readers[0], func(to net.Conn, _ []byte) { _ = to.Close() }
	column(t, reader, `SELECT 'a'`)
	wire.spoil(1, cut)
	check(t, reader.Begin())
	if got := column(t, reader, `SELECT current_setting('transaction_isolation')`); got[0] != "repeatable read" {
		t.Errorf("the isolation is %s", got)
	}
	wire.spoil(1, cut)
	for range 2 {
		if err := reader.Query(`SELECT 'a'`, nil, func(store.Scanner) error { return nil }); err == nil {
			t.Error("a snapshot went on in another")
		}
	}
	check(t, reader.Rollback())
	column(t, reader, `SELECT 'a'`)
	if err := reader.Exec(`DELETE FROM players`); err == nil {
		t.Error("a reader could write")
	}
}

// failActions makes the server refuse each new action for which a condition holds.
func failActions(t *testing.T, db *DB, when, code string) {
	check(t, db.Writer.Exec(`CREATE SEQUENCE tries`))
	check(t, db.Writer.Exec(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		IF `+when+` THEN RAISE EXCEPTION 'planted' USING ERRCODE = '`+code+`'; END IF; RETURN NULL; END $$`))
}

func TestSerializationFailuresAreRetriedAtAStatementAndAtCommit(t *testing.T) {
	t.Parallel()
	db, _ := openWired(t, newURL(t), patient)
	s := newStore(db.Database)
	id := login(t, s, "d")
	failActions(t, db, `nextval('tries') % 4 <> 0`, serializationFailed)
	for n, when := range []string{"IMMEDIATE", "DEFERRED"} {
		check(t, db.Writer.Exec(`CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON actions INITIALLY `+when+` FOR EACH ROW EXECUTE FUNCTION fail()`))
		check(t, correct(s, id, n))
		check(t, db.Writer.Exec(`DROP TRIGGER fail ON actions`))
	}
	if tries := column(t, db.Writer, `SELECT last_value::text FROM tries`)[0]; tries != "8" {
		t.Errorf("there were %s tries, want 8", tries)
	}
	wantEachOnce(t, db, 2)
}

func TestAStatementThatWasHeldBackFailsOnlyItsOwnWrite(t *testing.T) {
	t.Parallel()
	db, _ := openWired(t, newURL(t), patient)
	s := newStore(db.Database)
	id := login(t, s, "d")
	failActions(t, db, `new.reason::int % 10 = 3`, "23514")
	check(t, db.Writer.Exec(`CREATE TRIGGER fail AFTER INSERT ON actions FOR EACH ROW EXECUTE FUNCTION fail()`))
	var writing sync.WaitGroup
	for n := range 30 {
		writing.Go(func() {
			if err := correct(s, id, n); (n%10 == 3) != (err != nil) || err != nil && !strings.Contains(err.Error(), "planted") {
				t.Errorf("write %d: %v", n, err)
			}
		})
	}
	writing.Wait()
	wantEachOnce(t, db, 27)
}

func TestRestartsLoseNothingAndALongOutageIsRefused(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	var stores [2]*store.Store
	var db *DB
	for i := range stores {
		db, _ = openWired(t, server.URL(), patient)
		stores[i] = newStore(db.Database)
	}
	id := login(t, stores[0], "d")
	var started, done atomic.Int64
	var writing sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer writing.Wait()
	defer stop()
	for i := range 6 {
		writing.Go(func() {
			for s := stores[i%2]; ctx.Err() == nil; done.Add(1) {
				_, readErr := s.Player(context.Background(), id)
				if err := errors.Join(readErr, correct(s, id, int(started.Add(1)))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for _, end := range []func(){server.Crash, server.Stop, nil} {
		for want := done.Load() + 20; done.Load() < want; {
			time.Sleep(time.Millisecond)
		}
		if end != nil {
			end()
			check(t, server.Start())
		}
	}
	stop()
	writing.Wait()
	wantEachOnce(t, db, int(done.Load()))

	hasty, _ := openWired(t, server.URL(), limits{silence: time.Minute, patience: 50 * time.Millisecond})
	s := newStore(hasty.Database)
	server.Crash()
	_, readErr := s.Player(t.Context(), id)
	for _, err := range []error{readErr, correct(s, id, 0), correct(s, id, 0)} {
		if !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("with no server: %v", err)
		}
	}
	check(t, server.Start())
	check(t, correct(s, id, 0))

	unreplicated, _ := openWired(t, server.URL(), limits{silence: 300 * time.Millisecond, patience: 100 * time.Millisecond})
	check(t, server.Exec(`ALTER SYSTEM SET synchronous_standby_names = 'absent'`))
	server.Stop()
	check(t, server.Start())
	for column(t, db.Readers[1], `SELECT count(*)::text FROM pg_stat_activity WHERE wait_event = 'CheckpointerMain'`)[0] == "0" { // it applies that setting
		time.Sleep(time.Millisecond)
	}
	unreplicated.Writer.(*writer).drop()
	if err := correct(newStore(unreplicated.Database), id, -1); err == nil {
		t.Error("a commit that no standby has was acknowledged")
	}
}

// The cases mostly wait, so they run side by side whatever the number of processors.
func TestNoWaitIsWithoutEnd(t *testing.T) {
	t.Parallel()
	pgtest.Require(t, commonErr)
	var running sync.WaitGroup
	defer running.Wait()
	for name, pause := range map[string]func(w *writer, wire *wire, until <-chan struct{}){
		"between statements": func(_ *writer, _ *wire, until <-chan struct{}) { <-until },
		"amid sending": func(w *writer, wire *wire, until <-chan struct{}) {
			_ = w.Exec(`DELETE FROM secrets`)
			wire.spoil(1, func(to net.Conn, request []byte) {
				_, _ = to.Write(request[:len(request)-1])
				<-until
				_, _ = to.Write(request[len(request)-1:])
			})
			_ = w.send()
		},
		"amid receiving": func(w *writer, _ *wire, until <-chan struct{}) {
			_ = w.Query(`SELECT repeat('x', 1000) FROM generate_series(1, 20000)`, nil, func(store.Scanner) error { <-until; return nil })
		},
	} {
		running.Go(func() { t.Run("a holder paused "+name+" is evicted", func(t *testing.T) { testEviction(t, pause) }) })
	}
	running.Go(func() { t.Run("nobody waits in line for a server that stays silent", testSilentOutage) })
	t.Run("a silent server is left", func(t *testing.T) {
		db, wire := openWired(t, newURL(t), limits{silence: time.Second, patience: time.Minute})
		s := newStore(db.Database)
		id := login(t, s, "d")
		wire.spoil(1, func(net.Conn, []byte) {})
		check(t, correct(s, id, 1))
		wantEachOnce(t, db, 1)
	})
}

func testSilentOutage(t *testing.T) {
	db, _ := openWired(t, newURL(t), limits{silence: time.Minute})
	s, dial := newStore(db.Database), db.server.config.DialFunc
	var dials atomic.Int64
	hanging, giveUp := make(chan struct{}), make(chan struct{})
	db.server.config.DialFunc = func(context.Context, string, string) (net.Conn, error) {
		if dials.Add(1) == 2 {
			close(hanging)
			<-giveUp
		}
		return nil, context.DeadlineExceeded
	}
	refused := func() {
		_, err := s.Player(t.Context(), 1)
		wantError(t, err, "timeout")
	}
	refused()
	var probe sync.WaitGroup
	probe.Go(refused)
	<-hanging
	for range 2 * readers {
		refused()
		wantError(t, correct(s, 1, 1), "timeout")
	}
	if n := dials.Load(); n != 2 {
		t.Errorf("the server was tried %d times, want once and then by one caller", n)
	}
	close(giveUp)
	probe.Wait()
	db.server.config.DialFunc = dial
	login(t, s, "d")
}

func testEviction(t *testing.T, pause func(*writer, *wire, <-chan struct{})) {
	url := newURL(t)
	paused, wire := openWired(t, url, patient)
	other, _ := openWired(t, url, patient)
	w, holding, wake, woke := paused.Writer.(*writer), make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		beginErr := errors.Join(w.Begin(), w.Exec(`INSERT INTO ladders VALUES ('stale', '')`))
		_, lockErr := w.Now()
		close(holding)
		if err := errors.Join(beginErr, lockErr); err != nil {
			woke <- errors.New("before the pause: " + err.Error())
			return
		}
		pause(w, wire, wake)
		woke <- w.Commit()
	}()
	<-holding
	_, err := newStore(other.Database).Login(t.Context(), []byte("d"))
	close(wake)
	if late := <-woke; err != nil || !errors.Is(late, store.ErrRetry) {
		t.Errorf("the other lobby got %v, and the paused one %v", err, late)
	}
	if stale := column(t, other.Readers[1], `SELECT queue FROM ladders`); len(stale) > 0 {
		t.Error("the paused lobby's write took effect")
	}
}

func TestRoundTripsDoNotGrowWithTheWork(t *testing.T) {
	t.Parallel()
	db, wire := openWired(t, newURL(t), patient)
	db.Shared = nil // so that no lease is needed
	s, queue := newStore(db.Database), config.DefaultQueue("q", "relay")
	var groups []store.Group
	for i := range 22 {
		p, err := s.Enqueue(t.Context(), login(t, s, fmt.Sprint(i)), &queue, protocol.Ticket{HeroID: 1, LogicVersion: 1})
		check(t, err)
		if i%2 == 0 {
			groups = append(groups, store.Group{Queue: &queue, LogicVersion: 1})
		}
		groups[i/2].Picks = append(groups[i/2].Picks, store.Pick{Player: p.ID, Rating: p.Ticket.Rating, QueuedAt: p.Ticket.QueuedAt, Team: i % 2})
	}
	check(t, s.Reserve(t.Context(), groups[:1])) // prepares the statements
	before := wire.requests.Load()
	check(t, s.Reserve(t.Context(), groups[1:]))
	trips := wire.requests.Load() - before
	if rooms := len(column(t, db.Readers[0], `SELECT id FROM rooms`)); trips != 2 || rooms != 11 {
		t.Errorf("%d rooms after %d round trips, want 11 after 2", rooms, trips)
	}
}
