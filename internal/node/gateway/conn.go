package gateway

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

// maxQueued is how many messages may wait for one socket. They are shared with
// the room's log, not copied, and a room refills the queue each tick, so this
// sets how fast a returning player catches up: 17 minutes of play in a second.
const maxQueued = 1024

// chatQueued is kept beyond that, so that a player who is catching up still gets chat.
const chatQueued = 256

// conn is a room.Conn over a WebSocket. Its own goroutine does the writing, so
// a slow reader holds up nobody else.
type conn struct {
	socket *websocket.Conn
	limits Limits
	buffer []byte // for reading
	wake   chan struct{}
	done   chan struct{}

	mu     sync.Mutex
	queue  [][]byte
	closed bool
	pinger *time.Timer
}

func newConn(socket *websocket.Conn, limits Limits) *conn {
	c := &conn{
		socket: socket,
		limits: limits,
		buffer: make([]byte, wire.MaxPlayerMessage+1),
		wake:   make(chan struct{}, 1),
		done:   make(chan struct{}),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinger = time.AfterFunc(limits.Ping, c.ping)
	go c.write()
	return c
}

func (c *conn) Send(_ *rudp.Batch, message []byte) bool {
	limit := maxQueued
	if wire.IsChat(message) {
		limit += chatQueued
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || len(c.queue) >= limit {
		return false
	}
	c.queue = append(c.queue, message)
	c.signal()
	return true
}

func (c *conn) Close(last []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	if len(last) > 0 {
		c.queue = append(c.queue, last)
	}
	c.closed = true
	c.pinger.Reset(c.limits.Pong) // the time allowed for what is queued
	c.signal()
}

func (c *conn) signal() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// wait returns once the socket is closed.
func (c *conn) wait() { <-c.done }

func (c *conn) read(ctx context.Context) (wire.Message, error) {
	kind, reader, err := c.socket.Reader(ctx)
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, wire.Refusef(wire.Malformed, "room messages are binary, not text")
	}
	// Not io.ReadFull, whose error for a short message is that of a cut one too.
	for size := 0; size < len(c.buffer); {
		n, err := reader.Read(c.buffer[size:])
		size += n
		if err == io.EOF { // a wrapped EOF is the socket's end, not the message's
			return wire.Decode(append([]byte(nil), c.buffer[:size]...))
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errTooLarge
}

func (c *conn) write() {
	defer close(c.done)
	defer c.pinger.Stop()
	defer c.socket.CloseNow() //nolint:errcheck // there is nobody left to tell
	var batch [][]byte
	for closed := false; !closed; {
		<-c.wake
		c.mu.Lock()
		batch, c.queue, closed = c.queue, batch[:0], c.closed
		c.mu.Unlock()
		for _, message := range batch {
			// No deadline: a write that is stuck keeps the next pong from coming.
			if c.socket.Write(context.Background(), websocket.MessageBinary, message) != nil {
				c.Close(nil)
				return
			}
		}
	}
	// The closing handshake keeps a reset from overtaking the last message.
	_ = c.socket.Close(websocket.StatusNormalClosure, "")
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
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.pinger.Reset(c.limits.Ping)
	}
}
