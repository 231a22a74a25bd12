package postgres

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// The lock's key is "Skrm" and the schema.
const (
	lockClass = `1399550573`
	schemaOID = `(SELECT oid FROM pg_namespace WHERE nspname = current_schema())`
	takeLock  = `SELECT clock_timestamp() FROM pg_advisory_xact_lock(` + lockClass + `, ` + schemaOID + `::int)`
)

// evictStalled is for a holder that was paused amid sending or receiving, when the server's own timeout does not run.
// A lobby that is only slow to read a long answer gets more time.
const evictStalled = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
	WHERE locktype = 'advisory' AND granted AND classid = ` + lockClass + ` AND objid = ` + schemaOID + ` AND datname = current_database()
	AND clock_timestamp() - query_start > CASE wait_event WHEN 'ClientRead' THEN interval '1.9s' WHEN 'ClientWrite' THEN interval '2.9s' END`

// writer is the connection that writes. A transaction's statements are held back until one needs an answer.
type writer struct {
	*conn
	// id is on its receipts and its notifications.
	id string
	// commits numbers the commits that it has tried.
	commits int64
	// careful sends each statement by itself, to show which of them fails.
	careful bool
	tx      *transaction
}

type transaction struct {
	// lockedAt is zero until the server is known to have given the lock.
	lockedAt      time.Time
	wrote, notify bool
	// held says that some of the caller's statements are not sent yet, and asked that one of them has rows.
	held, asked bool
	err         error
}

func newWriter(c *conn) *writer { return &writer{conn: c, id: rand.Text()} }

func (w *writer) Begin() error {
	tx := &transaction{}
	w.tx = tx
	err := w.connect()
	if err == nil {
		// At this level each statement sees all that was committed before the lock was given.
		err = w.session.add(`BEGIN ISOLATION LEVEL READ COMMITTED`, nil, nil)
	}
	if err == nil {
		err = w.session.add(takeLock, nil, func(row store.Scanner) error { return row.Scan(&tx.lockedAt) })
	}
	return w.check(err)
}

func (w *writer) Exec(query string, args ...any) error {
	if w.tx == nil {
		return w.conn.Exec(query, args...)
	}
	w.tx.wrote = true
	return w.Ask(query, args, nil)
}

func (w *writer) Ask(query string, args []any, row func(store.Scanner) error) error {
	if err := w.add(query, args, row); err != nil || !w.careful && !w.session.full() {
		w.tx.asked = w.tx.asked || row != nil
		return err
	}
	return w.send()
}

func (w *writer) Await() error {
	if w.tx.asked {
		w.flush()
	}
	return w.tx.err
}

func (w *writer) Query(query string, args []any, row func(store.Scanner) error) error {
	if w.tx == nil {
		return w.try(query, args, row)
	}
	w.tx.wrote = w.tx.wrote || !strings.HasPrefix(query, "SELECT")
	if err := w.add(query, args, row); err != nil {
		return err
	}
	return w.send()
}

func (w *writer) Now() (time.Time, error) {
	if w.tx.lockedAt.IsZero() {
		w.flush()
	}
	return w.tx.lockedAt.UTC(), w.tx.err
}

func (w *writer) Notify() { w.tx.notify = true }

func (w *writer) Rollback() error {
	w.tx = nil
	return w.conn.Rollback()
}

func (w *writer) add(query string, args []any, row func(store.Scanner) error) error {
	if w.tx.err != nil {
		return w.tx.err
	}
	w.tx.held = true
	return w.check(w.session.add(query, args, row))
}

func (w *writer) send() error {
	unanswered, err := w.session.send()
	return w.blame(unanswered > 1, err)
}

// flush is send for a caller who has no statement of its own.
func (w *writer) flush() {
	if w.tx.err == nil {
		_, err := w.session.send()
		_ = w.blame(w.tx.held, err) // it stays in tx.err
	}
}

// blame is check for a round trip, in which an earlier statement than the caller's may be what failed.
func (w *writer) blame(earlier bool, err error) error {
	if err != nil && earlier && !w.careful && !w.mayPass(err) && sqlState(err) != readOnlyTransaction {
		w.careful = true
		w.tx.err = fmt.Errorf("%w: %w", store.ErrRetry, err)
		return w.tx.err
	}
	w.tx.held, w.tx.asked = false, false
	return w.check(err)
}

// check ends the transaction with err, if there is one, and says whether to run it again.
func (w *writer) check(err error) error {
	if err == nil {
		return nil
	}
	if w.mend(err) && w.pause() {
		err = fmt.Errorf("%w: %w", store.ErrRetry, err)
	}
	w.tx.err = err
	return err
}

// mend does what may help the next try, and reports whether one could succeed.
func (w *writer) mend(err error) bool {
	code := sqlState(err)
	if code == readOnlyTransaction { // after a failover, a new connection finds the new primary
		w.drop()
	}
	mayPass := w.mayPass(err)
	if code == lockNotAvailable && w.session != nil {
		_ = w.session.script("ROLLBACK; " + evictStalled) // if it cannot, the next try says that the lock is taken
	}
	return mayPass
}
