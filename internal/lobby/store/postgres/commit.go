package postgres

import (
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// Each commit leaves a receipt, by which a writer that lost its connection learns whether the commit
// took effect. A transaction's id would not do: after a crash the server may give it out again.
const (
	leaveReceipt = `INSERT INTO skirmish_receipts (writer, number, at) VALUES ($1, $2, now()) ON CONFLICT (writer) DO UPDATE SET number = $2, at = now()`
	readReceipt  = `SELECT number FROM skirmish_receipts WHERE writer = $1`
	dropReceipts = `DELETE FROM skirmish_receipts WHERE at < now() - interval '1 day'`
)

func (w *writer) Commit() error {
	// The lock must be held before COMMIT leaves, or a late COMMIT could land after resolve had found no receipt.
	if _, err := w.Now(); err != nil {
		return err
	}
	tx, own := w.tx, 0
	add := func(query string, args ...any) {
		if own++; tx.err == nil {
			_ = w.check(w.session.add(query, args, nil))
		}
	}
	if w.commits++; tx.wrote {
		add(leaveReceipt, w.id, w.commits)
	}
	if tx.notify {
		add(`SELECT pg_notify(`+channel+`, $1)`, w.id)
	}
	if add(`COMMIT`); tx.err != nil {
		return tx.err
	}
	unanswered, err := w.session.send()
	if err != nil && w.mayPass(err) && w.session == nil && tx.wrote {
		err = w.resolve(err)
	} else {
		err = w.blame(unanswered > own, err)
	}
	if err == nil {
		w.tx, w.careful, w.troubleSince = nil, false, time.Time{}
	}
	return err
}

// resolve finds out what became of a commit whose answer was lost. Once it has the lock, that transaction is over.
func (w *writer) resolve(cause error) error {
	for {
		var receipt int64
		err := w.Begin()
		if err == nil {
			err = w.Query(readReceipt, []any{w.id}, func(row store.Scanner) error { return row.Scan(&receipt) })
		}
		if err == nil && receipt == w.commits {
			// The commit may yet be missing on a synchronous standby. A later one returns only once both are there.
			_ = w.Exec(leaveReceipt, w.id, w.commits) // its failure is the next statement's too
			err = w.Query(`COMMIT`, nil, nil)
		}
		_ = w.Rollback()
		switch {
		case errors.Is(err, store.ErrRetry):
		case err != nil:
			return fmt.Errorf("the commit may have taken effect: %w; asking the database: %w", cause, err)
		case receipt == w.commits:
			return nil
		case w.pause():
			return fmt.Errorf("%w: %w", store.ErrRetry, cause)
		default:
			return cause
		}
	}
}

// transact runs op in a transaction until that commits or fails for good.
func (w *writer) transact(op func() error) error {
	for {
		err := w.Begin()
		if err == nil {
			err = op()
		}
		if err == nil {
			err = w.Commit()
		}
		if _ = w.Rollback(); !errors.Is(err, store.ErrRetry) {
			return err
		}
	}
}
