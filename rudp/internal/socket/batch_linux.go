package socket

import (
	"net"
	"sync"
	"syscall"

	"golang.org/x/net/ipv4"
)

// batched uses recvmmsg and sendmmsg. Package ipv4's calls serve IPv6 sockets as well.
type batched struct {
	conn     *ipv4.PacketConn
	messages []ipv4.Message
	read     []Datagram
}

func newBatched(conn net.PacketConn, batch int, server bool) Socket {
	udp, ok := conn.(*net.UDPConn)
	if !ok {
		return nil
	}
	s := &batched{conn: ipv4.NewPacketConn(udp), messages: make([]ipv4.Message, batch), read: make([]Datagram, batch)}
	wildcard := server && AddrPort(udp.LocalAddr()).Addr().IsUnspecified()
	if wildcard {
		askForLocal(udp)
	}
	for i := range s.messages {
		s.messages[i].Buffers = [][]byte{make([]byte, readSize)}
		if wildcard {
			s.messages[i].OOB = make([]byte, controlSize)
		}
	}
	return s
}

func (s *batched) Read() ([]Datagram, error) {
	n, err := s.conn.ReadBatch(s.messages, 0)
	if err != nil {
		return nil, err
	}
	for i, m := range s.messages[:n] {
		s.read[i] = Datagram{m.Buffers[0][:m.N], AddrPort(m.Addr), parseLocal(m.OOB[:m.NN])}
	}
	return s.read[:n], nil
}

// writeSpace is everything that a write would otherwise allocate.
type writeSpace struct {
	messages [BatchSize]ipv4.Message
	buffers  [BatchSize][1][]byte
	addrs    [BatchSize]net.UDPAddr
	ips      [BatchSize][net.IPv6len]byte
	sources  [BatchSize]source
}

var writeSpaces = sync.Pool{New: func() any { return new(writeSpace) }}

func (s *batched) Write(datagrams []Datagram) (failed int) {
	w := writeSpaces.Get().(*writeSpace)
	defer writeSpaces.Put(w)
	for i, d := range datagrams {
		w.buffers[i][0], w.ips[i] = d.Data, d.Addr.Addr().As16()
		w.addrs[i] = net.UDPAddr{IP: w.ips[i][:], Port: int(d.Addr.Port()), Zone: d.Addr.Addr().Zone()}
		w.messages[i] = ipv4.Message{Buffers: w.buffers[i][:], Addr: &w.addrs[i]}
		if d.Local.IsValid() {
			w.messages[i].OOB = w.sources[i].control(d.Local)
		}
	}
	for rest := w.messages[:len(datagrams)]; len(rest) > 0; {
		n, err := s.conn.WriteBatch(rest, syscall.MSG_DONTWAIT)
		if err != nil || n < 1 {
			n = 1 // one unreachable address must not cost the others their datagrams
			failed++
		}
		rest = rest[n:]
	}
	return failed
}
