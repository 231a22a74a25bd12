package store

import (
	"context"
	"errors"
	"time"
)

// Database is an open database: one connection that writes and some that read.
type Database struct {
	Writer  Conn
	Readers []Conn
	// SoleWriter promises that nothing else changes the database, so that the store may keep rows in memory.
	SoleWriter bool
	// Shared is nil unless other lobbies may use the database at the same time.
	Shared Shared
	// Pipeline is nil where a read costs no round trip.
	Pipeline Pipeline
}

// Pipeline lets several reads of the Writer's open transaction share a round trip.
type Pipeline interface {
	// Ask is Query, but may be held back as an Exec is.
	Ask(query string, args []any, row func(Scanner) error) error
	// Await returns once all that was asked is answered.
	Await() error
}

// Shared is what lobbies need of a database that they have in common.
type Shared interface {
	// Now is the database's time when the Writer's open transaction got its turn.
	// It costs nothing once that transaction has run a Query.
	Now() (time.Time, error)
	// Notify makes the Writer's open transaction, if it commits, wake the other lobbies' Listen.
	Notify()
	// Listen calls wake for other lobbies' notifications until ctx ends. It also calls
	// it each time it has connected, since any notification may be lost.
	Listen(ctx context.Context, wake func())
}

// ErrRetry is wrapped by an error of the Writer when its transaction is known to have
// left nothing behind, and should be rolled back and run again from Begin. The Writer
// paces the tries, and returns a plain error once they have gone on for too long.
var ErrRetry = errors.New("the transaction must run again")

// Conn is one connection, used by one goroutine at a time. Parameters are written $1, $2.
type Conn interface {
	// Begin starts a transaction that sees one state of the database throughout.
	// On the writer, it also keeps other writers out, other lobbies' included.
	Begin() error
	// Commit may have taken effect though it fails, unless with ErrRetry.
	Commit() error
	Rollback() error
	// Exec may hold its statement back until the next Query or Commit. Should it fail there,
	// the error is ErrRetry, and in the next try each statement reports its own failure.
	Exec(query string, args ...any) error
	// Query calls row for each row of the answer.
	Query(query string, args []any, row func(Scanner) error) error
}

// Scanner copies the columns of one row.
type Scanner interface {
	Scan(dest ...any) error
}
