package httpd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// maxRefusals bounds the connections being told that there is no room. Any more are just closed.
	maxRefusals = 256
	// refusalLinger is how long a refused peer gets to read why. Closing on an
	// unread request would reset the connection and lose the answer.
	refusalLinger = time.Second
)

// Limits bound a listener's open connections.
type Limits struct {
	Connections int
	// PerAddress spares loopback and trusted proxies. Zero is no limit.
	PerAddress int
	Proxies    Proxies
}

// Listener is a TCP listener that says why when it turns a connection away.
type Listener struct {
	*net.TCPListener
	limits      Limits
	readTimeout time.Duration
	refusals    chan struct{}

	mu        sync.Mutex
	open      int
	byAddress map[netip.Addr]int
}

// Listen binds a TCP address.
func Listen(address string, limits Limits) (*Listener, error) {
	inner, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	return &Listener{
		TCPListener: inner.(*net.TCPListener),
		limits:      limits,
		readTimeout: ReadTimeout,
		refusals:    make(chan struct{}, maxRefusals),
		byAddress:   map[netip.Addr]int{},
	}, nil
}

// Accept returns the next connection that is within the limits.
func (l *Listener) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		origin := l.limits.Proxies.origin(tcp.RemoteAddr().(*net.TCPAddr).AddrPort().Addr())
		if problem := l.admit(origin); problem != nil {
			l.turnAway(tcp, problem)
			continue
		}
		return &conn{TCPConn: tcp, release: sync.OnceFunc(func() { l.release(origin) })}, nil
	}
}

func (l *Listener) admit(origin netip.Addr) *protocol.Problem {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open >= l.limits.Connections {
		return Problemf(http.StatusServiceUnavailable, protocol.CodeUnavailable, "this listener has its limit of %d connections", l.limits.Connections)
	}
	if origin.IsValid() && l.limits.PerAddress > 0 && l.byAddress[origin] >= l.limits.PerAddress {
		return Problemf(http.StatusTooManyRequests, protocol.CodeRateLimited, "this address has its limit of %d connections", l.limits.PerAddress)
	}
	l.open++
	l.byAddress[origin]++
	return nil
}

func (l *Listener) release(origin netip.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open--
	if l.byAddress[origin]--; l.byAddress[origin] == 0 {
		delete(l.byAddress, origin)
	}
}

func (l *Listener) turnAway(tcp *net.TCPConn, problem *protocol.Problem) {
	select {
	case l.refusals <- struct{}{}:
		go func() {
			defer func() { <-l.refusals }()
			defer tcp.Close()
			answerRaw(tcp, problem)
			_ = tcp.SetReadDeadline(time.Now().Add(refusalLinger))
			_, _ = io.CopyN(io.Discard, tcp, maxHeaderBytes)
		}()
	default:
		_ = tcp.Close()
	}
}

// answerRaw is the last word on a connection that has no request to answer. The peer may be gone, so errors mean nothing.
func answerRaw(tcp *net.TCPConn, problem *protocol.Problem) {
	body, _ := json.Marshal(problem)
	_ = tcp.SetWriteDeadline(time.Now().Add(refusalLinger))
	_, _ = fmt.Fprintf(tcp, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %d\r\nRetry-After: 1\r\nConnection: close\r\n\r\n%s",
		problem.Status, problem.Title, ProblemType, len(body), body)
	_ = tcp.CloseWrite()
}

// conn answers 408 when headers come too slowly, where net/http would hang up without a word.
type conn struct {
	*net.TCPConn
	release func()
	// begun is set once a request's first bytes are in, and handling once all of its headers are.
	begun, handling atomic.Bool
}

func (c *conn) enter(state http.ConnState) {
	c.handling.Store(state != http.StateNew && state != http.StateIdle)
	c.begun.Store(false)
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	switch {
	case c.handling.Load():
	case n > 0:
		c.begun.Store(true)
	case errors.Is(err, os.ErrDeadlineExceeded) && c.begun.Swap(false):
		answerRaw(c.TCPConn, Problemf(http.StatusRequestTimeout, protocol.CodeTimeout, "the request's headers took over %s", ReadTimeout))
	}
	return n, err
}

func (c *conn) Close() error {
	c.release()
	return c.TCPConn.Close()
}
