package rudp

import (
	"container/heap"
	"sync"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/session"
)

// alarmGrain is the least time between two rings, so that a busy listener serves its alarms in batches.
const alarmGrain = time.Millisecond

// alarm is a connection's place among its endpoint's alarms, guarded by their lock.
type alarm struct {
	at    time.Duration
	index int // in the heap, plus one; zero if not set
}

// alarms keeps every connection's deadline behind one timer. Most deadlines
// are put off before they come, and that then costs the runtime nothing.
type alarms struct {
	now func() time.Duration

	mu             sync.Mutex
	heap           alarmHeap
	timer          *time.Timer
	ringAt, rangAt time.Duration
}

func (a *alarms) set(c *Conn, at time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c.alarm.at = at
	switch i := c.alarm.index - 1; {
	case i >= 0 && at == session.Never:
		heap.Remove(&a.heap, i)
	case i >= 0:
		heap.Fix(&a.heap, i)
	case at != session.Never:
		heap.Push(&a.heap, c)
	}
	a.arm()
}

func (a *alarms) arm() {
	if len(a.heap) == 0 {
		return
	}
	if at := max(a.heap[0].alarm.at, a.rangAt+alarmGrain); at < a.ringAt {
		a.ringAt = at
		a.timer.Reset(at - a.now())
	}
}

// takeDue unsets the alarms that have come, and appends their connections to due.
func (a *alarms) takeDue(due []*Conn) []*Conn {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rangAt, a.ringAt = a.now(), session.Never
	for len(a.heap) > 0 && a.heap[0].alarm.at <= a.rangAt {
		due = append(due, heap.Pop(&a.heap).(*Conn))
	}
	a.arm()
	return due
}

type alarmHeap []*Conn

func (h alarmHeap) Len() int           { return len(h) }
func (h alarmHeap) Less(i, j int) bool { return h[i].alarm.at < h[j].alarm.at }

func (h alarmHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].alarm.index, h[j].alarm.index = i+1, j+1
}

func (h *alarmHeap) Push(x any) {
	*h = append(*h, x.(*Conn))
	x.(*Conn).alarm.index = len(*h)
}

func (h *alarmHeap) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	c.alarm.index = 0
	return c
}
