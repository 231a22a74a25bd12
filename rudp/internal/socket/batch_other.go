//go:build !linux

package socket

import "net"

func newBatched(net.PacketConn, int, bool) Socket { return nil }
