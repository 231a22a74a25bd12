package badlink

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// maxDatagram is above an Ethernet frame. Longer datagrams are cut short as they arrive.
	maxDatagram = 2048
	// readRetry keeps a failing socket from spinning the reader.
	readRetry = 10 * time.Millisecond
)

// Conn is a net.PacketConn at the far end of a bad link: both what it writes and what it reads cross that link.
type Conn struct {
	mailbox
	outgoing mailbox
	start    time.Time

	mu       sync.Mutex
	inner    net.PacketConn
	up, down *Link
	traffic  Traffic
}

// Traffic counts what was offered to a link in both directions, before any loss.
type Traffic struct {
	Datagrams int
	Bytes     int // with Overhead
}

// Wrap puts inner behind a link, and owns it from now on. Wrap one end only, or both impairments apply.
func Wrap(inner net.PacketConn, profile Profile, seed uint64) *Conn {
	c := &Conn{start: time.Now(), inner: inner, up: NewLink(profile, seed), down: NewLink(profile, ^seed)}
	go c.receive(inner)
	go c.send()
	return c
}

// SetProfile changes the link. A Loss of 1 is an outage.
func (c *Conn) SetProfile(profile Profile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.up.Profile, c.down.Profile = profile, profile
}

// Rebind swaps the socket underneath and closes the old one. The user of c is
// not told that its address has changed, just as behind a NAT.
func (c *Conn) Rebind(inner net.PacketConn) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosed() {
		return errors.Join(net.ErrClosed, inner.Close())
	}
	old := c.inner
	c.inner = inner
	go c.receive(inner)
	return old.Close()
}

// Traffic returns the counts so far.
func (c *Conn) Traffic() Traffic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.traffic
}

// WriteTo offers a datagram to the link.
func (c *Conn) WriteTo(p []byte, addr net.Addr) (int, error) {
	if c.isClosed() {
		return 0, net.ErrClosed
	}
	c.cross(c.up, &c.outgoing, p, addr)
	return len(p), nil
}

// LocalAddr returns the address of the socket underneath.
func (c *Conn) LocalAddr() net.Addr { return c.socket().LocalAddr() }

// Close closes the socket underneath, once what was written has crossed the link.
// It does not wait for that, so a synctest bubble should sleep for the link's delay before it ends.
func (c *Conn) Close() error {
	if !c.close() {
		return net.ErrClosed
	}
	c.outgoing.seal()
	return nil
}

func (c *Conn) socket() net.PacketConn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.inner
}

func (c *Conn) cross(link *Link, to *mailbox, p []byte, addr net.Addr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.traffic.Datagrams++
	c.traffic.Bytes += len(p) + Overhead
	for _, at := range link.Send(time.Since(c.start), len(p)) {
		to.put(datagram{bytes.Clone(p), addr, c.start.Add(at)})
	}
}

func (c *Conn) send() {
	for {
		d, err := c.outgoing.take()
		if err != nil {
			_ = c.socket().Close()
			return
		}
		_, _ = c.socket().WriteTo(d.data, d.addr) // a failure is one more loss
	}
}

func (c *Conn) receive(inner net.PacketConn) {
	buf := make([]byte, maxDatagram)
	for !c.isClosed() {
		n, from, err := inner.ReadFrom(buf)
		switch {
		case err == nil:
			c.cross(c.down, &c.mailbox, buf[:n], from)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(readRetry)
		}
	}
}
