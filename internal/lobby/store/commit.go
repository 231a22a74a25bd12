package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	// maxBatch bounds the writes that share one commit, and so how long the first of them waits.
	maxBatch = 256
	// maxBacklog bounds the writes that players may have waiting: about a second's work.
	maxBacklog = 8192
	// maxRetries only backs up the database's own limit on how long it asks for them.
	maxRetries = 1000
)

// writer is group commit without a goroutine of its own. Whoever finds it idle
// commits all that is waiting, then hands the turn to the next in line.
type writer struct {
	conn     Conn
	pipeline Pipeline

	mu      sync.Mutex
	waiting []*write
	busy    bool
}

type write struct {
	// op is nil for a write that only catches up.
	op func(*tx) error
	// needs may ask ahead for the rows that op will read.
	needs func(*tx)
	// then reads once the batch is done, while the feed still waits for it and other lobbies do not.
	then func(*tx)
	// own writes are the lobby's work, and no request. Urgent ones go ahead of those that wait.
	own, urgent bool
	// abandoned, if set, says whether the caller has hung up. They may have done something else since, through another lobby.
	abandoned func() error
	changes   Changes
	wrote     bool
	err       error
	// wake says true when it is this write's turn to commit, and false when it is done.
	wake chan bool
}

// write runs op in a transaction and returns once that is on disk. What op
// returns is a refusal, and does not undo what it wrote. It may run more than
// once, so it must set its results afresh each time.
func (s *Store) write(ctx context.Context, op func(*tx) error) error {
	return s.submit(ctx, &write{op: op})
}

// work is write for the lobby's own tasks, which check its leases themselves.
func (s *Store) work(ctx context.Context, op func(*tx) error) error {
	return s.submit(ctx, &write{own: true, op: op})
}

func (s *Store) submit(ctx context.Context, w *write) error {
	if err := ctx.Err(); err != nil {
		return unavailable(err)
	}
	w.wake = make(chan bool, 1)
	if s.writer.join(w) || <-w.wake {
		batch := s.writer.take()
		s.commit(batch)
		for _, next := range batch {
			if next.then != nil && next.err == nil {
				next.err = s.follow(next.then)
			}
		}
		s.writer.handOver()
		for _, done := range batch[1:] {
			done.wake <- false
		}
	}
	return w.err
}

// writeForPlayer is write for requests that anyone can make. It refuses them
// under overload, so that heartbeats and results still get through.
func (s *Store) writeForPlayer(ctx context.Context, op func(*tx) error) error {
	return s.submitForPlayer(ctx, &write{op: op})
}

func (s *Store) submitForPlayer(ctx context.Context, w *write) error {
	if s.Backlog() >= maxBacklog {
		return unavailable(fmt.Errorf("%d writes are waiting", maxBacklog))
	}
	w.abandoned = ctx.Err
	return s.submit(ctx, w)
}

func (w *writer) join(next *write) (first bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := len(w.waiting)
	if next.urgent {
		at = min(at, 1) // the first may have been handed the turn
	}
	w.waiting = slices.Insert(w.waiting, at, next)
	first, w.busy = !w.busy, true
	return first
}

func (w *writer) take() []*write {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := min(len(w.waiting), maxBatch)
	batch := slices.Clone(w.waiting[:n])
	w.waiting = slices.Delete(w.waiting, 0, n)
	return batch
}

func (w *writer) handOver() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busy = len(w.waiting) > 0; w.busy {
		w.waiting[0].wake <- true
	}
}

// Backlog is how many writes wait for a commit.
func (s *Store) Backlog() int {
	s.writer.mu.Lock()
	defer s.writer.mu.Unlock()
	return len(s.writer.waiting)
}

// commit settles every write of the batch. One that fails is left out and the
// others run again, so that one damaged row does not fail its neighbours.
func (s *Store) commit(batch []*write) {
	if !slices.ContainsFunc(batch, func(w *write) bool { return w.op != nil }) {
		err := s.follow(nil)
		for _, w := range batch {
			w.err = err
		}
		return
	}
	start := s.options.Now()
	for retries := 0; len(batch) > 0; {
		culprit, err := s.try(batch, start)
		switch {
		case err == nil:
			return
		case errors.Is(err, ErrRetry) && retries < maxRetries:
			retries++
			s.options.Retried()
		case culprit < 0:
			s.fail(batch, start, err)
			return
		default:
			s.fail(batch[culprit:culprit+1], start, err)
			batch = slices.Concat(batch[:culprit], batch[culprit+1:])
		}
	}
}

// try runs the batch as one transaction. A failure is one write's, or all of theirs if culprit is negative.
func (s *Store) try(batch []*write, start time.Time) (culprit int, err error) {
	conn := s.writer.conn
	defer func() {
		if err != nil {
			_ = conn.Rollback() // the database may have rolled back by itself
		}
	}()
	if err := conn.Begin(); err != nil {
		return -1, err
	}
	whole := tx{conn: conn, options: &s.options, recent: s.recent, written: newWritten(), ahead: newAhead(s.writer.pipeline)}
	for _, w := range batch {
		if w.needs != nil && whole.ahead != nil {
			w.needs(&whole)
		}
	}
	if whole.err != nil {
		return -1, whole.err
	}
	if err := s.catchUp(conn); err != nil {
		return -1, err
	}
	if s.peers != nil {
		whole.shared, whole.view = s.peers.Shared, new(s.peers.view)
	}
	if culprit, err = runAll(batch, whole); err != nil {
		return culprit, err
	}
	if s.peers != nil {
		if whole.appendToLog(entryOf(batch, whole.written)); whole.err != nil {
			return -1, whole.err
		}
	}
	if err := conn.Commit(); err != nil {
		if !errors.Is(err, ErrRetry) {
			s.recent.forget()
			s.peers.mayHaveCommitted(whole.view)
			s.options.Publish(Changes{Unknown: true})
		}
		return -1, err
	}
	s.finish(batch, &whole, start)
	return -1, nil
}

// runAll gives each write its own copy of the transaction.
func runAll(batch []*write, whole tx) (index int, err error) {
	defer func() {
		// Unwinding would take the writer's turn with it, and every later write would hang.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for index = range batch {
		w, t := batch[index], whole
		if w.op == nil {
			continue
		}
		t.now = time.UnixMicro(t.options.Now().UnixMicro()).UTC() // as it will be read back
		switch {
		case !w.own && t.view.lapsed():
			w.err = errLapsed
		case w.abandoned != nil && w.abandoned() != nil:
			w.err = unavailable(w.abandoned())
		default:
			w.err = w.op(&t)
		}
		if w.changes, w.wrote = t.changes, t.wrote; t.err != nil {
			return index, t.err
		}
	}
	return 0, nil
}

func (s *Store) finish(batch []*write, whole *tx, start time.Time) {
	s.recent.keep(whole.written)
	if s.peers != nil {
		s.peers.view = *whole.view
	}
	if slices.ContainsFunc(batch, func(w *write) bool { return w.wrote }) { // an empty commit works on a full disk too
		s.options.Committed(s.options.Now().Sub(start), nil)
	}
	for _, w := range batch {
		s.options.Publish(w.changes)
	}
}

func (s *Store) fail(batch []*write, start time.Time, err error) {
	s.options.Committed(s.options.Now().Sub(start), err)
	for _, w := range batch {
		w.err = unavailable(err)
	}
}
