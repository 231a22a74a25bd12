package rudp

import (
	"net/netip"
	"sync"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/session"
	"github.com/skirmish/skirmish/rudp/internal/socket"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// offerAgain is how soon a message that the handler declined is offered again.
const offerAgain = 5 * time.Millisecond

// Conn is one end of a connection. Its methods are safe for concurrent use, and none waits.
type Conn struct {
	end      *endpoint
	id       uint32
	identity string
	done     chan struct{}

	alarmPlace int // in the heap of end.alarms, plus one, and guarded by its lock

	// Guarded by end.serving.
	handler  Handler
	accepted bool
	surplus  bool // admitted to a full listener, so another of its identity must go
	replaced bool
	giveUpAt time.Duration // on the messages that an ended connection still holds

	mu      sync.Mutex
	session *session.Session
	touched bool          // the endpoint is about to flush it
	offerAt time.Duration // of the next message
	err     error         // set once Closed is to be called
	// On a wildcard socket: the address that the client sends to, and that its unvalidated address does.
	local, newLocal netip.Addr
}

// Send queues a copy of data and sends what it can at once. Messages sent during the connection's
// own Handler call leave together when it returns; elsewhere a [Batch] does the same.
// It fails with ErrBackPressure, ErrTooLarge or ErrClosed, and then nothing was queued.
func (c *Conn) Send(channel Channel, data []byte) error {
	defer c.flushNow()
	return c.queue(channel, data)
}

// SendTracked is Send for a Latest or Unreliable channel, and later calls Handler.Receipt with tag.
func (c *Conn) SendTracked(channel Channel, data []byte, tag uint64) error {
	defer c.flushNow()
	return c.queueTracked(channel, data, tag)
}

func (c *Conn) queue(channel Channel, data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.Send(c.end.now(), wire.Channel(channel), data)
}

func (c *Conn) queueTracked(channel Channel, data []byte, tag uint64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.SendTracked(c.end.now(), wire.Channel(channel), data, tag)
}

// Close delivers what is queued, for at most Config.CloseTimeout, and then gives the peer
// the first 255 bytes of reason. It returns at once; wait on Done before the process exits.
// Messages that arrive meanwhile are discarded. Only the first call counts.
func (c *Conn) Close(reason string) {
	c.mu.Lock()
	c.session.Close(c.end.now(), reason)
	c.mu.Unlock()
	c.flushNow()
}

// Done is closed when the connection has ended and Handler.Closed has returned.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Err returns what Handler.Closed is given, or nil before that.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Identity returns the identity that the client dialled with.
func (c *Conn) Identity() string { return c.identity }

// RemoteAddr returns where packets go. On a server it follows the client.
func (c *Conn) RemoteAddr() netip.AddrPort {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.Peer()
}

// MaxMessage returns the largest message that can be sent on a channel.
func (c *Conn) MaxMessage(channel Channel) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.MaxMessage(wire.Channel(channel))
}

// Stats returns the connection's current figures.
func (c *Conn) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Stats(c.session.Stats())
}

func (c *Conn) flushNow() {
	var w writer
	c.flush(&w)
	w.flush()
}

// flush hands the session's datagrams to w, unless the endpoint is about to.
func (c *Conn) flush(w *writer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.touched {
		c.transmit(w)
	}
}

// transmit empties the session into w and sets the alarm. The caller holds mu.
func (c *Conn) transmit(w *writer) {
	if c.err != nil {
		return
	}
	now := c.end.now()
	for {
		p, to := c.session.Poll(now, w.next(c.end))
		if p == nil {
			break
		}
		from := c.local
		if to != c.session.Peer() {
			from = c.newLocal
		}
		w.add(socket.Datagram{Data: p, Addr: to, Local: from})
	}
	at := c.session.Deadline()
	if _, waiting := c.session.Peek(); waiting {
		at = min(at, c.offerAt)
	} else if c.session.Err() != nil {
		at = now
	}
	if c.session.Receipts() > 0 {
		at = now
	}
	c.end.alarms.set(c, at)
}

// serve calls the handler with all that is ready, and then sends what is due.
// It reports whether the connection has ended. The caller holds end.serving.
func (c *Conn) serve(w *writer) (ended bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return false // Closed was the last call
	}
	now := c.end.now()
	failed := c.session.Err() != nil
	// Only those there are now: a handler that resends on a Latest channel makes more.
	for range c.session.Receipts() {
		if r := c.session.NextReceipt(); c.handler.Receipt != nil {
			c.unlocked(func() { c.handler.Receipt(c, r.Tag, r.Acked) })
		}
	}
	m, waiting := c.session.Peek()
	for ; waiting; m, waiting = c.session.Peek() {
		taken := true
		if c.handler.Message != nil {
			c.unlocked(func() { taken = c.handler.Message(c, Channel(m.Channel), m.Data) })
		}
		if !taken {
			c.offerAt = now + offerAgain
			break
		}
		c.session.Pop()
	}
	c.touched = false
	c.transmit(w)
	if !failed {
		return false
	}
	if c.giveUpAt == 0 {
		c.giveUpAt = now + c.end.config.Timeout
	}
	return !waiting || now >= c.giveUpAt
}

func (c *Conn) unlocked(call func()) {
	c.mu.Unlock()
	defer c.mu.Lock()
	call()
}

// finish makes the handler's last call. The caller holds end.serving.
func (c *Conn) finish() {
	c.mu.Lock()
	c.err = publicError(c.session.Err())
	c.end.alarms.set(c, session.Never)
	c.mu.Unlock()
	c.end.forget(c)
	if c.handler.Closed != nil {
		c.handler.Closed(c, c.err)
	}
	close(c.done)
}
