package lobby

import (
	"context"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
)

// Task is a queue.Task or an alloc.Task.
type Task any

// Run carries out the lobby's tasks until ctx ends, then waits for those under
// way. The machines bound how many there are.
func (l *Lobby) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { l.sampleTrends(ctx) })
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		tasks, wait := l.Tasks()
		for _, task := range tasks {
			running.Go(func() {
				l.Perform(ctx, task)
				l.Done(task)
			})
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
	forRooms, roomsAgain := l.alloc.Tasks(now.Up)
	forQueues, queuesAgain := l.queues.Tasks(now, func() queue.Space { return l.alloc.Space(now.Up) })
	for _, task := range forRooms {
		tasks = append(tasks, task)
	}
	for _, task := range forQueues {
		tasks = append(tasks, task)
	}
	return tasks, min(roomsAgain, queuesAgain) - now.Up
}

// Perform makes the one call that a task stands for, and writes the answer into it.
func (l *Lobby) Perform(ctx context.Context, task Task) {
	// The queue's tasks drop their errors: the monitor hears of each from the
	// store, and the machine asks again for whatever is still needed.
	switch t := task.(type) {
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
	case queue.Task:
		l.queues.Done(t)
	case alloc.Task:
		l.alloc.Done(t, l.clock().Up)
	}
}
