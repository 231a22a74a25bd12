package alloc

import (
	"slices"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestADrainingNodeGetsNoRoomBeforeItHasHeard(t *testing.T) {
	r := newRig(map[string]protocol.Capacity{"a": holding(0, 10), "b": holding(7, 10)})
	r.Observe(store.Changes{Nodes: []store.Node{{ID: "a", URL: "a", Phase: protocol.Draining}}}, 0)
	r.reserve(1)
	health := r.Health()["a"]
	if got := r.placements(); !slices.Equal(got, []string{"b"}) || r.Stats().Free != 3 || !health.Draining || health.Capacity.MaxRooms != 10 {
		t.Errorf("placed on %v, with %+v and %+v", got, r.Stats(), health)
	}
}
