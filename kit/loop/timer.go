package loop

import (
	"container/heap"
	"fmt"
	"time"
)

// Timer is a call that a loop will make. Timers run in the order of their due
// times, then of their creation, and before a tick that is due at the same time.
type Timer struct {
	owner  *timers
	call   func()
	due    time.Time
	period time.Duration // zero for a one-shot
	number uint64
	index  int // in the heap, or -1
}

// After calls f once, on the loop, when d has passed.
func (l *Loop[T]) After(d time.Duration, f func()) *Timer {
	return l.timers.add(l.config.Clock.Now().Add(max(d, 0)), 0, f)
}

// Every calls f on the loop each time period passes. A timer that has missed
// several calls makes only one. It panics unless period is above zero.
func (l *Loop[T]) Every(period time.Duration, f func()) *Timer {
	if period <= 0 {
		panic(fmt.Sprintf("loop: the period of Every is %v; it must be above zero", period))
	}
	return l.timers.add(l.config.Clock.Now().Add(period), period, f)
}

// Stop cancels the timer and reports whether a call was still to come. Call it
// from the loop's callbacks only. On a nil timer it does nothing.
func (t *Timer) Stop() bool {
	if t == nil || t.owner == nil || t.index < 0 {
		return false
	}
	heap.Remove(&t.owner.heap, t.index)
	return true
}

// fireTimers runs the timers that are due by then. Those made meanwhile wait for
// the next round, so a timer that renews itself cannot hold up a tick that is due.
func (l *Loop[T]) fireTimers(by time.Time) {
	ts := &l.timers
	for newest := ts.made; len(ts.heap) > 0 && !l.stopped; {
		t := ts.heap[0]
		if t.due.After(by) || t.number > newest {
			return
		}
		if t.period == 0 {
			t.Stop()
		} else {
			late := l.config.Clock.Now().Sub(t.due)
			t.due = t.due.Add(late.Truncate(t.period) + t.period)
			heap.Fix(&ts.heap, 0)
		}
		t.call()
	}
}

type timers struct {
	heap timerHeap
	made uint64
}

func (ts *timers) add(due time.Time, period time.Duration, f func()) *Timer {
	ts.made++
	t := &Timer{owner: ts, call: f, due: due, period: period, number: ts.made}
	heap.Push(&ts.heap, t)
	return t
}

type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	if order := h[i].due.Compare(h[j].due); order != 0 {
		return order < 0
	}
	return h[i].number < h[j].number
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], t.index = nil, -1
	*h = (*h)[:last]
	return t
}
