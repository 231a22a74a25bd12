package httpd

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// stream is a TCP connection, or TLS over one.
type stream interface {
	net.Conn
	CloseWrite() error
}

// conn answers where net/http would hang up without a word: when headers come too slowly, or without TLS.
type conn struct {
	stream
	release func()
	// begun is set once a request's first bytes are in, and handling once all of its headers are.
	begun, handling atomic.Bool
}

func (c *conn) enter(state http.ConnState) {
	c.handling.Store(state != http.StateNew && state != http.StateIdle)
	c.begun.Store(false)
}

// Read also makes the TLS handshake, which so has the deadline of the first headers.
func (c *conn) Read(p []byte) (int, error) {
	n, err := c.stream.Read(p)
	switch {
	case c.handling.Load():
	case n > 0:
		c.begun.Store(true)
	case errors.Is(err, os.ErrDeadlineExceeded) && c.begun.Swap(false):
		answerRaw(c.stream, Problemf(http.StatusRequestTimeout, protocol.CodeTimeout, "the request's headers took over %s", ReadTimeout))
	default:
		if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
			answerRaw(plain.Conn.(stream), Problemf(http.StatusBadRequest, protocol.CodeTLSRequired, "this listener speaks TLS: use https:// or wss://"))
		}
	}
	return n, err
}

// SyscallConn lets a room write without waiting. That would go around TLS, so it fails there.
func (c *conn) SyscallConn() (syscall.RawConn, error) {
	if tcp, ok := c.stream.(*net.TCPConn); ok {
		return tcp.SyscallConn()
	}
	return nil, errors.ErrUnsupported
}

// Close never waits, since rooms call it. The last word of TLS can, for 5 s.
func (c *conn) Close() error {
	if _, secure := c.stream.(*tls.Conn); secure {
		go func() {
			defer c.release()
			_ = c.stream.Close()
		}()
		return nil
	}
	c.release()
	return c.stream.Close()
}

// answerRaw is the last word on a connection that has no request to answer. The peer may be gone, so errors mean nothing.
func answerRaw(s stream, problem *protocol.Problem) {
	body, _ := json.Marshal(problem)
	_ = s.SetDeadline(time.Now().Add(refusalLinger))
	_, _ = fmt.Fprintf(s, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %d\r\nRetry-After: 1\r\nConnection: close\r\n\r\n%s",
		problem.Status, problem.Title, ProblemType, len(body), body)
	_ = s.CloseWrite()
}
