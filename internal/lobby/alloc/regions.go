package alloc

import (
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Beacon returns where players measure their ping to a region: at its best node that hosts the game, if it has one.
func (m *Machine) Beacon(region, game string) string {
	var best *node
	for _, n := range m.nodes {
		c := &n.capacity
		if !n.unreachable && c.Region == region && c.Ping != "" && slices.ContainsFunc(c.Games, func(g protocol.Game) bool { return g.Name == game }) &&
			(best == nil || c.Accepting && !best.capacity.Accepting || c.Accepting == best.capacity.Accepting && n.before(best)) {
			best = n
		}
	}
	if best == nil {
		return ""
	}
	return best.capacity.Ping
}
