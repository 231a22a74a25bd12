package sim

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// backfillReach is what the seeds must have exercised of backfill.
var backfillReach = []string{
	"backfill created", "backfill repeated", "backfill unanswered", "backfill refused: no_vacancy", "backfill refused: fenced",
	"joiner seated", "joiner left too", "joiner left unrated",
	"joiner never came, to a room that is active", "joiner never came, to a room that is finished",
	"seat undone while reserved, in a room that is active", "seat undone while reserved, in a room that is finished",
	"seat undone while reserved, in a room that is void",
}

// vacated is a running duel that player 0 has left. Player 2 has yet to queue.
type vacated struct {
	*script
	node             *node
	room, allocation string
}

func newVacated(t *testing.T) vacated {
	s := newScript(t, 1, 4, func(l *layout) { l.config.Queues[0].Backfill, l.maxRooms = true, 1 })
	v := vacated{script: s, node: s.nodes[0], allocation: s.play(0, 1).ID, room: s.stored(0).RoomID}
	v.node.admission.Want(v.node.uptime(), v.allocation, true)
	v.node.leave(v.allocation, s.stored(0).Seat.Seat)
	v.untilOffered()
	return v
}

func (v vacated) untilOffered() {
	v.t.Helper()
	v.until("the seat is offered", func() bool { return len(v.judge.rooms[v.room].Backfill.Vacant) == 1 })
}

func TestAFullNodeTakesAJoinerWhoIsNotRated(t *testing.T) {
	v := newVacated(t)
	v.enqueue(2)
	v.untilNoted("to a joiner")
	v.node.finish(v.allocation, won)
	v.untilState(2, protocol.Idle)
	v.want("the leaver and the stayer are rated, and the joiner is not", v.games(0) == 1 && v.games(1) == 1 && v.games(2) == 0)
	v.want("the room keeps all three", len(v.judge.rooms[v.room].Seats) == 3)
}

func TestALeaverAndAPlayerWhoOptedOutAreNotGivenTheSeat(t *testing.T) {
	v := newVacated(t)
	v.enqueue(0)
	ticket := duel
	ticket.NoBackfill = true
	v.players[2].enqueue(ticket)
	v.wait(3 * time.Second)
	v.want("both still wait", v.stored(0).Cause == store.Enqueued && v.stored(2).Cause == store.Enqueued)
}

func TestALostReplyToABackfillIsConfirmedAcrossARestart(t *testing.T) {
	v := newVacated(t)
	v.lose("backfill reply from n0")
	v.enqueue(2)
	v.untilNoted("answers the backfill")
	v.restartLobby(time.Second)
	v.want("the joiner has no key yet", v.stored(2).State == protocol.Allocating)
	v.untilNoted("to a joiner")
	v.wantNoted("answers the backfill", 1)
}

func TestABackfillThatLandsAfterAbsentSeatsNobody(t *testing.T) {
	v := newVacated(t)
	v.delay("backfill to n0", 5*time.Second)
	v.enqueue(2)
	since := v.untilState(2, protocol.Allocating).Ticket.QueuedAt
	v.want("the joiner keeps their waiting time", v.untilState(2, protocol.Queued).Ticket.QueuedAt.Equal(since))
	v.players[2].cancel()
	v.untilNoted(": fenced")
	v.wantNoted("to a joiner", 0)
}

func TestASeatWhoseActivationFailedIsCancelledAndOfferedAgain(t *testing.T) {
	v := newVacated(t)
	v.enqueue(2)
	v.untilNoted("answers the backfill")
	v.failCommit(storeError)
	v.untilNoted("cancels")
	v.want("the joiner is queued again", v.untilState(2, protocol.Queued).Cause == store.SeatWithdrawn)
	v.untilNoted("to a joiner")
}

func TestAJoinerWhoNeverConnectsIsFreedAndTheSeatOfferedAgain(t *testing.T) {
	v := newVacated(t)
	v.enqueue(2)
	v.players[2].vanish()
	v.untilState(2, protocol.Matched)
	v.restartLobby(3 * joinTimeout)
	v.wait(time.Second)
	v.want("an outage is not held against the joiner", v.stored(2).State == protocol.Matched)
	v.want("they are a no-show", v.untilState(2, protocol.Idle).Cause == store.NoShow)
	v.enqueue(3)
	v.untilNoted("to a joiner")
	v.want("the next player has the seat", v.stored(3).RoomID == v.room && len(v.judge.rooms[v.room].Seats) == 3)
}

func TestAMatchThatEndsAtAnyStepOfABackfillQueuesTheJoinerAgain(t *testing.T) {
	for name, reached := range map[string]func(vacated) bool{
		"reserved":  func(v vacated) bool { return v.stored(2).State == protocol.Allocating },
		"attempted": func(v vacated) bool { return len(v.judge.stamps) == 1 },
		"created":   func(v vacated) bool { return v.reached["backfill created"] == 1 },
		"activated": func(v vacated) bool { return v.stored(2).State == protocol.Matched },
	} {
		t.Run(name, func(t *testing.T) {
			v := newVacated(t)
			v.enqueue(2)
			since := v.stored(2).Ticket.QueuedAt
			v.until(name, func() bool { return reached(v) })
			v.node.finish(v.allocation, won)
			v.untilState(1, protocol.Idle)
			p := v.stored(2)
			v.want("the joiner waits as before", p.State == protocol.Queued && p.Cause == store.SeatWithdrawn && p.Ticket.QueuedAt.Equal(since))
			v.want("the room has no trace of them", len(v.judge.rooms[v.room].Seats) == 2)
		})
	}
}

func TestANodeThatCrashesFreesItsJoiner(t *testing.T) {
	v := newVacated(t)
	v.lose("backfill reply from n0")
	v.enqueue(2)
	v.untilNoted("answers the backfill")
	v.node.crash()
	v.want("the match is void", v.untilState(1, protocol.Idle).Cause == store.NodeLost)
	v.want("the joiner is queued again", v.stored(2).Cause == store.SeatWithdrawn)
}
