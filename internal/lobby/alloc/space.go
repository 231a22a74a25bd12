package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// maxUnplaced bounds the rooms that wait for a concurrency slot. Beyond it,
// players stay queued, where they can still cancel.
const maxUnplaced = 1024

// Space is a copy of how many more rooms the nodes can take, for one matching pass to spend.
type Space struct {
	left      int
	nodes     []vacancy
	answering map[string]bool
}

type vacancy struct {
	node  protocol.Capacity
	rooms int
}

// Space returns what is free now, less what the rooms already reserved will take.
func (m *Machine) Space(now time.Duration) *Space {
	s := &Space{left: maxUnplaced, answering: make(map[string]bool, len(m.nodes))}
	for _, n := range m.nodes {
		s.answering[n.ID] = now < n.expires
		if free := n.free(now); free > 0 {
			s.nodes = append(s.nodes, vacancy{n.capacity, free})
		}
	}
	for _, j := range m.jobs {
		if j.unplaced() {
			s.Take(j.room.Need(), 1)
			if j.room.AwaitsReady() || j.room.Resuming() { // it keeps its place on a node, and may wait long for more than a slot
				s.left++
			}
		}
	}
	return s
}

// Free returns how many rooms with that need fit.
func (s *Space) Free(need store.Need) int {
	free := 0
	for i := range s.nodes {
		if v := &s.nodes[i]; need.MetBy(&v.node) {
			free = min(free+v.rooms, maxUnplaced)
		}
	}
	return max(min(free, s.left), 0)
}

// Take spends space on rooms with that need.
func (s *Space) Take(need store.Need, rooms int) {
	s.left -= rooms
	for i := 0; i < len(s.nodes) && rooms > 0; i++ {
		if v := &s.nodes[i]; need.MetBy(&v.node) {
			taken := min(v.rooms, rooms)
			v.rooms -= taken
			rooms -= taken
		}
	}
}
