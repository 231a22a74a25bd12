package socket

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// sockaddr is the system's sockaddr_in or sockaddr_in6. A dual-stack socket takes either.
type sockaddr [unix.SizeofSockaddrInet6]byte

// Where their fields are. The family comes first.
const portAt, ip4At, ip6At, scopeAt = 2, 4, 8, 24

func (s *sockaddr) set(a netip.AddrPort) {
	*s = sockaddr{}
	binary.BigEndian.PutUint16(s[portAt:], a.Port())
	if ip := a.Addr(); ip.Is4() {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET)
		*(*[4]byte)(s[ip4At:]) = ip.As4()
	} else {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET6)
		*(*[16]byte)(s[ip6At:]) = ip.As16()
		binary.NativeEndian.PutUint32(s[scopeAt:], scopeOf(ip.Zone()))
	}
}

func (s *sockaddr) get() netip.AddrPort {
	ip := netip.AddrFrom4([4]byte(s[ip4At:]))
	if binary.NativeEndian.Uint16(s[:]) == unix.AF_INET6 {
		ip = netip.AddrFrom16([16]byte(s[ip6At:])).Unmap().WithZone(zoneOf(binary.NativeEndian.Uint32(s[scopeAt:])))
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(s[portAt:]))
}

// zones and scopes remember the machine's interfaces, for link-local addresses, since asking is slow.
var zones, scopes sync.Map

func zoneOf(scope uint32) string {
	if scope == 0 {
		return ""
	}
	if zone, known := zones.Load(scope); known {
		return zone.(string)
	}
	zone := strconv.Itoa(int(scope))
	if link, err := net.InterfaceByIndex(int(scope)); err == nil {
		zone = link.Name
	}
	zones.Store(scope, zone)
	scopes.Store(zone, scope)
	return zone
}

func scopeOf(zone string) uint32 {
	if zone == "" {
		return 0
	}
	if scope, known := scopes.Load(zone); known {
		return scope.(uint32)
	}
	scope, _ := strconv.ParseUint(zone, 10, 32) // with no scope, the send fails
	if link, err := net.InterfaceByName(zone); err == nil {
		scope = uint64(link.Index)
	}
	if scope != 0 {
		scopes.Store(zone, uint32(scope))
	}
	return uint32(scope)
}
