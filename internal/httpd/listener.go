package httpd

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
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
	// TLS, if it is set before Serve, is spoken on every connection.
	TLS *tls.Config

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
		var s stream = tcp
		if l.TLS != nil {
			s = tls.Server(tcp, l.TLS)
		}
		origin := l.limits.Proxies.origin(tcp.RemoteAddr().(*net.TCPAddr).AddrPort().Addr())
		if problem := l.admit(origin); problem != nil {
			l.turnAway(tcp, s, problem)
			continue
		}
		return &conn{stream: s, release: sync.OnceFunc(func() { l.release(origin) })}, nil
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

func (l *Listener) turnAway(tcp *net.TCPConn, s stream, problem *protocol.Problem) {
	select {
	case l.refusals <- struct{}{}:
		go func() {
			defer func() { <-l.refusals }()
			defer tcp.Close()
			answerRaw(s, problem)
			_ = tcp.SetReadDeadline(time.Now().Add(refusalLinger))
			_, _ = io.CopyN(io.Discard, tcp, maxHeaderBytes)
		}()
	default:
		_ = tcp.Close()
	}
}
