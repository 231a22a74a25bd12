//go:build unix

package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

// The lobby knows the match only from before its end, and would resume it there for whoever came.
func TestAResultThatIsLostWithItsNodeStillCounts(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "node_lease: 2s\nresume: {limit: 50, timeout: 2m}\n"+relayQueue, 1, "--join-timeout", "10m")
	winnerWaits, loserPlaysAgain := startDuel(t, c.lobby), startDuel(t, c.lobby)
	c.lobby.kill()
	winnerWaits.finish()
	loserPlaysAgain.finish()
	c.nodes[0].kill()
	c.lobby.start()
	startServer(t, "spare", secrets, "node", "--lobby", c.lobby.admin, "--id", "spare", "--data", t.TempDir(), "--join-timeout", "10m")

	winnerWaits.wantRated()
	loserPlaysAgain.both(func(ctx context.Context, i int) error {
		if i == 0 {
			return nil
		}
		room, err := loserPlaysAgain.clients[i].Play(ctx, client.Ticket{Queue: "relay"})
		if err == nil {
			defer room.Close()
			_, err = room.Result(ctx)
		}
		return err
	})
	loserPlaysAgain.wantRated()
	audit(t, c.db)
}

const variedQueues = `
node_lease: 2s
resume: {limit: 50, timeout: 2m}
queues:
  - {name: ready, game: relay, team_size: 2, ready_check: {timeout: 1m}, spectators: {delay: 0s}}
  - {name: friends, game: relay, private_rooms: {enabled: true}}
  - {name: filled, game: arena, team_size: 1, bot_fill: {after: 1ms, rated: true}, settings: {seconds: 600, goal: 100000}}
  - {name: refilled, game: arena, team_size: 2, backfill: true, settings: {seconds: 600, goal: 100000}}
`

// member is a client in a match, who does nothing there.
type member struct {
	*client.Client
	room *client.Room
	// games is how many rated games it is to end with.
	games int
}

// crowd is the members of several matches.
type crowd struct {
	t       *testing.T
	ctx     context.Context
	lobbies string
	members []*member
}

func (c *crowd) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *crowd) recruit(count, games int) (recruits []*member) {
	for range count {
		player, err := client.New(client.Options{Lobby: c.lobbies})
		c.must(err)
		recruits = append(recruits, &member{Client: player, games: games})
	}
	c.members = append(c.members, recruits...)
	return recruits
}

func (c *crowd) seat(members []*member, enter func(*member) (*client.Room, error)) []*member {
	failures := make(chan error, len(members))
	for _, m := range members {
		go func() {
			var err error
			m.room, err = enter(m)
			failures <- err
		}()
	}
	for range members {
		c.must(<-failures)
	}
	for _, m := range members {
		c.t.Cleanup(m.room.Close)
	}
	return members
}

func (c *crowd) play(queue string, count, games int) []*member {
	return c.seat(c.recruit(count, games), func(m *member) (*client.Room, error) { return m.Play(c.ctx, client.Ticket{Queue: queue}) })
}

func (c *crowd) playPrivately(queue string) {
	friends := c.recruit(2, 0)
	opened, err := friends[0].HostPrivate(c.ctx, client.Ticket{Queue: queue})
	c.must(err)
	_, err = friends[1].JoinPrivate(c.ctx, opened.PrivateRoom.Code, client.Ticket{})
	c.must(err)
	_, err = friends[0].StartPrivate(c.ctx, client.StartOptions{})
	c.must(err)
	c.seat(friends, func(m *member) (*client.Room, error) { return m.PlayPrivate(c.ctx) })
}

func (c *crowd) leave(m *member) {
	c.must(m.room.Surrender(c.ctx))
	_, err := m.room.Counted(c.ctx)
	c.must(err)
}

// Each round kills both at once. There is one, and one more for each of -resumes.
func TestEveryKindOfRoomOutlivesANodeAndALobby(t *testing.T) {
	t.Parallel()
	pg := &lobbies{t: t, database: pgtest.Start(t)}
	for i := range 2 {
		pg.servers = append(pg.servers, startServer(t, fmt.Sprint("lobby", i), secrets, "lobby", "--config", writeFile(t, variedQueues), "--db", pg.database.URL()))
	}
	startNode := func(id string) *server {
		return startServer(t, id, secrets, "node", "--lobby", pg.urls(func(l *server) string { return l.admin }), "--id", id, "--data", t.TempDir())
	}
	node := startNode("first")
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(2+*resumeRounds)*patience)
	defer cancel()
	c := &crowd{t: t, ctx: ctx, lobbies: pg.urls(func(l *server) string { return l.players })}

	ready, refilled := c.play("ready", 4, 1), c.play("refilled", 4, 1)
	leavers := []*member{ready[0], refilled[0]}
	for _, m := range leavers {
		c.leave(m)
	}
	c.play("refilled", 1, 0)
	c.play("filled", 1, 1)
	c.playPrivately("friends")
	spectator := c.seat(c.recruit(1, 0), func(m *member) (*client.Room, error) { return m.Watch(ctx, ready[0].room.Match().RoomID) })[0]
	stayers := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return slices.Contains(leavers, m) })

	for i := range 1 + *resumeRounds {
		next, lobby := startNode(fmt.Sprint("spare", i)), pg.servers[i%2]
		node.kill()
		lobby.kill()
		for _, m := range stayers {
			until(t, "play goes on in "+m.room.Match().RoomID, func() bool {
				_, paused := m.room.Pause()
				return !paused && m.room.Connection().Connected && m.room.Connection().Resumes > i
			})
		}
		lobby.start()
		lobby.awaitReady()
		node = next
	}

	for _, m := range stayers {
		if match := m.room.Match(); m != spectator && (match.Seats[match.Seat].Team == 0 || slices.ContainsFunc(match.Seats, func(s game.Seat) bool { return s.Bot })) {
			c.must(m.room.Surrender(ctx))
		}
	}
	for _, m := range stayers {
		if result, err := m.room.Result(ctx); err != nil || result.Outcome == game.Void {
			t.Errorf("seat %d of %s ended with %+v, %v", m.room.Match().Seat, m.room.Match().RoomID, result, err)
		}
	}
	until(t, "every room has finished", func() bool {
		return len(operate[struct{ Items []any }](pg.servers[0], http.MethodGet, "rooms?state=finished").Items) == 4
	})
	for i, m := range c.members {
		me, err := m.Me(ctx)
		c.must(err)
		games := 0
		for _, rating := range me.Ratings {
			if games += rating.Games; slices.Contains(leavers, m) && rating.Rating >= 1500 {
				t.Errorf("a leaver is rated %v", rating.Rating)
			}
		}
		if games != m.games {
			t.Errorf("client %d has %d rated games, and should have %d", i, games, m.games)
		}
	}
	if summary := audit(t, pg.database.URL()); !strings.Contains(summary, auditedRooms(4, pg.servers...)+" (0 live)") {
		t.Error(summary)
	}
}
