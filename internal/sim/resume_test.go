package sim

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// resumeReach is what the seeds must have exercised of resuming.
var resumeReach = []string{
	"checkpoint kept", "checkpoint unwanted", "checkpoint stale", "checkpoint fetched",
	"room restored from a journal", "resumed room finished", "absentee forfeits", "joiner moved with their room",
}

// savedDuel is a duel on n0 of which the lobby has a checkpoint.
type savedDuel struct {
	*script
	room  string
	first store.Attempt
}

func newSavedDuel(t *testing.T, nodes, players int, adjust ...func(*layout)) savedDuel {
	s := newScript(t, nodes, players, append([]func(*layout){func(l *layout) { l.resumeNodes = nodes }}, adjust...)...)
	d := savedDuel{script: s, first: s.play(0, 1), room: s.stored(0).RoomID}
	d.until("pieces are acknowledged", func() bool { return len(s.judge.promised[d.room]) > 1 })
	return d
}

// goesOn returns the attempt under which the match next goes on.
func (d savedDuel) goesOn() store.Attempt {
	d.t.Helper()
	d.untilNoted("goes on with the match")
	return d.attemptOf(0)
}

func (d savedDuel) finishes(a store.Attempt) {
	d.t.Helper()
	d.nodeAt("http://"+a.Node).finish(a.ID, won)
	d.want("the match counts once", d.untilState(0, protocol.Idle).Cause == store.Played && d.games(0) == 1 && d.games(1) == 1)
}

func (d savedDuel) isVoid(why store.Cause) {
	d.t.Helper()
	d.until("both are told why", func() bool { return d.players[0].status.Void != "" && d.players[1].status.Void != "" })
	d.want("void for "+string(why)+", and unrated", d.stored(0).Cause == why && d.games(0)+d.games(1) == 0)
}

func TestAMatchMovesWithinASecondOfItsNodeBeingLost(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.nodes[0].crash()
	crashed := d.now
	d.untilState(0, protocol.Allocating)
	d.want("it is activated at once", d.attemptOf(0).Node == "n1" && d.now-crashed < d.lobby.config.NodeLease+time.Second)
	d.finishes(d.goesOn())
}

func TestANodeThatRestartsKeepsItsMatch(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.nodes[0].crash()
	d.nodes[0].start()
	d.want("it is the same attempt", d.goesOn().ID == d.first.ID)
	d.finishes(d.first)
}

func TestALoneNodeWithoutItsJournalGetsTheMatchBack(t *testing.T) {
	d := newSavedDuel(t, 1, 2)
	d.nodes[0].crash()
	d.nodes[0].journal = nil
	d.nodes[0].start()
	d.want("the room was absent", d.untilState(0, protocol.Allocating).Cause == store.RoomAbsent)
	d.finishes(d.goesOn())
}

func TestACutOffNodeIsRefusedAndDropsTheMatchThatMoved(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.lose("heartbeat from n0", "checkpoints from n0")
	second := d.goesOn()
	d.want("both nodes play", d.running() == 2)
	d.heal()
	d.until("one does", func() bool { return d.running() == 1 })

	d.lose("heartbeat from n1", "checkpoints from n1")
	third := d.goesOn()
	d.nodes[1].finish(second.ID, won)
	d.untilNoted("refuses the result")
	d.finishes(third)
}

func TestAHandoverLosesNothingThoughItsReplyIsLost(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.lose("checkpoints reply from lobby")
	d.nodes[0].admission.Drain()
	d.nodes[0].handOver()
	frozen := len(d.nodes[0].rooms[d.first.ID].log)
	second := d.goesOn()
	d.want("every piece came along", len(d.nodes[1].rooms[second.ID].log) == frozen)
	d.finishes(second)
}

func TestAnInterruptedMatchGoesBeforeNewRooms(t *testing.T) {
	d := newSavedDuel(t, 2, 4, func(l *layout) { l.maxRooms = 1 })
	d.lose("heartbeat from n1")
	d.nodes[0].crash()
	d.untilState(0, protocol.Allocating)
	d.enqueue(2, 3)
	d.wait(2 * time.Second)
	d.heal()
	d.goesOn()
	d.want("the others wait on", d.stored(2).Cause == store.Enqueued)
}

func TestAResumeSurvivesAFailedActivationAndALobbyOutage(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.nodes[0].crash()
	d.untilNoted("opens")
	d.failCommit(storeError)
	d.untilNoted("cancelling to reserved")
	d.restartLobby(2 * d.lobby.config.Resume.Timeout)
	d.finishes(d.goesOn())
}

func TestANodeThatDoesNotResumeIsNotAskedTo(t *testing.T) {
	d := newSavedDuel(t, 2, 2, func(l *layout) { l.resumeNodes, l.config.Resume.Timeout = 1, 5*time.Second })
	d.nodes[0].crash()
	d.isVoid(store.ResumeNoNode)
	d.wantNoted("attempt begun", 1)
}

func TestAMatchThatKeepsLosingNodesIsVoid(t *testing.T) {
	d := newSavedDuel(t, 3, 2, func(l *layout) { l.config.Resume.Limit = 1 })
	d.nodes[0].crash()
	d.nodeAt("http://" + d.goesOn().Node).crash()
	d.isVoid(store.ResumeLimit)
}

func TestADamagedCheckpointVoidsTheMatch(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.odds = map[fault]float64{damage: 1}
	d.nodes[0].crash()
	d.isVoid(store.CheckpointDamaged)
}

func TestAMatchThatHadEndedCountsBeforeAnybodyReturns(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.odds = map[fault]float64{savedEnd: 1}
	d.delay("create reply from n1", time.Second)
	d.nodes[0].crash()
	d.untilNoted("reserved to finished")
	d.want("it is rated once", d.games(0) == 1 && d.games(1) == 1)
}

func TestWhoeverStaysAwayFromAResumedMatchLosesIt(t *testing.T) {
	d := newSavedDuel(t, 2, 2)
	d.nodes[0].crash()
	d.players[1].vanish()
	d.finishes(d.goesOn())
	d.want("as a loser", d.judge.ratings[ratingKey{d.players[1].id, duel.Queue}].Rating < 1500)
}
