package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/skirmish/skirmish/internal/protocol"
)

// ErrUnknownNode refuses a node that has never been heard, or is forgotten.
var ErrUnknownNode = errors.New("no such node")

// Drain gives a node no new rooms, and has its next lease tell it to drain. That
// holds until the node starts again. A repeat changes nothing.
func (s *Store) Drain(ctx context.Context, id, reason string) error {
	return s.write(ctx, func(t *tx) error {
		n, found := one(t, scanNode, selectNodes+`WHERE id = $1`, id)
		switch {
		case !found:
			return fmt.Errorf("%w: %.128q", ErrUnknownNode, id)
		case n.Phase != protocol.Serving:
			return nil
		}
		n.Phase = protocol.Draining
		t.exec(`UPDATE nodes SET phase = $2 WHERE id = $1`, id, string(n.Phase))
		t.changes.Nodes, t.changes.nodesMoved = append(t.changes.Nodes, n), true
		t.logAction(Action{Kind: DrainNode, Reason: reason, NodeID: id})
		return nil
	})
}

// follow carries over what is known of the same start. Its phase only moves on, so a
// delayed heartbeat cannot undo a drain or revive a node that has stopped.
func (n *Node) follow(known Node) {
	if known.Instance == n.Instance && known.Starts == n.Starts && (n.Phase == protocol.Serving || known.Phase == protocol.Stopped) {
		n.Phase = known.Phase
	}
	n.Lost = n.Phase == protocol.Stopped
}
