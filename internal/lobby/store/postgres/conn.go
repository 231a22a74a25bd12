package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// The pause between tries grows with the time since the first, within these bounds.
const (
	minPause = 2 * time.Millisecond
	maxPause = 200 * time.Millisecond
)

// SQLSTATE codes.
const (
	lockNotAvailable    = "55P03"
	readOnlyTransaction = "25006"
	noPrivilege         = "42501"
	duplicateTable      = "42P07"
	serializationFailed = "40001"
	deadlockDetected    = "40P01"
	queryCanceled       = "57014"
)

// conn is a connection that connects when it is needed, and again when it is lost. By itself it is a reader.
type conn struct {
	server *server
	limits
	settings string

	session *session
	// A reader's BEGIN goes with its first statement, so until then it can move to a new session.
	inSnapshot, begun bool
	// troubleSince is the first failure since the last success.
	troubleSince time.Time
}

func (c *conn) Begin() error {
	c.inSnapshot, c.begun = true, false
	return nil
}

func (c *conn) Commit() error { return c.Rollback() }

func (c *conn) Rollback() error {
	c.inSnapshot, c.begun = false, false
	s := c.session
	if s == nil {
		return nil
	}
	s.discard()
	// It is busy if a caller panicked amid its rows.
	if s.pg.IsBusy() || s.pg.TxStatus() != 'I' && s.script("ROLLBACK") != nil {
		c.drop()
	}
	return nil
}

func (c *conn) Exec(query string, args ...any) error { return c.try(query, args, nil) }

// Query tries again for as long as the caller has seen nothing that a second try could contradict.
func (c *conn) Query(query string, args []any, row func(store.Scanner) error) error {
	for committed := c.begun; ; {
		err := c.try(query, args, func(r store.Scanner) error {
			committed = true
			return row(r)
		})
		if err == nil {
			c.troubleSince = time.Time{}
			return nil
		}
		if !c.mayPass(err) || committed || !c.pause() {
			return err
		}
		c.drop()
		c.begun = false
	}
}

func (c *conn) try(query string, args []any, row func(store.Scanner) error) (err error) {
	if c.begun && c.session == nil {
		return errLost
	}
	if err := c.connect(); err != nil {
		return err
	}
	if c.inSnapshot && !c.begun {
		c.begun, err = true, c.session.add(`BEGIN ISOLATION LEVEL REPEATABLE READ`, nil, nil)
	}
	if err == nil {
		err = c.session.add(query, args, row)
	}
	if err == nil {
		_, err = c.session.send()
	}
	return err
}

var errLost = errors.New("the connection was lost amid the transaction")

func (c *conn) connect() error {
	if c.session != nil && !c.session.pg.IsClosed() && !c.session.pg.IsBusy() {
		return nil
	}
	c.drop()
	return c.server.outage.attempt(c.patience, func() error {
		pg, err := c.server.connect(context.Background(), c.settings, nil)
		if err == nil {
			c.session = newSession(pg, c.silence)
		}
		return err
	})
}

func (c *conn) drop() {
	if c.session != nil {
		c.session.close()
		c.session = nil
	}
}

// mayPass reports whether the same statements could succeed later, and lets go of a session that has ended.
func (c *conn) mayPass(err error) bool {
	code := sqlState(err)
	if c.session != nil && (c.session.pg.IsClosed() || isTimeout(err)) {
		c.drop()
	}
	if c.session == nil { // unless the user, the database or an option is wrong
		return !strings.HasPrefix(code, "28") && !strings.HasPrefix(code, "3D") && !strings.HasPrefix(code, "42") && !errors.Is(err, errPooled)
	}
	return slices.Contains([]string{serializationFailed, deadlockDetected, lockNotAvailable, queryCanceled}, code)
}

// pause waits before another try. Once patience has run out it refuses at once,
// until something succeeds, so that a long outage does not pile up requests.
func (c *conn) pause() (tryAgain bool) {
	if c.session == nil && c.server.outage.hasLasted(c.patience) {
		return false
	}
	if c.troubleSince.IsZero() {
		c.troubleSince = time.Now()
		return true
	}
	elapsed := time.Since(c.troubleSince)
	if elapsed >= c.patience {
		return false
	}
	time.Sleep(min(max(elapsed/2, minPause), maxPause))
	return true
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

func isTimeout(err error) bool {
	var timeout interface{ Timeout() bool }
	return errors.As(err, &timeout) && timeout.Timeout()
}
