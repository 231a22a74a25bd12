package sim

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// script is a world with no faults but those that a test asks for. The judge watches it all the same.
type script struct {
	*world
	t     *testing.T
	fates map[string][]time.Duration
}

var (
	duel = protocol.Ticket{Queue: "main", HeroID: 1, LogicVersion: 1}
	won  = protocol.Result{Outcome: protocol.Finished, Ranks: []int{1, 2}}
)

func newScript(t *testing.T, nodes, players int, adjust ...func(*layout)) *script {
	t.Parallel()
	l := layout{config: testConfig(2, 1), nodes: nodes, players: players, maxRooms: 10}
	for _, change := range adjust {
		change(&l)
	}
	s := &script{world: newWorld(newDB(t), 1, l, plant{}), t: t, fates: map[string][]time.Duration{}}
	s.network.route = func(m message) ([]time.Duration, bool) {
		name := m.kind + " to " + m.to.name
		if m.reply {
			name = m.kind + " reply from " + m.from.name
		} else if strings.HasPrefix(m.to.name, "lobby") {
			name = m.kind + " from " + m.from.name
		}
		delays, decided := s.fates[name]
		return delays, decided
	}
	for _, n := range s.nodes {
		n.play = func(*node, string) {} // until the script ends it
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("timeline:\n%s", s.timeline)
		}
	})
	s.wait(time.Second)
	return s
}

// lose, delay and heal take messages such as "create to n0", "create reply from n0" and "heartbeat from n0".
func (s *script) lose(messages ...string) {
	for _, m := range messages {
		s.fates[m] = nil
	}
}

func (s *script) delay(message string, copies ...time.Duration) { s.fates[message] = copies }

func (s *script) heal() { clear(s.fates) }

// failCommit gives the next commits that write a room these faults, in order. An empty one succeeds.
func (s *script) failCommit(faults ...fault) {
	s.disk.forced = func(statements []string) (f fault) {
		if len(faults) > 0 && slices.ContainsFunc(statements, func(sql string) bool {
			return strings.HasPrefix(sql, "UPDATE rooms") || strings.HasPrefix(sql, "INSERT INTO rooms")
		}) {
			f, faults = faults[0], faults[1:]
		}
		return f
	}
}

func (s *script) wait(d time.Duration) {
	s.t.Helper()
	if s.runFor(d); s.failure != nil {
		s.t.Fatal(s.failure)
	}
}

func (s *script) until(what string, done func() bool) {
	s.t.Helper()
	if !s.runUntil(30*time.Second, done) {
		s.t.Fatalf("never: %s (%v)", what, s.failure)
	}
}

// untilNoted runs until the timeline gains a line with that text.
func (s *script) untilNoted(text string) {
	s.t.Helper()
	from := len(s.timeline)
	s.until(text, func() bool {
		found := strings.Contains(string(s.timeline[from:]), text)
		from = len(s.timeline)
		return found
	})
}

func (s *script) want(what string, holds bool) {
	s.t.Helper()
	if !holds {
		s.t.Fatalf("not so: %s", what)
	}
}

func (s *script) wantNoted(text string, times int) {
	s.t.Helper()
	if got := strings.Count(string(s.timeline), text); got != times {
		s.t.Fatalf("%q is in the timeline %d times, want %d", text, got, times)
	}
}

func (s *script) stored(player int) store.Player { return s.judge.players[s.players[player].id] }

func (s *script) games(player int) int {
	return s.judge.ratings[ratingKey{s.players[player].id, duel.Queue}].Games
}

func (s *script) untilState(player int, state protocol.State) store.Player {
	s.t.Helper()
	s.until(s.players[player].name+" is "+string(state), func() bool { return s.stored(player).State == state })
	return s.stored(player)
}

func (s *script) enqueue(players ...int) {
	s.t.Helper()
	for _, i := range players {
		s.players[i].enqueue(duel)
		s.until("the ticket is stored", func() bool { return s.stored(i).State != protocol.Idle })
	}
}

// match queues the players and returns the attempt that they are given.
func (s *script) match(players ...int) store.Attempt {
	s.t.Helper()
	s.enqueue(players...)
	return s.attemptOf(players[0])
}

func (s *script) attemptOf(player int) store.Attempt {
	s.t.Helper()
	r := s.judge.rooms[s.untilState(player, protocol.Matched).RoomID]
	return r.Attempt()
}

// play is match, and goes on until the players have joined.
func (s *script) play(players ...int) store.Attempt {
	s.t.Helper()
	attempt := s.match(players...)
	s.untilNoted("starts the match")
	return attempt
}

func (s *script) restartLobby(after time.Duration) {
	s.t.Helper()
	s.lobby.crash()
	s.wait(after)
	s.lobby.start(s.lobby.config)
}

func (s *script) running() (rooms int) {
	for _, n := range s.nodes {
		rooms += len(n.rooms)
	}
	return rooms
}
