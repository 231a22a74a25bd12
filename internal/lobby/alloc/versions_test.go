package alloc

import (
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestAVersionIsOutdatedOnceOnlyLaterOnesTakeRooms(t *testing.T) {
	hosting := func(game string, versions ...int) protocol.Capacity {
		return protocol.Capacity{Games: protocol.Games{{Name: game, LogicVersions: versions}}}
	}
	r := newRig(map[string]protocol.Capacity{"old": hosting("g", 1), "new": hosting("g", 3, 2), "other": hosting("h")})
	want := func(when, game string, version int, outdated bool) {
		t.Helper()
		if r.Outdated(game, version) != outdated {
			t.Errorf("%s, that %s at %d is outdated should be %v", when, game, version, outdated)
		}
	}
	want("side by side", "g", 1, false)
	r.Observe(store.Changes{Nodes: []store.Node{{ID: "old", URL: "old", Phase: protocol.Draining}}}, 0)
	want("as the old node drains", "g", 1, true)
	want("at a hosted version", "g", 2, false)
	want("ahead of the nodes", "g", 4, false)
	want("where any will do", "h", 1, false)
	want("with no node at all", "i", 1, false)
	r.Observe(store.Changes{Nodes: []store.Node{{ID: "old", URL: "old", Starts: 2}}}, 0)
	want("before a node has answered", "g", 1, false)
}
