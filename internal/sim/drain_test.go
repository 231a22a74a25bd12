package sim

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestTheOperatorsDrainKeepsRoomsFromANodeThatHasYetToHearOfIt(t *testing.T) {
	s, _ := newCluster(t, 2, 4)
	running := s.play(0, 1)
	s.lose("heartbeat from n0")
	s.operator.drain(s.nodes[0])
	s.until("the drain is stored", func() bool { return s.judge.nodeRow("n0").Phase == protocol.Draining })
	s.nodes[0].finish(running.ID, won)
	s.wait(2 * time.Second)
	s.want("the next room goes elsewhere", s.match(2, 3).Node == "n1")

	s.heal()
	s.until("it stops", func() bool { return s.judge.nodeRow("n0").Phase == protocol.Stopped })
	s.until("its next start serves", func() bool { return s.judge.nodeRow("n0").Phase == protocol.Serving })
	s.want("its match counted", s.games(0) == 1)
}

func TestARoomThatOneNodeRefusesFindsTheNodeThatHasJustComeBack(t *testing.T) {
	s, _ := newCluster(t, 2, 2)
	back, draining := s.nodes[0], s.nodes[1]
	back.crash()
	s.until("the first node is lost", func() bool { return s.judge.lost(back.name) })
	s.wait(time.Second)
	s.delay("create to n1", 100*time.Millisecond)
	s.enqueue(0, 1)
	s.untilNoted("attempt begun")
	s.plant.perform = func(_ *world, task lobby.Task) bool {
		_, is := task.(*alloc.Sweep) // which would tell the matcher too, but late
		return is
	}
	draining.admission.Drain()
	back.start()
	s.want("the room is on the first node", s.attemptOf(0).Node == back.name)
	s.wantNoted("refuses", 1)
	s.wantNoted("rolled_back", 0)
}
