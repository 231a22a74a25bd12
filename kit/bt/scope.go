package bt

import (
	"strings"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// scope is the blackboard of the main tree, or of one use of a subtree, while it is
// compiled. It gives each key a slot, so that a tick looks nothing up by name.
type scope struct {
	plan      *plan
	parent    *scope
	slots     map[string]int
	autoremap bool
}

func (s *scope) slot(key string) int {
	if slot, ok := s.slots[key]; ok {
		return slot
	}
	switch isGlobal := strings.HasPrefix(key, "@"); {
	case isGlobal && s.parent == nil:
		return s.slot(strings.TrimLeft(key, "@"))
	case isGlobal, s.autoremap && !strings.HasPrefix(key, "_"):
		return s.parent.slot(key)
	}
	return s.create(key, script.Value{})
}

func (s *scope) create(key string, initial script.Value) int {
	s.slots[key] = len(s.plan.board)
	s.plan.board = append(s.plan.board, initial)
	return s.slots[key]
}
