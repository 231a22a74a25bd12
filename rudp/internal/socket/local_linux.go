package socket

import (
	"net"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// controlSize holds the control messages of both families, which an IPv4 datagram brings to a dual-stack socket.
const controlSize = 128

// askForLocal has the system say where each datagram came to. It fails for a family that the socket lacks.
func askForLocal(udp *net.UDPConn) {
	if raw, err := udp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
		})
	}
}

// parseLocal returns the address to answer a datagram from, if its control messages name one.
func parseLocal(control []byte) netip.Addr {
	for len(control) >= unix.SizeofCmsghdr {
		h, data, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil:
			return netip.Addr{}
		case h.Level == unix.IPPROTO_IP && h.Type == unix.IP_PKTINFO && len(data) >= unix.SizeofInet4Pktinfo:
			return netip.AddrFrom4([4]byte(data[unsafe.Offsetof(unix.Inet4Pktinfo{}.Spec_dst):]))
		case h.Level == unix.IPPROTO_IPV6 && h.Type == unix.IPV6_PKTINFO && len(data) >= unix.SizeofInet6Pktinfo:
			if local := netip.AddrFrom16([16]byte(data)); !local.Is4In6() && !local.IsMulticast() {
				return local
			}
		}
		control = rest
	}
	return netip.Addr{}
}

// source is the control message that sets a datagram's source address, in memory that can be used again.
type source struct {
	header unix.Cmsghdr
	info   [unix.SizeofInet6Pktinfo]byte
}

func (s *source) control(local netip.Addr) []byte {
	*s = source{header: unix.Cmsghdr{Level: unix.IPPROTO_IPV6, Type: unix.IPV6_PKTINFO}}
	size := unix.CmsgLen(unix.SizeofInet6Pktinfo)
	if local.Is4() {
		s.header, size = unix.Cmsghdr{Level: unix.IPPROTO_IP, Type: unix.IP_PKTINFO}, unix.CmsgLen(unix.SizeofInet4Pktinfo)
		*(*[4]byte)(s.info[unsafe.Offsetof(unix.Inet4Pktinfo{}.Spec_dst):]) = local.As4()
	} else {
		*(*[16]byte)(s.info[:]) = local.As16()
	}
	s.header.SetLen(size)
	return unsafe.Slice((*byte)(unsafe.Pointer(s)), size) //nolint:gosec // the system's own layout
}
