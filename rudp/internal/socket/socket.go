// Package socket owns the system calls: it moves datagrams through a net.PacketConn,
// many at a time where the system can.
package socket

import (
	"net"
	"net/netip"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// BatchSize is how many datagrams share a system call; more gain little.
	BatchSize = 32
	// readSize is one byte more than is legal, so that a longer datagram is seen to be too long.
	readSize = wire.MaxDatagram + 1
)

// Datagram is a payload and the address of the other end.
type Datagram struct {
	Data []byte
	Addr netip.AddrPort
	// Local is the address of this end. It is zero where the system is left to choose it.
	Local netip.Addr
}

// Socket is a net.PacketConn that takes datagrams in batches.
type Socket interface {
	// Read waits for datagrams, which are valid until the next Read. One goroutine calls it.
	Read() ([]Datagram, error)
	// Write sends at most BatchSize datagrams and returns how many failed, which to a
	// protocol that resends is just loss. Any goroutine may call it.
	Write([]Datagram) (failed int)
}

// New returns a socket that reads up to batch datagrams at a time. A server's socket on a
// wildcard address also reports, where the system can, the address that each one came to.
func New(conn net.PacketConn, batch int, server bool) Socket {
	if s := newBatched(conn, batch, server); s != nil {
		return s
	}
	return &portable{conn: conn, buf: make([]byte, readSize)}
}

// AddrPort converts an address, and gives an IPv4 address one form only.
// The result is invalid if addr is not an IP address with a port.
func AddrPort(addr net.Addr) netip.AddrPort {
	var a netip.AddrPort
	if udp, ok := addr.(*net.UDPAddr); ok {
		a = udp.AddrPort()
	} else if addr != nil {
		a, _ = netip.ParseAddrPort(addr.String())
	}
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}

type portable struct {
	conn net.PacketConn
	buf  []byte
	read [1]Datagram
}

func (s *portable) Read() ([]Datagram, error) {
	n, from, err := s.conn.ReadFrom(s.buf)
	if err != nil && n < readSize { // Windows reports a datagram that is too long as an error
		return nil, err
	}
	s.read[0] = Datagram{Data: s.buf[:n], Addr: AddrPort(from)}
	return s.read[:], nil
}

func (s *portable) Write(datagrams []Datagram) (failed int) {
	for _, d := range datagrams {
		if _, err := s.conn.WriteTo(d.Data, net.UDPAddrFromAddrPort(d.Addr)); err != nil {
			failed++
		}
	}
	return failed
}
