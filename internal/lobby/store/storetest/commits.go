package storetest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var errInjected = errors.New("injected")

// faultyConn is the real writer, with a way in for faults.
type faultyConn struct {
	store.Conn
	onExec   func(args []any) error
	onCommit func(commit func() error) error
}

func (c *faultyConn) Exec(query string, args ...any) error {
	if c.onExec != nil {
		if err := c.onExec(args); err != nil {
			return err
		}
	}
	return c.Conn.Exec(query, args...)
}

func (c *faultyConn) Commit() error {
	if c.onCommit != nil {
		return c.onCommit(c.Conn.Commit)
	}
	return c.Conn.Commit()
}

// together makes the writes wait behind one commit, in order, and returns their errors.
// It cannot use synctest: after a slow write, pgx wakes its caller from outside the bubble.
func (f *fixture) together(writes ...func() error) []error {
	var running sync.WaitGroup
	start := func(write func(), waits func() bool) {
		var returned atomic.Bool
		running.Go(func() {
			defer returned.Store(true)
			write()
		})
		for !waits() && !returned.Load() {
			runtime.Gosched()
		}
	}
	var committing atomic.Bool
	held := make(chan struct{})
	f.writer.onCommit = func(commit func() error) error {
		committing.Store(true)
		<-held
		return commit()
	}
	start(func() { _ = f.Sweep(f.Context(), 0, lease) }, committing.Load)
	errs := make([]error, len(writes))
	for i, write := range writes {
		before := f.Backlog()
		start(func() { errs[i] = write() }, func() bool { return f.Backlog() > before })
	}
	close(held)
	running.Wait()
	f.writer.onCommit = nil
	return errs
}

func (f *fixture) enqueueing(id store.PlayerID) func() error {
	return func() error {
		_, err := f.Enqueue(f.Context(), id, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1})
		return err
	}
}

var commitTests = map[string]func(*fixture){
	"a request that waits for the writer is dropped once its player has hung up": func(f *fixture) {
		id := f.login()
		ctx, hangUp := context.WithCancel(f.Context())
		defer hangUp()
		f.writer.onCommit = func(func() error) error { // as when the database ends a paused lobby's transaction
			hangUp()
			f.writer.onCommit = nil
			return store.ErrRetry
		}
		_, err := f.Enqueue(ctx, id, &f.queue, protocol.Ticket{HeroID: 1, LogicVersion: 1})
		f.refused(err, store.ErrUnavailable)
		f.equal(f.player(id).State, protocol.Idle)
	},
	"a crowd in one instant shares a commit and fills the queue exactly": func(f *fixture) {
		f.queue.Capacity = 30
		var writes []func() error
		for range 40 {
			writes = append(writes, f.enqueueing(f.login()))
		}
		before := f.commits
		for i, err := range f.together(writes...) {
			if i < f.queue.Capacity {
				f.check(err)
			} else {
				f.refused(err, store.ErrQueueFull)
			}
		}
		f.equal(f.commits-before, 2)
	},

	"a write sees what its neighbours wrote, whatever it read ahead": func(f *fixture) {
		r, g, id := f.active(), f.group(), f.login()
		rate := func(id store.PlayerID, rating float64) func() error {
			return func() error {
				_, err := f.SetRating(f.Context(), id, f.queue.Name, rating, "")
				return err
			}
		}
		f.check(errors.Join(f.together(
			rate(id, 1700), f.enqueueing(id),
			func() error { return f.SetName(f.Context(), g.Picks[0].Player, "Ada") },
			func() error { return f.Reserve(f.Context(), []store.Group{g}) },
			rate(r.Seats[0].Player, 2000), func() error { return f.report(r, finished(1, 2)) },
		)...))
		reserved := f.room(f.player(g.Picks[0].Player).RoomID)
		f.equal([]any{f.player(id).Ticket.Rating, reserved.Seats[0].Name, f.ratingsOf(r)}, []any{1700.0, "Ada", []float64{2016, 1484}})
	},

	"one device logging in twice at once is one player": func(f *fixture) {
		var ids [2]store.PlayerID
		login := func(i int) func() error {
			return func() (err error) {
				ids[i], err = f.Login(f.Context(), []byte("twin"))
				return err
			}
		}
		f.check(errors.Join(f.together(login(0), login(1))...))
		f.equal(ids[0], ids[1])
	},

	"a write that fails or panics takes no neighbour with it": func(f *fixture) {
		ids := []store.PlayerID{f.login(), f.login(), f.login(), f.login()}
		f.writer.onExec = func(args []any) error {
			switch {
			case len(args) < 10: // the history is written first, and must be undone
			case args[0] == int64(ids[1]):
				return errInjected
			case args[0] == int64(ids[2]):
				panic("a bug")
			}
			return nil
		}
		errs := f.together(f.enqueueing(ids[0]), f.enqueueing(ids[1]), f.enqueueing(ids[2]), f.enqueueing(ids[3]))
		for i, want := range []struct {
			err         error
			transitions int
		}{{nil, 2}, {store.ErrUnavailable, 1}, {store.ErrUnavailable, 1}, {nil, 2}} {
			f.refused(errs[i], want.err)
			events, err := f.History(f.Context(), ids[i])
			f.check(err)
			f.equal([]int{len(events), int(f.player(ids[i]).Revision)}, []int{want.transitions, want.transitions})
		}
	},

	"a commit that failed but took effect is read back": func(f *fixture) {
		r := f.active()
		f.writer.onCommit = func(commit func() error) error { return errors.Join(commit(), errInjected) }
		f.refused(f.report(r, finished(1, 2)), store.ErrUnavailable)
		f.writer.onCommit = nil
		f.check(f.report(r, finished(1, 2)))
		f.equal([]any{f.room(r.ID).State, f.statesOf(r)[0], f.ratingsOf(r)}, []any{store.Finished, protocol.Idle, []float64{1516, 1484}})
	},

	"a failed commit acknowledges nothing and warns the caches": func(f *fixture) {
		r := f.active()
		f.writer.onCommit = func(func() error) error { return errInjected }
		f.refused(f.report(r, finished(1, 2)), store.ErrUnavailable)
		f.equal([]any{f.published(), f.room(r.ID), f.ratingsOf(r)}, []any{store.Changes{Unknown: true}, r, []float64{0, 0}})
		lease, err := f.beat("a", "one", 1, "stray")
		f.refused(err, store.ErrUnavailable)
		f.equal(lease, protocol.Lease{})

		f.writer.onCommit = nil
		f.check(f.report(r, finished(1, 2)))
		f.equal(slices.Max(f.ratingsOf(r)), 1516.0)
	},
}
