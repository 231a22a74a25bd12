package sim

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestAVoidedMatchIsDroppedAndItsResultRefused(t *testing.T) {
	s := newScript(t, 1, 2)
	attempt := s.play(0, 1)
	s.lose("heartbeat from n0")
	s.operator.void(s.stored(0).RoomID)
	s.want("the players are free", s.untilState(0, protocol.Idle).Cause == store.OperatorVoid)
	s.nodes[0].finish(attempt.ID, won)
	s.untilNoted("refuses the result")
	s.want("nobody is rated", s.games(0) == 0)

	s.heal()
	s.play(0, 1)
	s.operator.void(s.stored(0).RoomID)
	s.untilNoted("drops")
}

func TestVoidingFreesThePlayersOfAnUnconfirmedRoom(t *testing.T) {
	s := newScript(t, 2, 2)
	s.delay("create to n0", 10*time.Second)
	s.lose("confirm to n0")
	s.enqueue(0, 1)
	s.untilNoted("no answer to its create")
	stuck := s.stored(0)
	s.lose("capacity to n0")
	s.wait(3 * time.Second)
	s.operator.void(stuck.RoomID)
	s.want("they play elsewhere", s.attemptOf(0).Node == "n1" && s.stored(0).RoomID != stuck.RoomID)
	s.want("with their waiting time", s.stored(0).Ticket.QueuedAt.Equal(stuck.Ticket.QueuedAt))
	s.untilNoted("n0     opens")
	s.untilNoted("n0     drops")
}

func TestAPlayerBannedInARoomNeverReturnsToTheQueue(t *testing.T) {
	s := newScript(t, 1, 2)
	s.enqueue(0, 1)
	s.players[1].vanish()
	s.untilState(0, protocol.Matched)
	s.operator.setBan(s.players[0].id, true)
	s.want("the other's absence frees them", s.untilState(0, protocol.Idle).Cause == store.Banned)
}
