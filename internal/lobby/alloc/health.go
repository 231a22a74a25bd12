package alloc

import (
	"github.com/skirmish/skirmish/internal/protocol"
)

// Health is what the lobby knows of a node beyond what is stored.
type Health struct {
	// Capacity is the node's last answer, and zero before its first.
	Capacity    protocol.Capacity
	Unreachable bool
	Draining    bool
	Unconfirmed int
}

// Health describes each node that has a lease and an address, by id.
func (m *Machine) Health() map[string]Health {
	health := make(map[string]Health, len(m.nodes))
	for _, n := range m.nodes {
		health[n.ID] = Health{Capacity: n.capacity, Unreachable: n.unreachable, Draining: n.Phase == protocol.Draining}
	}
	for _, j := range m.jobs {
		node := j.room.Attempt().Node
		if h, live := health[node]; live && !j.over && m.unanswered(j) {
			h.Unconfirmed++
			health[node] = h
		}
	}
	return health
}
