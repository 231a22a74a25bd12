package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/arena"
)

const arenaQueues = `
queues:
  - {name: arena, game: arena, teams: 2, team_size: 5, settings: {seconds: 4}}
  - {name: practice, game: arena, teams: 2, team_size: 5, bot_fill: {after: 10ms}, settings: {seconds: 1}}
`

func TestTheArenaIsPlayedToARatedResult(t *testing.T) {
	t.Parallel()
	s := startServer(t, "serve", secrets, "serve", "--data", t.TempDir(), "--config", writeFile(t, arenaQueues))
	stdout, stderr, code := run(t.Context(), nil, append(strings.Fields("bots --queue arena --players 10 --loss 20% --disconnect 2s --json --lobby"), s.players)...)
	var summary botsSummary
	if err := json.Unmarshal([]byte(stdout), &summary); err != nil || code != 0 || summary.RoomsFinished != 1 {
		t.Fatalf("the bots exited with %d:\n%s%s", code, stdout, stderr)
	}
	if board, err := get(s.admin+"/v1/admin/leaderboards/arena", adminToken); strings.Count(board, `"games":1`) != 10 {
		t.Errorf("the leaderboard is %s, %v", board, err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	player, _ := client.New(client.Options{Lobby: s.players})
	me, err := player.Me(ctx)
	if err != nil {
		t.Fatal(err)
	}
	s.operate(http.MethodPut, "/v1/admin/players/"+me.ID+"/profile", `{"profile": {"unlocks": ["phoenix"]}}`)
	room, err := player.Play(ctx, client.Ticket{Queue: "practice", Data: json.RawMessage(`{"class": "mystic", "perk": "phoenix"}`)})
	if err != nil {
		t.Fatal(err)
	}
	defer room.Close()
	session, err := client.NewStateSession(room, arena.Game)
	if err != nil {
		t.Fatal(err)
	}
	for range session.Updates(ctx, time.Second/20) {
		continue
	}
	until(t, "the feed has the loadout", func() bool {
		feed, _ := get(s.admin+"/v1/admin/results", adminToken)
		return strings.Contains(feed, `{"class":"mystic","perk":"phoenix","kills":0`)
	})
}
