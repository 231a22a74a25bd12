package node

import "context"

// handOver gives the rooms that can resume to the lobby. None can yet.
func (n *Node) handOver(context.Context) {}
