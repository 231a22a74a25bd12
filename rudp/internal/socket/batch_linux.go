package socket

import (
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// batched uses recvmmsg and sendmmsg, and allocates nothing.
type batched struct {
	raw      syscall.RawConn
	wildcard bool

	slots   []readSlot
	read    []Datagram
	receive call
	try     func(fd uintptr) (done bool)
}

type readSlot struct {
	envelope
	data    [readSize]byte
	control [controlSize]byte
}

// envelope is what a message points to.
type envelope struct {
	address sockaddr
	vector  unix.Iovec
}

// message is the system's mmsghdr.
type message struct {
	unix.Msghdr
	size uint32
}

func (e *envelope) message(data, control []byte) message {
	m := message{Msghdr: unix.Msghdr{Name: &e.address[0], Namelen: uint32(len(e.address)), Iov: &e.vector, Control: unsafe.SliceData(control)}}
	e.vector.Base = unsafe.SliceData(data)
	e.vector.SetLen(len(data))
	m.SetIovlen(1)
	m.SetControllen(len(control))
	return m
}

// call is one system call and its outcome.
type call struct {
	number   uintptr
	messages []message
	moved    int
	errno    syscall.Errno
}

// make never blocks, so it need not tell the scheduler. Doing so would wake the runtime's
// monitor thread after each pause in the traffic, at more cost than the datagrams'.
func (c *call) make(fd uintptr) {
	moved, _, errno := unix.RawSyscall6(c.number, fd, uintptr(unsafe.Pointer(&c.messages[0])), uintptr(len(c.messages)), unix.MSG_DONTWAIT, 0, 0) //nolint:gosec // the system's own layout
	c.moved, c.errno = int(moved), errno
}

func newBatched(conn net.PacketConn, batch int, server bool) Socket {
	udp, ok := conn.(*net.UDPConn)
	if !ok {
		return nil
	}
	raw, err := udp.SyscallConn()
	if err != nil {
		return nil
	}
	s := &batched{raw: raw, slots: make([]readSlot, batch), read: make([]Datagram, batch)}
	if s.wildcard = server && AddrPort(udp.LocalAddr()).Addr().IsUnspecified(); s.wildcard {
		askForLocal(udp)
	}
	s.receive = call{number: unix.SYS_RECVMMSG, messages: make([]message, batch)}
	for i := range batch {
		s.ready(i)
	}
	s.try = func(fd uintptr) bool {
		s.receive.make(fd)
		return s.receive.errno != unix.EAGAIN
	}
	return s
}

// ready undoes what a read changed in a message.
func (s *batched) ready(i int) {
	slot, control := &s.slots[i], []byte(nil)
	if s.wildcard {
		control = slot.control[:]
	}
	s.receive.messages[i] = slot.message(slot.data[:], control)
}

func (s *batched) Read() ([]Datagram, error) {
	if err := s.raw.Read(s.try); err != nil {
		return nil, err
	}
	if s.receive.errno != 0 {
		return nil, os.NewSyscallError("recvmmsg", s.receive.errno)
	}
	for i, m := range s.receive.messages[:s.receive.moved] {
		slot := &s.slots[i]
		s.read[i] = Datagram{slot.data[:m.size], slot.address.get(), parseLocal(slot.control[:m.Controllen])}
		s.ready(i)
	}
	return s.read[:s.receive.moved], nil
}

// writeSpace is everything that a write would otherwise allocate.
type writeSpace struct {
	messages  [BatchSize]message
	envelopes [BatchSize]envelope
	sources   [BatchSize]source
	send      call
	make      func(fd uintptr)
}

var writeSpaces = sync.Pool{New: func() any {
	w := &writeSpace{send: call{number: unix.SYS_SENDMMSG}}
	w.make = w.send.make
	return w
}}

func (s *batched) Write(datagrams []Datagram) (failed int) {
	w := writeSpaces.Get().(*writeSpace)
	defer writeSpaces.Put(w)
	for i, d := range datagrams {
		var control []byte
		if d.Local.IsValid() {
			control = w.sources[i].control(d.Local)
		}
		w.envelopes[i].address.set(d.Addr)
		w.messages[i] = w.envelopes[i].message(d.Data, control)
	}
	send := &w.send
	for send.messages = w.messages[:len(datagrams)]; len(send.messages) > 0; send.messages = send.messages[send.moved:] {
		if s.raw.Control(w.make) != nil || send.errno != 0 || send.moved < 1 {
			send.moved = 1 // one unreachable address must not cost the others their datagrams
			failed++
		}
	}
	return failed
}
