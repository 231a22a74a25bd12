package store

import (
	"context"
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
)

// writer is group commit without a goroutine of its own. Whoever finds it idle
// commits all that is waiting, then hands the turn to the next in line.
type writer struct {
	conn Conn

	mu      sync.Mutex
	waiting []*write
	busy    bool
}

type write struct {
	op      func(*tx) error
	changes Changes
	wrote   bool
	err     error
	// wake says true when it is this write's turn to commit, and false when it is done.
	wake chan bool
}

// write runs op in a transaction and returns once that is on disk. What op
// returns is a refusal, and does not undo what it wrote. It may run more than
// once, so it must set its results afresh each time.
func (s *Store) write(ctx context.Context, op func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return unavailable(err)
	}
	w := &write{op: op, wake: make(chan bool, 1)}
	if s.writer.join(w) || <-w.wake {
		batch := s.writer.take()
		s.commit(batch)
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
	if s.writer.backlog() >= maxBacklog {
		return unavailable(fmt.Errorf("%d writes are waiting", maxBacklog))
	}
	return s.write(ctx, op)
}

func (w *writer) join(next *write) (first bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, next)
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

func (w *writer) backlog() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.waiting)
}

// commit settles every write of the batch. One that fails is left out and the
// others run again, so that one damaged row does not fail its neighbours.
func (s *Store) commit(batch []*write) {
	conn, start := s.writer.conn, s.options.Now()
	for len(batch) > 0 {
		if err := conn.Begin(); err != nil {
			_ = conn.Rollback() // in case an earlier rollback failed and left a transaction open
			s.fail(batch, start, err)
			return
		}
		rows := newWritten()
		failed, err := s.runAll(batch, rows)
		if err == nil {
			s.finish(batch, rows, start)
			return
		}
		_ = conn.Rollback() // the database may have rolled back by itself
		s.fail(batch[failed:failed+1], start, err)
		batch = slices.Concat(batch[:failed], batch[failed+1:])
	}
}

func (s *Store) runAll(batch []*write, rows written) (index int, err error) {
	defer func() {
		// Unwinding would take the writer's turn with it, and every later write would hang.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for index = range batch {
		w := batch[index]
		now := time.UnixMicro(s.options.Now().UnixMicro()).UTC() // as it will be read back
		t := &tx{conn: s.writer.conn, options: &s.options, recent: s.recent, written: rows, now: now}
		w.err = w.op(t)
		if w.changes, w.wrote = t.changes, t.wrote; t.err != nil {
			return index, t.err
		}
	}
	return 0, nil
}

func (s *Store) finish(batch []*write, rows written, start time.Time) {
	if err := s.writer.conn.Commit(); err != nil {
		_ = s.writer.conn.Rollback() // the database may have rolled back by itself
		s.recent.forget()
		s.options.Publish(Changes{Unknown: true})
		s.fail(batch, start, err)
		return
	}
	s.recent.keep(rows)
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
