package alloc

import (
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Outdated reports whether the nodes that take rooms have the game, and only at later logic versions.
// One that has yet to say what it hosts may have any.
func (m *Machine) Outdated(game string, logicVersion int) (outdated bool) {
	for _, n := range m.nodes {
		if n.Phase != protocol.Serving {
			continue
		}
		if n.capacity.Games == nil && !n.unreachable {
			return false
		}
		for _, g := range n.capacity.Games {
			if g.Name != game {
				continue
			}
			if len(g.LogicVersions) == 0 || slices.Min(g.LogicVersions) <= logicVersion {
				return false
			}
			outdated = true
		}
	}
	return outdated
}
