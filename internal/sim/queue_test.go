package sim

import (
	"reflect"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// justBefore runs a player's request between the lobby's planning of a task and its performing it, once.
func justBefore[T lobby.Task](s *script, player int, kind string, route func(store.PlayerID) (protocol.Status, error)) {
	s.plant.perform = func(_ *world, task lobby.Task) bool {
		if _, ok := task.(T); ok {
			s.plant.perform = nil
			id := s.players[player].id
			_, err := s.judge.serving(id, kind, func() (protocol.Status, error) { return route(id) })
			s.want("the request succeeds", err == nil)
		}
		return false
	}
}

func TestACancelDuringAPassStrandsNobody(t *testing.T) {
	s := newScript(t, 1, 5, func(l *layout) { l.config.Queues[0].TeamSize = 2 })
	justBefore[*queue.Pass](s, 3, "cancel ticket", func(id store.PlayerID) (protocol.Status, error) { return s.lobby.Cancel(ctx, id) })
	s.enqueue(0, 1, 2, 3)
	before := s.stored(0)
	s.untilState(3, protocol.Idle)
	s.wait(3 * time.Second)
	s.wantNoted("room new", 0)
	s.want("the others are as they were", reflect.DeepEqual(s.stored(0), before))
	s.match(4)
	s.want("they play with the next to come", s.stored(0).RoomID == s.stored(4).RoomID && s.stored(3).State == protocol.Idle)
}

func TestChangingQueueDuringAPassLeavesOnePlace(t *testing.T) {
	s := newScript(t, 1, 3)
	side := protocol.Ticket{Queue: "side", HeroID: 1, LogicVersion: 1}
	s.players[2].enqueue(side)
	justBefore[*queue.Pass](s, 0, "enqueue", func(id store.PlayerID) (protocol.Status, error) { return s.lobby.Enqueue(ctx, id, side) })
	s.match(0, 1)
	s.want("they play in the new queue alone", s.stored(0).RoomID == s.stored(2).RoomID && s.stored(1).State == protocol.Queued)
}

func TestAPlayerWhoEnqueuesTwiceIsNotMatchedWithThemselves(t *testing.T) {
	s := newScript(t, 1, 1)
	s.delay("enqueue from p0", time.Millisecond, time.Millisecond, time.Second)
	s.enqueue(0)
	s.wait(10 * time.Second)
	s.want("they wait", s.stored(0).State == protocol.Queued && s.reached["ticket refreshed"] == 2)
}

func TestATicketThatFailedButCommittedIsMatched(t *testing.T) {
	s := newScript(t, 1, 2)
	s.enqueue(0)
	s.disk.forced = func([]string) fault { return failedButCommitted }
	s.enqueue(1)
	s.disk.forced = nil
	s.attemptOf(1)
}

func TestAVanishedPlayersTicketExpires(t *testing.T) {
	s := newScript(t, 0, 2)
	s.enqueue(0, 1)
	s.players[1].vanish()
	gone := s.now
	s.want("it expires", s.untilState(1, protocol.Idle).Cause == store.Expired)
	s.want("soon after its ttl", s.now-gone < s.lobby.config.Queues[0].TicketTTL+2*time.Second)
	s.wait(time.Minute)
	s.want("a player who polls stays", s.stored(0).State == protocol.Queued)
}

func TestARefreshAtTheLastMomentSavesTheTicket(t *testing.T) {
	s := newScript(t, 0, 1)
	s.enqueue(0)
	s.players[0].vanish()
	justBefore[*queue.Evict](s, 0, "enqueue", func(id store.PlayerID) (protocol.Status, error) { return s.lobby.Enqueue(ctx, id, duel) })
	s.until("the refresh", func() bool { return s.reached["ticket refreshed"] == 1 })
	s.wait(3 * time.Second)
	s.want("the ticket is there", s.stored(0).State == protocol.Queued)
}

func TestARemovedQueueEndsItsTicketsAndFinishesItsRooms(t *testing.T) {
	s := newScript(t, 1, 3, func(l *layout) { l.config.Queues[0].Rating.K = 50 })
	attempt := s.play(0, 1)
	s.enqueue(2)
	s.lobby.config.Queues = s.lobby.config.Queues[1:]
	s.restartLobby(0)
	s.want("the ticket ends", s.untilState(2, protocol.Idle).Cause == store.QueueRemoved)
	winner := s.players[s.stored(0).Seat.Team].id
	s.nodes[0].finish(attempt.ID, won)
	s.untilState(0, protocol.Idle)
	s.want("the room is rated with its own K", s.judge.ratings[ratingKey{winner, "main"}].Rating == 1525)
}

func TestQueuesTakeTurnsAtAScarceNode(t *testing.T) {
	s := newScript(t, 1, 6, func(l *layout) { l.maxRooms = 1 })
	first := s.play(0, 1)
	s.enqueue(2, 3)
	for _, p := range s.players[4:] {
		p.enqueue(protocol.Ticket{Queue: "side", HeroID: 1, LogicVersion: 1})
	}
	s.wait(time.Second)
	s.nodes[0].finish(first.ID, won)
	s.untilState(0, protocol.Idle)
	s.enqueue(0, 1)
	s.nodes[0].finish(s.attemptOf(2).ID, won)
	s.attemptOf(4)
	s.want("the busy queue waits its turn", s.stored(0).State == protocol.Queued)
}
