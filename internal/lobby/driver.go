package lobby

import (
	"context"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
)

// Task is a queue.Task, an alloc.Task or a Follow.
type Task any

// Run carries out the lobby's tasks until ctx ends, then waits for those under
// way, and leaves its work to the other lobbies. The machines bound how many tasks there are.
func (l *Lobby) Run(ctx context.Context) {
	lasting := context.WithoutCancel(ctx)
	work, abandon := context.WithCancel(lasting)
	var running sync.WaitGroup
	defer func() {
		abandon()
		running.Wait()
		l.leave(lasting)
	}()
	running.Go(func() { l.sampleTrends(work) })
	if l.shared != nil {
		running.Go(func() { l.shared.Listen(work, l.Notified) })
	}
	start := func(task Task) {
		running.Go(func() {
			l.Perform(work, task)
			l.Done(task)
		})
	}
	l.drive(ctx, start, func() bool { return false })
	if l.shared != nil {
		grace, cancel := context.WithTimeout(lasting, leaveWithin)
		defer cancel()
		l.drive(grace, start, l.placed)
	}
}

func (l *Lobby) drive(ctx context.Context, start func(Task), done func() bool) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil && !done() {
		tasks, wait := l.Tasks()
		for _, task := range tasks {
			start(task)
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-l.wake:
		case <-ctx.Done():
		}
	}
}

// Tasks returns the work that should start now, and how long to wait before
// asking again if nothing else happens.
func (l *Lobby) Tasks() (tasks []Task, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock()
	forRooms, again := l.alloc.Tasks(now.Up)
	for _, task := range forRooms {
		tasks = append(tasks, task)
	}
	if !l.stopping {
		forQueues, queuesAgain := l.queues.Tasks(now, func() queue.Space { return l.alloc.Space(now.Up) })
		for _, task := range forQueues {
			tasks = append(tasks, task)
		}
		again = min(again, queuesAgain)
	}
	if l.following.ready(now.Up, &again) {
		tasks = append(tasks, &Follow{})
	}
	return tasks, again - now.Up
}

// Perform makes the one call that a task stands for, and writes the answer into it.
func (l *Lobby) Perform(ctx context.Context, task Task) {
	// The queue's tasks drop their errors: the monitor hears of each from the
	// store, and the machine asks again for whatever is still needed.
	switch t := task.(type) {
	case *Follow:
		_ = l.store.Follow(ctx)
	case *queue.Load:
		_ = l.store.PublishTickets(ctx)
	case *queue.Evict:
		_ = l.store.Evict(ctx, t.Evictions)
	case *queue.Pass:
		start := l.clock().Up
		groups := t.Groups()
		l.monitor.passed(l.clock().Up - start)
		if len(groups) > 0 {
			_ = l.store.Reserve(ctx, groups)
		}
	case *alloc.Sweep:
		t.Err = l.store.Sweep(ctx, t.Elapsed, t.Lease)
	case *alloc.Advance:
		t.Swapped, t.Err = l.store.Advance(ctx, t.Transition)
	case *alloc.Capacity:
		t.Answer, t.Err = l.nodes.Capacity(ctx, t.URL)
	case *alloc.Create:
		if t.Backfill != nil {
			t.Entry, t.Refusal, t.Err = l.nodes.Backfill(ctx, t.URL, t.Allocation, *t.Backfill)
		} else {
			t.Entry, t.Refusal, t.Err = l.nodes.Create(ctx, t.URL, t.Allocation, t.Request)
		}
	case *alloc.Confirm:
		t.Answer, t.Err = l.nodes.Confirm(ctx, t.URL, t.Allocation)
	case *alloc.Cancel:
		t.Err = l.nodes.Cancel(ctx, t.URL, t.Allocation)
	}
	if ctx.Err() == nil {
		l.monitor.performed(task)
	}
}

// Done hands a performed task back to the machine that asked for it.
func (l *Lobby) Done(task Task) {
	defer l.poke()
	l.mu.Lock()
	defer l.mu.Unlock()
	if sweep, ok := task.(*alloc.Sweep); ok {
		l.swept = sweep.Err == nil
	}
	switch t := task.(type) {
	case *Follow:
		l.following.running = false
	case queue.Task:
		l.queues.Done(t)
	case alloc.Task:
		l.alloc.Done(t, l.clock().Up)
	}
}
