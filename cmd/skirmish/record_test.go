//go:build unix

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
)

var recordInto = flag.String("record", "", "record what this version writes and offers in that folder")

const recordedInput = "before the upgrade"

// replayChecks is the command for each queue's replay. Only its clients can run a relay match.
var replayChecks = map[string]string{"relay": "info", "tanks": "verify", "arena": "verify"}

// recordedConfig has every key, and keeps everything for a century.
const recordedConfig = `tick: 100ms
node_lease: 3s
allocation: {concurrency: 8, timeout: 2s}
resume: {limit: 50, timeout: 1h}
retention: {history: 200, rooms: 876000h, replays: 876000h, actions: 876000h}
login: {device: true, jwt: {}}
queues:
  - {name: relay, game: relay, rating: {system: elo, initial: 1500, k: 32, master_k: 16, master_from: 2400}}
  - {name: tanks, game: tanks, rating: {system: glicko2, deviation: 350, volatility: 0.06, tau: 0.5}}
  - {name: arena, game: arena, team_size: 1, backfill: true, settings: {seconds: 2}, rating: {system: openskill, beta: 4}}
  - name: squads
    game: arena
    teams: 2
    team_size: 3
    capacity: 1000
    ticket_ttl: 720h
    heroes: [1, 2, 3]
    window: {initial: 100, step: 50, every: 5s, max: 400}
    split: snake
    spectators: {delay: 30s, limit: 32}
    bot_fill: {after: 0s, rated: false}
    max_party: 2
    roles: [{name: tank, count: 1}, {name: damage, count: 2}]
    unique_heroes: true
    regions: []
    ping: {initial: 60, step: 20, every: 5s, max: 200}
    ready_check: {timeout: 10s, cooldown: 30s, max_cooldown: 15m, forgive: 12h}
    private_rooms: {enabled: true, limit: 100, ttl: 720h, min_players: 2}
`

// `.ci/compatible --record` runs this.
func TestRecordARelease(t *testing.T) {
	if *recordInto == "" {
		t.Skip("runs with -record")
	}
	r := release(*recordInto)
	r.write(t, "skirmish.yaml", recordedConfig)
	for file, lines := range offered(t) {
		r.write(t, file, strings.Join(lines, "\n")+"\n")
	}

	file := filepath.Join(t.TempDir(), "lobby.db")
	r.fill(t, file, "sqlite")
	mustRun(t, "db", "backup", "--db", file, "--to", r.path("sqlite.db"))

	database := pgtest.Start(t)
	r.fill(t, database.URL(), "postgres")
	dump, err := exec.Command(database.Program("pg_dump"), "--no-owner", "--inserts", database.URL()).Output()
	if err != nil {
		t.Fatal(err)
	}
	r.write(t, "postgres.sql", regexp.MustCompile(`(?m)^(\\.*|--.*|)\n`).ReplaceAllString(string(dump), "")) // only psql knows a backslash's commands
}

func (r release) write(t *testing.T, name, content string) {
	if err := os.WriteFile(r.path(name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func recordedPlayer(t *testing.T, lobby *server, name string) *client.Client {
	player, err := client.New(client.Options{Lobby: lobby.players, DeviceID: "the-recorded-device-of-" + name})
	if err != nil {
		t.Error(err)
	}
	return player
}

// fill leaves a store with some of everything, as a crash would, and records what its operator was told.
func (r release) fill(t *testing.T, db, kind string) {
	lobby := startServer(t, "lobby", secrets, "lobby", "--config", r.path("skirmish.yaml"), "--db", db)
	node := startServer(t, "node", secrets, "node", "--lobby", lobby.admin, "--id", "earlier", "--data", t.TempDir())
	paths := []string{"results", "bans", "actions", "private-rooms"}
	for queue := range replayChecks {
		room, player := r.recordMatch(t, lobby, queue)
		paths = append(paths, "rooms/"+room, "leaderboards/"+queue, "players/"+player+"/export")
	}
	for _, id := range recordWaiting(t, lobby) {
		paths = append(paths, "players/"+id+"/export")
	}
	answers := map[string]any{}
	for _, path := range paths {
		answers[path] = operate[any](lobby, http.MethodGet, path)
	}
	text, _ := json.MarshalIndent(answers, "", " ")
	r.write(t, kind+".json", string(text)+"\n")

	recordRunning(t, lobby)
	// Whoever opens the store will call this node, and by then its port may be another program's.
	const nowhere = "http://127.0.0.1:0"
	node.kill()
	node.args = append(node.args, "--admin-url", nowhere)
	node.start()
	until(t, "the lobby has the node's last address", func() bool {
		return strings.Contains(fmt.Sprint(operate[any](lobby, http.MethodGet, "nodes")), nowhere)
	})
	lobby.kill()
	node.kill()
}

func (r release) recordMatch(t *testing.T, lobby *server, queue string) (room, player string) {
	playBots(t, lobby, 1, "--queue", queue, "--players", "2", "--frames", "30")
	type ids struct {
		Room   string `json:"room_id"`
		Player string `json:"player_id"`
	}
	room = operate[struct{ Items []ids }](lobby, http.MethodGet, "results/latest").Items[0].Room
	player = operate[struct{ Seats []ids }](lobby, http.MethodGet, "rooms/"+room).Seats[0].Player
	until(t, "the replay is there", func() bool {
		replay, err := get(lobby.admin+"/v1/admin/rooms/"+room+"/replay", adminToken)
		r.write(t, queue+".replay", replay)
		return err == nil
	})
	r.write(t, queue+".txt", mustRun(t, "replay", replayChecks[queue], r.path(queue+".replay")))
	return room, player
}

// recordWaiting returns the ids of a queued party's two members, the host of a private room and a banned player.
func recordWaiting(t *testing.T, lobby *server) (ids []string) {
	ctx := t.Context()
	must := func(status client.Status, err error) client.Status {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return status
	}
	var players []*client.Client
	for i, name := range []string{"李小龙", "Zoë", "O'Hara", "Banned"} {
		players = append(players, recordedPlayer(t, lobby, fmt.Sprint("waiting-", i)))
		me, err := players[i].SetName(ctx, name)
		must(client.Status{}, err)
		ids = append(ids, me.ID)
	}
	must(players[1].JoinParty(ctx, must(players[0].CreateParty(ctx)).Party.Code))
	must(players[1].Choose(ctx, client.Ticket{HeroID: 2}))
	must(players[0].Enqueue(ctx, client.Ticket{Queue: "squads", Roles: []string{"tank"}, Data: json.RawMessage(`{"class":"mystic"}`)}))
	must(players[2].HostPrivate(ctx, client.Ticket{Queue: "squads"}))
	lobby.operate(http.MethodPut, "/v1/admin/players/"+ids[0]+"/profile", `{"profile": {"level": 7}, "reason": "a gift"}`)
	lobby.operate(http.MethodPut, "/v1/admin/players/"+ids[2]+"/ratings/squads", `{"rating": 1612.5}`)
	lobby.operate(http.MethodPut, "/v1/admin/players/"+ids[3]+"/ban", `{"reason": "cheating"}`)
	return ids
}

// recordRunning leaves a match whose checkpoint has recordedInput.
func recordRunning(t *testing.T, lobby *server) {
	const kept = `skirmish_lobby_checkpoints_total{state="kept"}`
	d := &duel{t: t, queue: "relay"}
	d.both(func(ctx context.Context, i int) (err error) {
		d.clients[i] = recordedPlayer(t, lobby, fmt.Sprint("playing-", i))
		if d.rooms[i], err = d.clients[i].Play(ctx, client.Ticket{Queue: "relay"}); err != nil {
			return err
		}
		t.Cleanup(d.rooms[i].Close)
		return d.rooms[i].Send([]byte(recordedInput))
	})
	before := lobby.metric(kept)
	until(t, "the lobby has a checkpoint", func() bool { return lobby.metric(kept) >= max(before, 0)+2 })
}
