package rudp

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/handshake"
	"github.com/skirmish/skirmish/rudp/internal/session"
	"github.com/skirmish/skirmish/rudp/internal/socket"
)

const (
	// readRetry keeps a socket that fails, as one may while a network is down, from spinning the reader.
	readRetry = 10 * time.Millisecond
	// readBurst is how many reads in a row fail before that pause, since a socket may report each ICMP error as one.
	readBurst = 32
)

// endpoint drives the sessions of one socket: a listener's many, or a client's one.
// One goroutine reads the socket and another waits for alarms.
//
// Locks are taken in this order: serving, Conn.mu, alarms.mu.
type endpoint struct {
	config *session.Config
	start  time.Time
	port   atomic.Pointer[port]
	alarms alarms
	quit   chan struct{}
	// route takes a datagram, and forget a connection that has ended. Both run under serving.
	route  func(w *writer, d socket.Datagram)
	forget func(*Conn)

	serving sync.Mutex // held around every call of a handler
	conns   map[uint32]*Conn
	touched []*Conn
	writer  writer

	packetsSent, bytesSent, writeErrors atomic.Uint64
}

// port is the socket in use, which a client can replace.
type port struct {
	socket.Socket
	conn net.PacketConn
}

func newEndpoint(config *session.Config) *endpoint {
	e := &endpoint{config: config, start: time.Now(), quit: make(chan struct{}), conns: map[uint32]*Conn{}}
	e.alarms.now, e.alarms.ringAt, e.alarms.timer = e.now, session.Never, time.NewTimer(maxWait)
	return e
}

func (e *endpoint) now() time.Duration { return time.Since(e.start) }

// use starts reading conn, and closes the socket that it replaces.
func (e *endpoint) use(conn net.PacketConn, batch int) {
	_ = conn.SetDeadline(time.Time{})
	p := &port{socket.New(conn, batch, e.config.Server), conn}
	if old := e.port.Swap(p); old != nil {
		_ = old.conn.Close()
	}
	go e.read(p)
}

// stop ends both goroutines. It is called once.
func (e *endpoint) stop() error {
	close(e.quit)
	return e.port.Load().conn.Close()
}

func (e *endpoint) read(p *port) {
	for failures := 0; ; {
		datagrams, err := p.Read()
		switch {
		case err == nil:
			failures = 0
			e.serve(func(w *writer) {
				for _, d := range datagrams {
					e.route(w, d)
				}
			})
		case e.port.Load() != p:
			return
		case errors.Is(err, net.ErrClosed):
			e.serve(func(*writer) { e.abortAll(fmt.Errorf("rudp: %w", err)) })
			return
		case failures < readBurst:
			failures++
		default:
			failures = 0
			select {
			case <-e.quit:
				return
			case <-time.After(readRetry):
			}
		}
	}
}

func (e *endpoint) watchAlarms() {
	defer e.alarms.timer.Stop()
	var due []*Conn
	for {
		select {
		case <-e.quit:
			return
		case <-e.alarms.timer.C:
		}
		due = e.alarms.takeDue(due[:0])
		e.serve(func(*writer) {
			for _, c := range due {
				e.touch(c, func(*session.Session) {})
			}
		})
		clear(due)
	}
}

// serve runs work, and then serves the connections that it touched, with their packets in one batch.
func (e *endpoint) serve(work func(*writer)) {
	e.serving.Lock()
	defer e.serving.Unlock()
	w := &e.writer
	work(w)
	for _, c := range e.touched {
		if c.serve(w) {
			w.flush() // its last packet must leave before anyone closes the socket
			c.finish()
		}
	}
	w.flush()
	clear(e.touched)
	e.touched = e.touched[:0]
}

// touch changes a connection's session, and has it served afterwards. The caller holds serving.
func (e *endpoint) touch(c *Conn, change func(*session.Session)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(c.session)
	if !c.touched {
		c.touched = true
		e.touched = append(e.touched, c)
	}
}

func (e *endpoint) receive(c *Conn, d socket.Datagram) (verdict session.Verdict) {
	e.touch(c, func(s *session.Session) {
		peer := s.Peer()
		if verdict = s.Receive(e.now(), d.Addr, d.Data); verdict != session.Authentic || d.Addr == peer {
			return
		}
		if c.newLocal = d.Local; d.Addr == s.Peer() {
			c.local = d.Local
		}
	})
	return verdict
}

// open adds the connection that a handshake has agreed. The caller holds serving.
func (e *endpoint) open(agreed *handshake.Result, peer netip.AddrPort, local netip.Addr) *Conn {
	c := &Conn{
		end: e, id: agreed.ID, identity: agreed.Identity, done: make(chan struct{}),
		session: session.New(e.now(), e.config, agreed, peer), local: local,
	}
	e.conns[c.id] = c
	e.touch(c, func(*session.Session) {})
	return c
}

func (e *endpoint) abortAll(err error) {
	for _, c := range e.conns {
		e.touch(c, func(s *session.Session) { s.Abort(err) })
	}
}

// reply sends p back the way that a datagram came.
func (e *endpoint) reply(w *writer, p []byte, to socket.Datagram) {
	to.Data = append(w.next(e), p...)
	w.add(to)
}

func (e *endpoint) write(datagrams []socket.Datagram) {
	size := 0
	for _, d := range datagrams {
		size += len(d.Data)
	}
	e.packetsSent.Add(uint64(len(datagrams)))
	e.bytesSent.Add(uint64(size))
	if failed := e.port.Load().Write(datagrams); failed > 0 {
		e.writeErrors.Add(uint64(failed))
	}
}
