package rudp

import (
	"sync"

	"github.com/skirmish/skirmish/rudp/internal/socket"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// Batch gathers the sends of one tick. A connection's messages share packets, and on Linux
// a listener's packets share system calls. The zero value is ready, and can be used again
// after Flush. It is not safe for concurrent use.
type Batch struct{ conns []*Conn }

// Send is [Conn.Send], but the message may wait for Flush.
func (b *Batch) Send(c *Conn, channel Channel, data []byte) error {
	b.add(c)
	return c.queue(channel, data)
}

// SendTracked is [Conn.SendTracked], but the message may wait for Flush.
func (b *Batch) SendTracked(c *Conn, channel Channel, data []byte, tag uint64) error {
	b.add(c)
	return c.queueTracked(channel, data, tag)
}

// add may list a connection twice: its second flush finds nothing to do.
func (b *Batch) add(c *Conn) {
	if n := len(b.conns); n == 0 || b.conns[n-1] != c {
		b.conns = append(b.conns, c)
	}
}

// Flush sends what was queued.
func (b *Batch) Flush() {
	var w writer
	for _, c := range b.conns {
		c.flush(&w)
	}
	w.flush()
	clear(b.conns)
	b.conns = b.conns[:0]
}

// writer collects datagrams for one system call. The zero value is ready.
type writer struct {
	end   *endpoint
	space *writerSpace
	n     int
}

type writerSpace struct {
	datagrams [socket.BatchSize]socket.Datagram
	buffers   [socket.BatchSize][wire.MaxDatagram]byte
}

var writerSpaces = sync.Pool{New: func() any { return new(writerSpace) }}

// next returns an empty buffer for a datagram that will leave through end.
func (w *writer) next(end *endpoint) []byte {
	if w.end != end || w.n == socket.BatchSize {
		w.flush()
	}
	if w.space == nil {
		w.end, w.space = end, writerSpaces.Get().(*writerSpace)
	}
	return w.space.buffers[w.n][:0]
}

// add takes the datagram that follows a call of next.
func (w *writer) add(d socket.Datagram) {
	w.space.datagrams[w.n] = d
	w.n++
}

func (w *writer) flush() {
	if w.n > 0 {
		w.end.write(w.space.datagrams[:w.n])
	}
	if w.space != nil {
		writerSpaces.Put(w.space)
	}
	*w = writer{}
}
