package alloc

import (
	"time"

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

// Health describes each node that has a lease and an address, by id. Only another lobby
// knows how its create went, so that counts as unconfirmed if it was stored before overdue.
func (m *Machine) Health(overdue time.Time) map[string]Health {
	health := make(map[string]Health, len(m.nodes))
	for _, n := range m.nodes {
		health[n.ID] = Health{Capacity: n.capacity, Unreachable: n.unreachable, Draining: n.Phase == protocol.Draining}
	}
	for _, j := range m.jobs {
		node := j.room.Attempt().Node
		if h, live := health[node]; live && !j.over && j.unconfirmed() && (m.drives(j) || j.room.Attempt().At.Before(overdue)) {
			h.Unconfirmed++
			health[node] = h
		}
	}
	return health
}
