package badlink

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"sync"
)

// Network is a perfect network in memory, to [Wrap] sockets of. Nothing on it
// reaches the system, whatever its address. The zero value is ready.
type Network struct {
	sockets sync.Map // of netip.AddrPort to *memorySocket
}

// Listen returns a socket at an address such as "192.0.2.1:7400", which must be free.
func (n *Network) Listen(address string) (net.PacketConn, error) {
	addr, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, fmt.Errorf("badlink: address %q: %w", address, err)
	}
	s := &memorySocket{network: n, addr: net.UDPAddrFromAddrPort(addr)}
	if _, taken := n.sockets.LoadOrStore(key(s.addr), s); taken {
		return nil, fmt.Errorf("badlink: address %s is in use", address)
	}
	return s, nil
}

func key(addr *net.UDPAddr) netip.AddrPort {
	a := addr.AddrPort()
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}

type memorySocket struct {
	mailbox
	network *Network
	addr    *net.UDPAddr
}

func (s *memorySocket) LocalAddr() net.Addr { return s.addr }

func (s *memorySocket) WriteTo(p []byte, addr net.Addr) (int, error) {
	udp, ok := addr.(*net.UDPAddr)
	if !ok {
		return 0, fmt.Errorf("badlink: address %v is not a *net.UDPAddr", addr)
	}
	if s.isClosed() {
		return 0, net.ErrClosed
	}
	if to, ok := s.network.sockets.Load(key(udp)); ok {
		to.(*memorySocket).put(datagram{data: bytes.Clone(p), addr: s.addr})
	}
	return len(p), nil
}

func (s *memorySocket) Close() error {
	if !s.close() {
		return net.ErrClosed
	}
	s.network.sockets.Delete(key(s.addr))
	return nil
}
