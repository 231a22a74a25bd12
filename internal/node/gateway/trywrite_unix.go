//go:build unix

package gateway

import (
	"net"
	"syscall"
)

// newTryWrite returns what gives a socket as much as it takes without waiting. It is not safe
// for concurrent use, and leaves errors for an ordinary write to find.
func newTryWrite(socket net.Conn) func([]byte) (taken int) {
	var raw syscall.RawConn
	if s, ok := socket.(syscall.Conn); ok {
		raw, _ = s.SyscallConn()
	}
	if raw == nil {
		return func([]byte) int { return 0 }
	}
	var data []byte
	var taken int
	write := func(fd uintptr) { taken, _ = syscall.Write(int(fd), data) } // made once, since it is allocated
	return func(p []byte) int {
		data, taken = p, 0
		_ = raw.Control(write)
		data = nil
		return max(taken, 0)
	}
}
