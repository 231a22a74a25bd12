package sim

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestOneMissedHeartbeatHidesNoRoom(t *testing.T) {
	s := newScript(t, 1, 2)
	attempt := s.play(0, 1)
	s.lose("heartbeat from n0")
	s.wait(1500 * time.Millisecond)
	s.heal()
	s.wait(10 * time.Second)
	s.nodes[0].finish(attempt.ID, won)
	s.want("the match counts", s.untilState(0, protocol.Idle).Cause == store.Played)
}

func TestOnlyAHeartbeatRenewsALease(t *testing.T) {
	s := newScript(t, 1, 2)
	attempt := s.play(0, 1)
	s.lose("heartbeat from n0") // it still answers every call
	cut := s.now
	s.want("its room is void", s.untilState(0, protocol.Idle).Cause == store.NodeLost)
	lease := s.lobby.config.NodeLease
	s.want("after about a lease", s.now-cut > lease-time.Second && s.now-cut < lease+1500*time.Millisecond)

	s.nodes[0].finish(attempt.ID, won)
	s.untilNoted("refuses the result")
	s.enqueue(0, 1)
	s.wait(10 * time.Second)
	s.want("a lost node is no candidate", s.stored(0).State == protocol.Queued && s.games(0) == 0)
	s.heal()
	s.want("a heartbeat brings it back", s.attemptOf(0).Node == "n0")
}

func TestANodeThatWasGivenUpDropsItsRooms(t *testing.T) {
	s := newScript(t, 1, 2)
	s.play(0, 1)
	s.lose("heartbeat from n0")
	s.untilState(0, protocol.Idle)
	s.want("it plays on while cut off", s.running() == 1)
	s.heal()
	s.untilNoted("drops")
}

func TestALateCreatedFromALostNodeChangesNothing(t *testing.T) {
	s := newScript(t, 2, 2, func(l *layout) { l.config.NodeLease = time.Second })
	s.delay("create reply from n0", 1900*time.Millisecond)
	s.enqueue(0, 1)
	s.untilNoted("opens")
	s.lose("heartbeat from n0")
	s.untilNoted("reserved to reserved: node_lost")
	s.want("the room moves on", s.attemptOf(0).Node == "n1")
	s.wantNoted("no answer to its create", 0)
	s.wantNoted("reserved to active", 1)
}

func TestACancelToALostNodeRollsBack(t *testing.T) {
	s := newScript(t, 1, 2)
	s.failCommit("", "", storeError)
	s.lose("cancel to n0")
	s.enqueue(0, 1)
	s.untilNoted("reserved to cancelling")
	s.lose("heartbeat from n0")
	s.want("the players are queued again", s.untilState(0, protocol.Queued).Cause == store.RoomUndone)
}

func TestAMatchCountsAfterAnOutageLongerThanTheLease(t *testing.T) {
	const long = time.Minute
	for name, outage := range map[string]func(*script){
		"the lobby is down":   func(s *script) { s.restartLobby(long) },
		"the lobby is paused": func(s *script) { s.lobby.pause(long); s.wait(long) },
		"its clocks jump":     func(s *script) { s.lobby.jumped += time.Hour; s.lobby.skew += time.Hour },
		"its store is down": func(s *script) {
			s.disk.forced = func([]string) fault { return storeError }
			s.wait(long)
			s.disk.forced = nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, 2, 5)
			ended, running := s.play(0, 1), s.play(2, 3)
			s.enqueue(4)
			s.nodes[0].after(time.Second, func() { s.nodes[0].finish(ended.ID, won) })
			outage(s)
			s.wait(10 * time.Second)
			s.nodes[1].finish(running.ID, won)
			s.untilState(2, protocol.Idle)
			s.want("both matches count", s.games(0) == 1 && s.games(2) == 1)
			s.want("the ticket is kept", s.stored(4).State == protocol.Queued)
		})
	}
}

func TestAFailedHeartbeatDropsNothing(t *testing.T) {
	s := newScript(t, 1, 2)
	s.play(0, 1)
	s.odds = map[fault]float64{storeError: 10} // every statement
	s.wait(20 * time.Second)
	s.want("the room runs", s.running() == 1 && s.disk.failures > 20)
}

func TestARoomMissingFromAnOldHeartbeatIsConfirmedAndKept(t *testing.T) {
	s := newScript(t, 1, 2)
	s.delay("heartbeat from n0", 1800*time.Millisecond)
	s.wait(time.Second)
	s.enqueue(0, 1)
	s.untilNoted("as created")
	s.wait(10 * time.Second)
	s.want("the match goes on", s.stored(0).State == protocol.Matched)
}

func TestARestartedNodeVoidsOnlyWhatItCallsAbsent(t *testing.T) {
	s := newScript(t, 1, 4)
	ended := s.play(0, 1)
	s.play(2, 3)
	s.lose("result from n0", "confirm to n0")
	s.nodes[0].finish(ended.ID, won)
	s.wait(time.Second)
	s.nodes[0].crash()
	s.nodes[0].start()
	s.wait(15 * time.Second)
	s.want("the restart alone voids nothing", s.stored(0).State == protocol.Matched && s.stored(2).State == protocol.Matched)
	s.heal()
	s.want("the lost room is void", s.untilState(2, protocol.Idle).Cause == store.RoomAbsent)
	s.want("the result in the outbox counts", s.untilState(0, protocol.Idle).Cause == store.Played)
}

func TestNobodyIsBlamedWhoCouldNotGetAKey(t *testing.T) {
	s := newScript(t, 1, 2)
	s.lose("create reply from n0", "confirm to n0")
	s.enqueue(0, 1)
	s.wait(5 * joinTimeout)
	s.heal()
	s.untilNoted("reserved to active")
	s.restartLobby(5 * joinTimeout)
	s.untilNoted("starts the match")
	s.wantNoted("no_show", 0)
}

func TestANoShowIsIdleAndTheOtherKeepsTheirPlace(t *testing.T) {
	s := newScript(t, 1, 2)
	s.enqueue(0, 1)
	s.players[1].vanish()
	since := s.stored(0).Ticket.QueuedAt
	s.attemptOf(0)
	s.want("the absent player is idle", s.untilState(1, protocol.Idle).Cause == store.NoShow)
	s.want("the other is queued as before", s.stored(0).State == protocol.Queued && s.stored(0).Ticket.QueuedAt.Equal(since))
	s.want("nobody is rated", s.games(0)+s.games(1) == 0)
}

func TestAResultCountsOnceHoweverOftenItIsSent(t *testing.T) {
	s := newScript(t, 1, 2)
	attempt := s.play(0, 1)
	s.failCommit(storeError, failedButCommitted)
	s.delay("result from n0", time.Millisecond, 3*time.Second, 9*time.Second)
	s.lose("result reply from lobby")
	s.nodes[0].finish(attempt.ID, won)
	s.wait(20 * time.Second)
	s.want("it was repeated and counted once", s.reached["result repeated"] > 2 && s.games(0) == 1)
}

func TestAResultBeforeActivationAbandonsTheAttempt(t *testing.T) {
	s := newScript(t, 2, 2)
	s.lose("create reply from n0")
	s.enqueue(0, 1)
	s.untilNoted("opens")
	s.nodes[0].finish(s.nodes[0].admission.Running()[0], won)
	s.want("the room moves on, unrated", s.attemptOf(0).Node == "n1" && s.games(0) == 0)
	s.wantNoted("early_result", 1)
}

func TestALeaverPlaysAgainWhileTheirOldMatchGoesOn(t *testing.T) {
	s := newScript(t, 1, 5, func(l *layout) { l.config.Queues[0].Teams = 3 })
	first := s.play(0, 1, 2)
	s.nodes[0].leave(first.ID, s.stored(0).Seat.Seat)
	s.want("the leaver is freed", s.untilState(0, protocol.Idle).Cause == store.Left)
	s.play(0, 3, 4)
	s.nodes[0].finish(first.ID, protocol.Result{Outcome: protocol.Finished, Ranks: []int{1, 1, 1}})
	s.untilState(1, protocol.Idle)
	s.want("they are rated as a loser", s.judge.ratings[ratingKey{s.players[0].id, "main"}].Rating == 1484)
	s.want("and stay in their new room", s.stored(0).State == protocol.Matched)
}
