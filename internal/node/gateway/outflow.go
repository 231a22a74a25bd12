package gateway

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// bufferSize holds a usual message from a player, or a control frame. Longer ones go around the buffers.
	bufferSize = 256
	// keptBytes is the most space that an outflow holds on to after a burst.
	keptBytes = 4 << 10
	// burstGap is how soon after the last a write counts as part of a burst.
	burstGap = time.Millisecond
	// lastWords is how long a closed socket gets to take what is left, such as a close frame.
	lastWords = time.Second
)

// outflow is a socket whose Write never waits, so a room can write to it without waking
// anyone. What the system does not take at once is left to a goroutine, and so is the rest of
// a burst, which then shares a system call. Its user bounds the backlog.
type outflow struct {
	net.Conn
	tryWrite func([]byte) (taken int)

	mu       sync.Mutex
	waiting  []byte
	writing  int // bytes that the goroutine has in hand
	draining bool
	corked   bool
	closed   bool
	wroteAt  time.Time
	drained  sync.Cond
}

// hijacker hands package websocket an outflow and small buffers, in place of the HTTP server's.
type hijacker struct {
	http.ResponseWriter
	out *outflow
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	socket, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.out.attach(socket)
	reader := buffers.Reader
	if reader.Buffered() == 0 { // unless the client did not wait for the answer
		reader = bufio.NewReaderSize(h.out, bufferSize)
	}
	return h.out, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.out, bufferSize)), nil
}

// mayPong keeps a client that pings and does not read from growing the backlog.
func (o *outflow) mayPong(context.Context, []byte) bool { return o.backlog() < maxBacklog }

func (o *outflow) attach(socket net.Conn) {
	o.Conn, o.tryWrite, o.drained.L = socket, newTryWrite(socket), &o.mu
}

func (o *outflow) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return 0, net.ErrClosed
	}
	o.waiting = append(o.waiting, p...)
	o.flush()
	return len(p), nil
}

// cork holds back the writes until it is called again with false, so that a message leaves in one piece.
func (o *outflow) cork(corked bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.corked = corked
	o.flush()
}

// backlog is the bytes that the system has yet to take.
func (o *outflow) backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.waiting) + o.writing
}

func (o *outflow) flush() {
	if o.corked || o.draining || len(o.waiting) == 0 {
		return
	}
	taken := 0
	if now := time.Now(); now.Sub(o.wroteAt) >= burstGap {
		o.wroteAt, taken = now, o.tryWrite(o.waiting)
	}
	if taken == len(o.waiting) {
		o.waiting = emptied(o.waiting)
		return
	}
	o.waiting, o.draining = o.waiting[taken:], true
	go o.drain()
}

func emptied(buffer []byte) []byte {
	if cap(buffer) > keptBytes {
		return nil
	}
	return buffer[:0]
}

// drain has no deadline: a write that is stuck keeps the next pong from coming.
func (o *outflow) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.waiting) > 0 {
		batch := o.waiting
		o.waiting, o.writing = nil, len(batch)
		o.mu.Unlock()
		_, err := o.Conn.Write(batch)
		o.mu.Lock()
		if err != nil {
			o.waiting, o.closed = nil, true
		}
	}
	if o.writing, o.draining = 0, false; o.closed {
		_ = o.Conn.Close()
	}
	o.drained.Broadcast()
}

// await returns once the system has taken all that was written, or the socket has failed.
func (o *outflow) await() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.draining {
		o.drained.Wait()
	}
}

// Close ends reading at once, and writing within lastWords.
func (o *outflow) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed = true; !o.draining {
		return o.Conn.Close()
	}
	_ = o.SetWriteDeadline(time.Now().Add(lastWords))
	return o.SetReadDeadline(time.Now())
}
