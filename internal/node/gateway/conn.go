package gateway

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

// conn is a room.Conn over a WebSocket. It writes to an outflow, so a slow reader holds up nobody.
type conn struct {
	socket *websocket.Conn
	out    *outflow
	limits Limits
	done   chan struct{}
	heard  atomic.Uint64 // messages and pongs

	mu     sync.Mutex
	closed bool
	pinger *time.Timer
}

// readBuffers are held only once a message has begun to arrive.
var readBuffers = sync.Pool{New: func() any { return new([wire.MaxPlayerMessage + 1]byte) }}

// accept takes the socket over, which also clears the HTTP server's deadlines.
// The listener has checked the origin, for this route as for the others.
func accept(w http.ResponseWriter, r *http.Request) (*websocket.Conn, *outflow, error) {
	out := &outflow{}
	socket, err := websocket.Accept(hijacker{w, out}, r, &websocket.AcceptOptions{InsecureSkipVerify: true, OnPingReceived: out.mayPong})
	return socket, out, err
}

func newConn(socket *websocket.Conn, out *outflow, limits Limits) *conn {
	c := &conn{socket: socket, out: out, limits: limits, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinger = time.AfterFunc(limits.Ping, c.ping)
	return c
}

func (c *conn) Send(_ *rudp.Batch, message []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed && c.out.backlog() < backlogFor(message) && c.write(message)
}

// write is called with mu held.
func (c *conn) write(message []byte) (ok bool) {
	c.out.cork(true)
	defer c.out.cork(false)
	return c.socket.Write(context.Background(), websocket.MessageBinary, message) == nil
}

func (c *conn) Close(last []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	if len(last) > 0 {
		c.write(last)
	}
	c.closed = true
	c.pinger.Reset(c.limits.Pong) // the time allowed for the backlog
	go func() {
		defer close(c.done)
		defer c.pinger.Stop()
		c.out.await()
		// The closing handshake keeps a reset from overtaking the last message.
		_ = c.socket.Close(websocket.StatusNormalClosure, "")
	}()
}

func (c *conn) Heard() uint64 { return c.heard.Load() }

// wait returns once the socket is closed.
func (c *conn) wait() { <-c.done }

func (c *conn) read(ctx context.Context) (wire.Message, error) {
	kind, reader, err := c.socket.Reader(ctx)
	if err != nil {
		return nil, err
	}
	if c.heard.Add(1); kind != websocket.MessageBinary {
		return nil, wire.Refusef(wire.Malformed, "room messages are binary, not text")
	}
	buffer := readBuffers.Get().(*[wire.MaxPlayerMessage + 1]byte)
	defer readBuffers.Put(buffer)
	// Not io.ReadFull, whose error for a short message is that of a cut one too.
	for size := 0; size < len(buffer); {
		n, err := reader.Read(buffer[size:])
		size += n
		if err == io.EOF { // a wrapped EOF is the socket's end, not the message's
			return wire.Decode(append([]byte(nil), buffer[:size]...))
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errTooLarge
}

// ping cuts a connection that does not answer, or that is closed and still here.
func (c *conn) ping() {
	c.mu.Lock()
	closed := c.closed
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), c.limits.Pong)
	defer cancel()
	if closed || c.socket.Ping(ctx) != nil {
		_ = c.socket.CloseNow()
		return
	}
	c.heard.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.pinger.Reset(c.limits.Ping)
	}
}
