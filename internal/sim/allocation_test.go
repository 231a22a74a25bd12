package sim

import (
	"fmt"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestALostReplyIsConfirmedAndMakesNoTwin(t *testing.T) {
	s := newScript(t, 2, 2)
	s.lose("create reply from n0")
	s.want("the room stays on its first node", s.match(0, 1).Node == "n0")
	s.want("one room runs", s.running() == 1)
}

func TestACreateThatArrivesAfterItsTimeoutIsFenced(t *testing.T) {
	s := newScript(t, 2, 2)
	s.delay("create to n0", 10*time.Second)
	s.want("the room moves on", s.match(0, 1).Node == "n1")
	s.untilNoted(": fenced")
	s.want("one room runs", s.running() == 1)
}

func TestACreateOlderThanItsFenceHasAStaleStamp(t *testing.T) {
	s := newScript(t, 2, 2)
	s.delay("create to n0", 3*time.Minute)
	s.match(0, 1)
	s.wait(3 * time.Minute)
	s.wantNoted(": stale_stamp", 1)
	s.want("one room runs", s.running() == 1)
}

func TestACreateFromBeforeARestartHasAStaleStamp(t *testing.T) {
	s := newScript(t, 2, 2)
	s.delay("create to n0", 5*time.Second)
	s.match(0, 1)
	s.nodes[0].crash() // and forgets its fences
	s.nodes[0].start()
	s.untilNoted(": stale_stamp")
}

func TestARefusedCreateStaysRefusedWhenItComesAgain(t *testing.T) {
	s := newScript(t, 2, 2, func(l *layout) { l.maxRooms = 1 })
	s.delay("create to n0", 50*time.Millisecond, 8*time.Second)
	s.enqueue(0, 1)
	s.untilNoted("attempt begun")
	s.nodes[0].fillUp()
	s.want("the room moves on", s.attemptOf(0).Node == "n1")
	s.untilNoted(": fenced")
	s.want("the node has room again, and still refuses", len(s.nodes[0].rooms) == 0)
}

func TestAnUnconfirmedRoomWaitsAndDoesNotStallTheRest(t *testing.T) {
	s := newScript(t, 2, 6, func(l *layout) { l.config.Allocation.Concurrency = 1 })
	s.lose("create to n0", "confirm to n0")
	s.enqueue(0, 1)
	s.untilNoted("no answer to its create")
	s.want("the sick node is chosen last", s.match(2, 3).Node == "n1" && s.match(4, 5).Node == "n1")
	s.wait(time.Minute)
	s.want("its players are still allocating", s.stored(0).State == protocol.Allocating)
	s.heal()
	healed := s.now
	s.want("absent frees it", s.attemptOf(0).Node == "n1")
	s.want("the back-off is at most 5 s", s.now-healed < 5*time.Second+callTimeout+time.Second/2)
}

func TestWithNoNodeLeftPlayersKeepTheirWaitingTime(t *testing.T) {
	s := newScript(t, 2, 2)
	s.enqueue(0, 1)
	since := s.untilState(0, protocol.Allocating).Ticket.QueuedAt
	for _, n := range s.nodes {
		n.admission.Drain()
	}
	s.want("the waiting time is kept", s.untilState(0, protocol.Queued).Ticket.QueuedAt.Equal(since))
	s.wait(10 * time.Second)
	s.wantNoted("refuses", 2)
	s.wantNoted("room new", 1)
}

func TestAPassFormsNoMoreRoomsThanFit(t *testing.T) {
	s := newScript(t, 2, 10, func(l *layout) { l.maxRooms = 1 })
	for _, p := range s.players {
		p.enqueue(duel)
	}
	s.wait(10 * time.Second)
	s.wantNoted("room new", 2)
	s.wantNoted("reserved to active", 2)
}

func TestAFailedActivationIsCancelledBeforeItIsRolledBack(t *testing.T) {
	s := newScript(t, 1, 2)
	s.failCommit("", "", storeError, storeError, failedButCommitted) // reserve, attempt, activate, and cancelling twice
	s.lose("cancel to n0")
	s.enqueue(0, 1)
	s.untilNoted("reserved to cancelling")
	s.wantNoted("no answer to its cancel", 0)
	s.wait(10 * time.Second)
	s.want("the players wait for the node's word", s.stored(0).State == protocol.Allocating && s.running() == 1)
	s.heal()
	s.untilState(0, protocol.Queued)
	s.want("the node has closed it", s.running() == 0)
	s.attemptOf(0)
}

func TestAnActivationThatFailedButCommittedIsKept(t *testing.T) {
	s := newScript(t, 1, 2)
	s.failCommit("", "", failedButCommitted)
	s.play(0, 1)
	s.wait(10 * time.Second)
	s.wantNoted("cancel", 0)
	s.want("the match goes on", s.stored(0).State == protocol.Matched && s.running() == 1)
}

func TestEachWriteOfAllocationSurvivesEachKindOfFailure(t *testing.T) {
	for step, write := range []string{"reservation", "attempt", "activation"} {
		for _, f := range []fault{storeError, failedButCommitted} {
			t.Run(fmt.Sprint(write, ": ", f), func(t *testing.T) {
				s := newScript(t, 1, 2)
				s.failCommit(append(make([]fault, step), f)...)
				s.play(0, 1)
				s.wantNoted(string(f), 1)
				s.want("one room runs", s.running() == 1)
			})
		}
	}
}

func TestARestartResumesEachStateOfARoom(t *testing.T) {
	for _, moment := range []string{"room new to reserved", "attempt begun", "opens", "reserved to active"} {
		t.Run(moment, func(t *testing.T) {
			s := newScript(t, 2, 2)
			s.enqueue(0, 1)
			s.untilNoted(moment)
			room := s.stored(0).RoomID
			s.restartLobby(time.Second)
			s.untilNoted("starts the match")
			s.want("it is the same room, once", s.stored(0).RoomID == room && s.running() == 1)
		})
	}
	t.Run("cancelling", func(t *testing.T) {
		s := newScript(t, 1, 2)
		s.failCommit("", "", storeError)
		s.enqueue(0, 1)
		s.untilNoted("reserved to cancelling")
		room := s.stored(0).RoomID
		s.restartLobby(time.Second)
		s.attemptOf(0)
		s.want("it was rolled back", s.judge.rooms[room].State == store.RolledBack && s.running() == 1)
	})
}

func TestANodeThatHangsOnCreatesHoldsOneSlot(t *testing.T) {
	s := newScript(t, 2, 24, func(l *layout) { l.maxRooms, l.config.Allocation.Concurrency = 100, 2 })
	s.lose("create to n0") // it answers everything else at once, and always has the lowest load
	s.match(0, 1)
	start := s.now
	for _, p := range s.players[2:] {
		p.enqueue(duel)
	}
	for i := range s.players {
		s.untilState(i, protocol.Matched)
	}
	s.want("one room at most waited for a timeout", s.now-start < 2*callTimeout && s.reached["create unanswered"] <= 2)
}

func TestRoomsAreNotFormedInALoopForANodeThatFails(t *testing.T) {
	s := newScript(t, 1, 2)
	s.plant.answered = func(task lobby.Task) {
		if create, ok := task.(*alloc.Create); ok { // as if it had answered 500 at once
			s.nodes[0].cancel(create.Allocation)
			create.Err = errNoAnswer
		}
	}
	s.enqueue(0, 1)
	s.wait(time.Minute)
	s.want("it is tried about every 5 s", s.reached["room new to reserved"] <= 20)
	s.plant.answered = nil
	s.attemptOf(0)
}
