//go:build !unix

package gateway

import "net"

// newTryWrite takes nothing, since a write here may wait.
func newTryWrite(net.Conn) func([]byte) (taken int) { return func([]byte) int { return 0 } }
