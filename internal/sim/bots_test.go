package sim

import (
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

const fillAfter = 3 * time.Second

func filling(teamSize, botNodes int) func(*layout) {
	return func(l *layout) {
		l.config.Queues[0].TeamSize, l.config.Queues[0].BotFill = teamSize, config.BotFill{After: fillAfter}
		l.botNodes = botNodes
	}
}

func TestBotsFillWhatPeopleLeaveEmpty(t *testing.T) {
	s := newScript(t, 3, 3, filling(2, 1))
	start := s.now
	s.enqueue(0)
	s.wait(2 * time.Second)
	s.enqueue(1)
	s.players[2].enqueue(protocol.Ticket{Queue: duel.Queue, HeroID: 1, LogicVersion: 1, NoBots: true})
	attempt := s.attemptOf(0)
	s.want("after the wait", s.now-start >= fillAfter && s.now-start < fillAfter+time.Second)
	s.want("on the one node with bots", attempt.Node == "n2" && len(s.judge.rooms[s.stored(0).RoomID].Attempts) == 1)
	s.want("the newcomer comes along, as an opponent", s.stored(1).RoomID == s.stored(0).RoomID && s.stored(1).Seat.Team != s.stored(0).Seat.Team)

	s.untilNoted("starts the match")
	s.nodes[2].finish(attempt.ID, won)
	s.untilState(0, protocol.Idle)
	s.wait(2 * fillAfter)
	s.want("it is unrated, and who wants no bots waits on", s.games(0) == 0 && s.stored(2).State == protocol.Queued)
}

func TestWithNoNodeForBotsATicketWaitsQuietlyForPeople(t *testing.T) {
	s := newScript(t, 1, 2, filling(1, 0))
	s.enqueue(0)
	s.wait(5 * fillAfter)
	s.wantNoted("room new", 0)
	attempt := s.play(1)
	s.nodes[0].finish(attempt.ID, won)
	s.untilState(0, protocol.Idle)
	s.want("the match is rated", s.games(0) == 1)
}
