package sim

import (
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const takeover = 5 * time.Second

// newCluster has three lobbies and default leases. It returns the matcher of the main queue, which nobody calls.
func newCluster(t *testing.T, nodes, players int, adjust ...func(*layout)) (s *script, matcher *lobbyProcess) {
	s = newScript(t, nodes, players, append(adjust, func(l *layout) { l.peers, l.config.NodeLease = 2, 15*time.Second })...)
	matcher = s.matcher()
	other := (slices.Index(s.lobbies, matcher) + 1) % len(s.lobbies)
	for _, p := range s.players {
		p.lobby = other
	}
	for _, n := range s.nodes {
		n.lobby = other
	}
	return s, matcher
}

func (s *script) matcher() *lobbyProcess {
	for _, l := range s.lobbies {
		if own, _ := s.judge.leased(l); slices.Contains(own.Queues, duel.Queue) {
			return l
		}
	}
	s.t.Fatal("the queue has no matcher")
	return nil
}

// stall holds back a lobby's next task of one kind, pauses the lobby, and performs the task when it wakes.
func stall[T lobby.Task](s *script, l *lobbyProcess, d time.Duration) {
	s.plant.perform = func(_ *world, task lobby.Task) bool {
		_, is := task.(T)
		if is {
			s.plant.perform = nil
			l.pause(d)
			s.after(d, func() { s.judge.performing(l, task, func() { l.Perform(ctx, task) }) })
		}
		return is
	}
}

func TestALostLobbysQueuesAndRoomsAreTakenOver(t *testing.T) {
	for name, lose := range map[string]func(*lobbyProcess){
		"killed":  (*lobbyProcess).crash,
		"paused":  func(l *lobbyProcess) { l.pause(time.Minute) },
		"cut off": func(l *lobbyProcess) { l.uplink.cutUntil = time.Hour },
	} {
		t.Run(name, func(t *testing.T) {
			s, matcher := newCluster(t, 1, 4)
			s.lose("create reply from n0")
			s.enqueue(0, 1)
			s.until("the node runs the room", func() bool { return s.running() == 1 })
			lose(matcher)
			lost := s.now
			s.heal()
			s.match(2, 3)
			s.attemptOf(0)
			s.want("within 5 s", s.now-lost < takeover)
			s.want("each room has had one attempt", s.running() == 2 && s.reached["room reserved to reserved: attempt begun"] == 2)
		})
	}
}

func TestALobbyThatReachesNoNodeLeavesItsWorkToTheOthers(t *testing.T) {
	s, matcher := newCluster(t, 1, 4)
	s.lose("create reply from n0")
	s.enqueue(0, 1)
	s.until("the node runs the room", func() bool { return s.running() == 1 })
	s.network.cut[link{&matcher.process, &s.nodes[0].process}] = time.Hour
	cut := s.now
	s.heal()
	s.match(2, 3)
	s.attemptOf(0)
	s.want("within two calls and a sweep", s.now-cut < 2*callTimeout+store.LobbyLease)
	s.want("it keeps its lease", len(matcher.Leases().Lobbies) == 3 && len(matcher.Leases().Stranded) == 1)
	clear(s.network.cut)
	s.until("it is back", func() bool { return len(matcher.Leases().Stranded) == 0 })
}

func TestALobbyThatStopsIsTakenOverAtOnce(t *testing.T) {
	s, matcher := newCluster(t, 1, 2)
	s.want("it leaves", matcher.Store().Leave(ctx) == nil)
	matcher.crash()
	left := s.now
	s.match(0, 1)
	s.want("no lease had to run out", s.now-left < store.LobbyLease/2)
}

func TestAPausedMatcherThatWakesFormsNoRoom(t *testing.T) {
	s, matcher := newCluster(t, 1, 2)
	stall[*queue.Pass](s, matcher, 10*time.Second)
	s.enqueue(0, 1)
	s.untilNoted("pauses")
	s.lose("capacity to n0") // so the new matcher leaves the tickets as they are
	s.wait(12 * time.Second)
	s.want("its pass was tried", s.reached["pass of a lobby without the lease"] == 1)
	s.wantNoted("room new", 0)
	s.heal()
	s.attemptOf(0)
	_, lobbies := s.judge.leased(matcher)
	s.want("it has joined again", len(lobbies) == 3)
}

func TestAPausedDriverThatWakesMovesNoRoom(t *testing.T) {
	s, matcher := newCluster(t, 1, 2)
	stall[*alloc.Advance](s, matcher, 10*time.Second)
	s.enqueue(0, 1)
	attempt := s.attemptOf(0)
	s.wait(12 * time.Second)
	s.want("its step was tried", s.reached["step of a lobby that does not drive"] == 1)
	s.want("the room is as the other left it", s.attemptOf(0).ID == attempt.ID && s.running() == 1)
}

func TestARequestThatWaitedAtAPausedLobbyIsRefused(t *testing.T) {
	s, _ := newCluster(t, 0, 1)
	s.enqueue(0)
	s.lobbies[s.players[0].lobby].pause(10 * time.Second)
	s.players[0].cancel()
	s.wait(3 * time.Second)
	s.enqueue(0) // they have changed their mind, at another lobby
	s.wait(10 * time.Second)
	s.want("the ticket is there", s.stored(0).State == protocol.Queued && s.reached["ticket refreshed"] == 1)
}

func TestWithoutNotificationsAMatchOnlyComesLater(t *testing.T) {
	s, _ := newCluster(t, 1, 2)
	for _, l := range s.lobbies {
		l.deaf = true
	}
	start := s.now
	attempt := s.play(0, 1)
	s.want("by a sweep or so", s.now-start < 3*time.Second)
	s.nodes[0].finish(attempt.ID, won)
	s.untilState(0, protocol.Idle)
	s.match(0, 1)
}

func TestAPollAtAnyLobbyKeepsATicket(t *testing.T) {
	s, _ := newCluster(t, 0, 2)
	s.enqueue(0, 1)
	s.wait(20 * time.Second)
	s.players[1].vanish()
	gone := s.now
	s.want("a vanished player's expires", s.untilState(1, protocol.Idle).Cause == store.Expired)
	s.want("soon after its ttl", s.now-gone < s.lobby.config.Queues[0].TicketTTL+3*time.Second)
	s.lobbies[s.players[0].lobby].crash()
	s.wait(20 * time.Second)
	s.want("the other stays", s.stored(0).State == protocol.Queued)
}

func TestADatabaseOutageExpiresNothing(t *testing.T) {
	s, matcher := newCluster(t, 1, 3)
	attempt := s.play(0, 1)
	s.enqueue(2)
	s.players[2].vanish() // as a client might that has backed off
	for _, l := range s.lobbies {
		l.uplink.cutUntil = s.now + time.Minute
	}
	s.wait(time.Minute + 2*time.Second)
	s.want("the ticket is kept", s.stored(2).State == protocol.Queued)
	s.want("the lobbies keep their leases", s.matcher() == matcher && s.reached["lobby lost"] == 0)
	s.want("the node keeps its room", s.attemptOf(0).ID == attempt.ID && !s.judge.lost("n0"))
}

func TestARoomMissedAtOneLobbyIsConfirmedByItsDriver(t *testing.T) {
	s, _ := newCluster(t, 1, 2)
	attempt := s.play(0, 1)
	s.nodes[0].cancel(attempt.ID)
	s.untilNoted("room_absent")
}

func TestEveryLobbyKnowsOfAnUnconfirmedCreate(t *testing.T) {
	s, _ := newCluster(t, 1, 2)
	s.lose("create reply from n0", "confirm to n0")
	s.enqueue(0, 1)
	s.until("the node runs the room", func() bool { return s.running() == 1 })
	for want, wait := range []time.Duration{callTimeout / 2, callTimeout} {
		s.wait(wait)
		for _, l := range s.lobbies {
			s.want(l.name+" counts it once it has timed out", l.NodeHealth()["n0"].Unconfirmed == want)
		}
	}
}

func TestATakeoverDoesNotShortenOrRestartAReadyCheck(t *testing.T) {
	const timeout = 10 * time.Second
	s, matcher := newCluster(t, 1, 2, func(l *layout) { l.config.Queues[0].ReadyCheck.Timeout = timeout })
	s.lose("accept from p0")
	s.enqueue(0, 1)
	s.untilState(0, protocol.Allocating)
	asked := s.now
	s.wait(timeout / 2)
	matcher.crash()
	s.want("it runs out", s.untilState(0, protocol.Idle).Cause == store.NotReady)
	s.want("on time", timeout <= s.now-asked && s.now-asked < timeout+2*time.Second)
}

func TestALobbyWithoutAQueueLeavesItsTicketsAlone(t *testing.T) {
	s, matcher := newCluster(t, 1, 2)
	s.enqueue(0)
	for _, l := range s.lobbies {
		if l != s.lobbies[s.players[0].lobby] {
			l.SetQueues(l.config.Queues[1:])
		}
	}
	s.wait(10 * time.Second)
	s.want("the ticket and the queue go to the lobby that has it", s.stored(0).State == protocol.Queued && s.matcher() != matcher)
	s.matcher().SetQueues(matcher.config.Queues[1:])
	s.want("it ends once none has", s.untilState(0, protocol.Idle).Cause == store.QueueRemoved)
}
