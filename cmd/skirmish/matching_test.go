package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skirmish/skirmish/client"
)

const everyRule = `
tick: 10ms
queues:
  - name: pairs
    game: relay
    team_size: 2
    max_party: 2
    roles: [{name: tank, count: 1}, {name: damage, count: 1}]
    unique_heroes: true
    regions: [eu, us]
    ping: {initial: 2000, max: 2000}
    ready_check: {timeout: 1m, cooldown: 1h, max_cooldown: 1h}
`

func TestPartiesRolesRegionsAndReadyChecks(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	c := startCluster(t, everyRule, 1, "--region", "eu")
	startServer(t, "far", secrets, "node", "--lobby", c.lobby.admin, "--id", "far", "--data", t.TempDir(), "--region", "us")
	must := func(status client.Status, err error) client.Status {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return status
	}
	player := func(onReadyCheck func(context.Context, client.ReadyCheck) bool) *client.Client {
		p, err := client.New(client.Options{Lobby: c.lobby.players, OnReadyCheck: onReadyCheck})
		must(client.Status{}, err)
		return p
	}
	ticket := func(hero int, roles ...string) client.Ticket {
		return client.Ticket{Queue: "pairs", HeroID: hero, Roles: roles, Pings: map[string]time.Duration{"eu": 90 * time.Millisecond, "us": 30 * time.Millisecond}}
	}

	// The lobby crashes in the middle of the second check, which the substitute accepts only afterwards.
	asked, restarted := make(chan struct{}), make(chan struct{})
	leader, friend, stranger := player(nil), player(nil), player(nil)
	decliner := player(func(context.Context, client.ReadyCheck) bool { return false })
	substitute := player(func(context.Context, client.ReadyCheck) bool { close(asked); <-restarted; return true })
	until(t, "both regions to answer pings", func() bool {
		pings, _ := leader.MeasurePings(ctx, "pairs")
		return len(pings) == 2 && pings["eu"] < 2*time.Second && pings["us"] < 2*time.Second
	})
	must(friend.JoinParty(ctx, strings.ToLower(must(leader.CreateParty(ctx)).Party.Code)))

	// A member who names no hero gets a free one. One whose choice is refused leaves no ticket behind.
	must(friend.Choose(ctx, ticket(0)))
	must(leader.Enqueue(ctx, ticket(1)))
	if _, err := friend.Play(ctx, ticket(1)); client.Code(err) != "rules_not_met" || must(leader.Status(ctx)).Cause != "party_withdrawn" {
		t.Fatalf("choosing the leader's hero got %v, and left them %+v", err, must(leader.Status(ctx)))
	}
	must(friend.Choose(ctx, ticket(2, "tank")))

	var playing errgroup.Group
	rooms := make([]*client.Room, 4)
	play := func(i int, p *client.Client, ticket client.Ticket) {
		playing.Go(func() (err error) {
			rooms[i], err = p.Play(ctx, ticket)
			return err
		})
	}
	play(0, leader, ticket(1, "tank", "damage"))
	play(1, friend, ticket(2, "tank"))
	play(2, stranger, ticket(1, "damage"))
	if _, err := decliner.Play(ctx, client.Ticket{Queue: "pairs", HeroID: 2}); client.Code(err) != "declined" {
		t.Fatalf("declining got %v", err)
	}
	play(3, substitute, ticket(2))
	select {
	case <-asked:
	case <-ctx.Done():
		t.Fatal("no second ready check")
	}
	c.lobby.kill()
	c.lobby.start()
	close(restarted)
	must(client.Status{}, playing.Wait())

	var teams []int
	for i, p := range []*client.Client{leader, friend, stranger, substitute} {
		defer rooms[i].Close()
		match, status, want := rooms[i].Match(), must(p.Status(ctx)), []string{"damage", "tank"}[i%2]
		if teams = append(teams, match.Team); match.Seats[match.Seat].Role != want || status.Role != want || status.Region != "us" {
			t.Errorf("player %d should be %s in us, and has %+v in %+v", i, want, status, match)
		}
	}
	if !slices.Equal(teams, []int{0, 0, 1, 1}) && !slices.Equal(teams, []int{1, 1, 0, 0}) {
		t.Errorf("the teams are %v", teams)
	}
	if _, err := decliner.Play(ctx, ticket(1)); client.Code(err) != "cooldown" || must(decliner.Status(ctx)).Cooldown < 50*time.Minute {
		t.Errorf("queueing after a decline got %v", err)
	}

	for _, size := range []string{"1", "2"} {
		stdout, stderr, code := run(ctx, nil, "bots", "--lobby", c.lobby.players, "--queue", "pairs", "--party", size, "--players", "8", "--matches", "2", "--frames", "2", "--json")
		if code != 0 || !strings.Contains(stdout, `"rooms_finished":4,`) {
			t.Errorf("bots in parties of %s: exit %d, %s%s", size, code, stdout, stderr)
		}
	}
	audit(t, c.db)
}
