package rudp

import (
	"container/heap"
	"sync"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/session"
)

// alarmGrain is the least time between two rings, so that a busy listener serves its alarms in batches.
const alarmGrain = time.Millisecond

// alarm holds its time itself, so that ordering the heap touches no connection's memory.
type alarm struct {
	at   time.Duration
	conn *Conn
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
	switch i := c.alarmPlace - 1; {
	case i >= 0 && at == session.Never:
		heap.Remove(&a.heap, i)
	case i >= 0:
		a.heap[i].at = at
		heap.Fix(&a.heap, i)
	case at != session.Never:
		heap.Push(&a.heap, alarm{at, c})
	}
	a.arm()
}

func (a *alarms) arm() {
	if len(a.heap) == 0 {
		return
	}
	if at := max(a.heap[0].at, a.rangAt+alarmGrain); at < a.ringAt {
		a.ringAt = at
		a.timer.Reset(at - a.now())
	}
}

// takeDue unsets the alarms that have come, and appends their connections to due.
func (a *alarms) takeDue(due []*Conn) []*Conn {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rangAt, a.ringAt = a.now(), session.Never
	for len(a.heap) > 0 && a.heap[0].at <= a.rangAt {
		due = append(due, heap.Pop(&a.heap).(*Conn))
	}
	a.arm()
	return due
}

type alarmHeap []alarm

func (h alarmHeap) Len() int           { return len(h) }
func (h alarmHeap) Less(i, j int) bool { return h[i].at < h[j].at }

func (h alarmHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].conn.alarmPlace, h[j].conn.alarmPlace = i+1, j+1
}

func (h *alarmHeap) Push(x any) {
	*h = append(*h, x.(alarm))
	x.(alarm).conn.alarmPlace = len(*h)
}

func (h *alarmHeap) Pop() any {
	last := len(*h) - 1
	c := (*h)[last].conn
	(*h)[last], *h = alarm{}, (*h)[:last]
	c.alarmPlace = 0
	return c
}
