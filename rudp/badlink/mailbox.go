package badlink

import (
	"net"
	"os"
	"sync"
	"time"
)

// maxHeld bounds the bytes that wait in one place, like a socket's buffer. More are dropped.
const maxHeld = 4 << 20

type datagram struct {
	data []byte
	addr net.Addr
	at   time.Time // when it may be taken
}

func (d datagram) size() int { return len(d.data) + Overhead }

// mailbox holds datagrams until their time, and is the reading half of a net.PacketConn.
type mailbox struct {
	mu       sync.Mutex
	waiting  []datagram // by time
	held     int
	deadline time.Time
	closed   bool
	sealed   bool          // it closes once it is empty
	changed  chan struct{} // closed to wake the readers; nil if none waits
}

func (m *mailbox) wake() {
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

func (m *mailbox) put(d datagram) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed || m.held+d.size() > maxHeld {
		return
	}
	m.held += d.size()
	m.waiting = append(m.waiting, d)
	i := len(m.waiting) - 1
	for ; i > 0 && m.waiting[i-1].at.After(d.at); i-- {
		m.waiting[i] = m.waiting[i-1]
	}
	m.waiting[i] = d
	if i == 0 {
		m.wake()
	}
}

// take waits for the next datagram's time.
func (m *mailbox) take() (datagram, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for !m.closed && (!m.sealed || len(m.waiting) > 0) {
		now, until := time.Now(), m.deadline
		if !until.IsZero() && !now.Before(until) {
			return datagram{}, os.ErrDeadlineExceeded
		}
		if len(m.waiting) > 0 {
			d := m.waiting[0]
			if !now.Before(d.at) {
				m.waiting[0], m.waiting, m.held = datagram{}, m.waiting[1:], m.held-d.size()
				return d, nil
			}
			if until.IsZero() || d.at.Before(until) {
				until = d.at
			}
		}
		m.wait(until)
	}
	return datagram{}, net.ErrClosed
}

// wait unlocks the mailbox until it changes or, unless that is zero, until a time.
func (m *mailbox) wait(until time.Time) {
	if m.changed == nil {
		m.changed = make(chan struct{})
	}
	changed := m.changed
	m.mu.Unlock()
	defer m.mu.Lock()
	var timeout <-chan time.Time
	if !until.IsZero() {
		timer := time.NewTimer(time.Until(until))
		defer timer.Stop()
		timeout = timer.C
	}
	select {
	case <-changed:
	case <-timeout:
	}
}

// close reports whether the mailbox was open.
func (m *mailbox) close() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	open := !m.closed
	m.closed, m.waiting = true, nil
	m.wake()
	return open
}

func (m *mailbox) seal() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sealed = true
	m.wake()
}

func (m *mailbox) isClosed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.closed
}

// ReadFrom waits for a datagram.
func (m *mailbox) ReadFrom(p []byte) (int, net.Addr, error) {
	d, err := m.take()
	return copy(p, d.data), d.addr, err
}

// SetReadDeadline sets when ReadFrom gives up.
func (m *mailbox) SetReadDeadline(t time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.deadline = t
	m.wake()
	return nil
}

// SetDeadline is SetReadDeadline, since writes never wait.
func (m *mailbox) SetDeadline(t time.Time) error { return m.SetReadDeadline(t) }

// SetWriteDeadline does nothing, since writes never wait.
func (m *mailbox) SetWriteDeadline(time.Time) error { return nil }
