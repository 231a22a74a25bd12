package room

import (
	"slices"
	"sync"
)

// maxMail is how many of a seat's steers wait for the tick: what it can save up at the highest rate.
// A lossless link does not repeat its inputs.
const maxMail = 32

// mail holds the messages that matter only at the next tick. They are most of what a room of
// state sync gets, and waking it for each would cost more than its game.
type mail struct {
	mu      sync.Mutex
	waiting []event
	counts  []int // by seat
	taken   []event
}

func (m *mail) put(e event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts[e.seat]++; m.counts[e.seat] > maxMail {
		oldest := slices.IndexFunc(m.waiting, func(other event) bool { return other.seat == e.seat })
		m.waiting = slices.Delete(m.waiting, oldest, oldest+1)
	}
	m.waiting = append(m.waiting, e)
}

// take returns what has come, which is valid until the next call.
func (m *mail) take() []event {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.taken)
	clear(m.counts)
	m.taken, m.waiting = m.waiting, m.taken[:0]
	return m.taken
}
