package alloc

import (
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestADrainingNodeGetsNoRoomBeforeItHasHeard(t *testing.T) {
	r := newRig(map[string]protocol.Capacity{"a": holding(0, 10), "b": holding(7, 10)})
	r.Observe(store.Changes{Nodes: []store.Node{{ID: "a", URL: "a", Phase: protocol.Draining}}}, 0)
	r.reserve(1)
	health := r.Health(time.Time{})["a"]
	if got := r.placements(); !slices.Equal(got, []string{"b"}) || r.Stats().Free != 3 || !health.Draining || health.Capacity.MaxRooms != 10 {
		t.Errorf("placed on %v, with %+v and %+v", got, r.Stats(), health)
	}
}

func TestAnotherLobbysCreateIsUnconfirmedOnceItIsOverdue(t *testing.T) {
	r, sent := newRig(map[string]protocol.Capacity{"a": holding(0, 10)}), time.Unix(1e9, 0)
	r.Observe(store.Changes{Leases: &store.Leases{Self: 2, Lobbies: []store.LobbyID{1, 2}}}, 0)
	r.reserve(1, store.Attempt{ID: "x", Node: "a", At: sent})
	if early, late := r.Health(sent)["a"], r.Health(sent.Add(time.Millisecond))["a"]; early.Unconfirmed != 0 || late.Unconfirmed != 1 {
		t.Errorf("at first %+v, and then %+v", early, late)
	}
}
