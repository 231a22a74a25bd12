package alloc

import (
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// maxUnplaced bounds the rooms that wait for a concurrency slot. Beyond it,
// players stay queued, where they can still cancel.
const maxUnplaced = 1024

// Space is a copy of how many more rooms the nodes can take, for one matching pass to spend.
type Space struct {
	left  int
	nodes []vacancy
}

type vacancy struct {
	games protocol.Games
	rooms int
}

// Space returns what is free now, less what the rooms already reserved will take.
func (m *Machine) Space(now time.Duration) *Space {
	s := &Space{left: maxUnplaced}
	for _, n := range m.nodes {
		if free := n.free(now); free > 0 {
			s.nodes = append(s.nodes, vacancy{n.capacity.Games, free})
		}
	}
	for _, j := range m.jobs {
		if j.unplaced() {
			s.Take(j.room.Setup.Game, j.room.Setup.LogicVersion, 1)
		}
	}
	return s
}

// Free returns how many rooms of a game fit.
func (s *Space) Free(game string, logicVersion int) int {
	free := 0
	for _, v := range s.nodes {
		if v.games.Hosts(game, logicVersion) {
			free = min(free+v.rooms, maxUnplaced)
		}
	}
	return max(min(free, s.left), 0)
}

// Take spends space on rooms of a game.
func (s *Space) Take(game string, logicVersion, rooms int) {
	s.left -= rooms
	for i := 0; i < len(s.nodes) && rooms > 0; i++ {
		if v := &s.nodes[i]; v.games.Hosts(game, logicVersion) {
			taken := min(v.rooms, rooms)
			v.rooms -= taken
			rooms -= taken
		}
	}
}
