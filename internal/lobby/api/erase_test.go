package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/protocol"
)

// personal are the texts that leaveTraces gives the player, and that belong to nobody else.
var personal = []string{"Zoë Quill", "secret-profile", "secret-loadout", "secret-statistic", "secret-reason", "secret-costume"}

// leaveTraces uses each feature that stores something about a player.
func (s *site) leaveTraces() (opponent store.PlayerID) {
	ctx, q := s.t.Context(), config.DefaultQueue("q", "relay")
	do := func(route, body string) {
		decode[any](s, s.as(route, strings.ReplaceAll(body, "ME", s.session.PlayerID)))
	}
	do("PUT /v1/me/name", `{"name": "Zoë Quill"}`)
	do("PUT /v1/admin/players/ME/profile", `{"profile": "secret-profile"}`)
	do("PUT /v1/admin/players/ME/ratings/q", `{"rating": 1600, "reason": "secret-reason"}`)
	me, _ := store.ParsePlayerID(s.session.PlayerID)
	opponent, _ = s.store.Login(ctx, []byte("opponent"))
	do("POST /v1/me/party", "")
	do("PUT /v1/me/party/choice", `{"data": "secret-choice"}`)
	room := func(steps ...store.Step) (r store.Room) {
		group := store.Group{Queue: &q, LogicVersion: 1}
		for team, id := range []store.PlayerID{me, opponent} {
			p, _ := s.store.Enqueue(ctx, id, &q, protocol.Ticket{HeroID: 1, LogicVersion: 1, Data: []json.RawMessage{[]byte(`"secret-loadout"`), nil}[team]})
			group.Picks = append(group.Picks, store.Pick{Player: id, Rating: p.Ticket.Rating, QueuedAt: p.Ticket.QueuedAt, Team: team})
		}
		_ = s.store.Reserve(ctx, []store.Group{group})
		p, _ := s.store.Player(ctx, me)
		for i, step := range steps {
			_, _ = s.store.Advance(ctx, store.Transition{Room: p.RoomID, Version: int64(i + 1), Step: step, Node: "a"})
		}
		r, _ = s.store.Room(ctx, p.RoomID)
		return r
	}
	played := room(store.BeginAttempt, store.Activate)
	s.refused(s.as("DELETE /v1/admin/players/ME", ""), 409, protocol.CodeInRoom, "matched")
	do("PUT /v1/rooms/"+played.ID+"/replay?allocation_id="+played.Attempt().ID, "ME Zoë Quill secret-loadout")
	do("POST /v1/rooms/"+played.ID+"/result", `{"allocation_id": "`+played.Attempt().ID+`", "outcome": "finished", "ranks": [2, 1],
		"forfeited": ["ME"], "flags": [{"player_id": "ME", "offence": "desync"}], "reason": "Zoë Quill gave up",
		"data": ["secret-statistic", {"Beat": ["Zo\u00eb Quill", "ME"], "gold": 12345678901234567890}]}`)
	do("POST /v1/admin/rooms/"+room(store.BeginAttempt, store.Activate).ID+"/void", `{"reason": "Zoë Quill cheats"}`)
	do(fmt.Sprintf("PUT /v1/admin/players/%s/ratings/q", opponent), `{"rating": 1, "reason": "a second account of ME"}`)
	do("PUT /v1/admin/players/ME/ban", `{"reason": "secret-reason"}`)
	do("DELETE /v1/admin/players/ME/ban", `{}`)
	room(store.RollBack)
	q.PrivateRooms.Enabled = true
	choice := protocol.PrivateChoice{Choice: protocol.Choice{LogicVersion: 1}}
	host, _ := s.store.HostPrivate(ctx, opponent, &q, choice)
	private, _ := s.store.PrivateRoomOf(ctx, &host)
	choice.Data = []byte(`"secret-costume"`)
	_, _ = s.store.JoinPrivate(ctx, me, private.Code, choice, func(string) *config.Queue { return &q })
	return opponent
}

func (s *site) traces(text string) []string {
	found, err := sqlite.Traces(s.db.Writer, text)
	if err != nil {
		s.t.Fatal(err)
	}
	return found
}

func TestErasureLeavesNoTraceInAnyTable(t *testing.T) {
	s := newSite(t)
	opponent, texts := s.leaveTraces(), append([]string{s.session.PlayerID}, personal...)
	export, before := s.as("GET /v1/admin/players/ME/export", "").Body.String(), s.traces(s.session.PlayerID)
	for _, text := range texts {
		if len(s.traces(text)) == 0 || !strings.Contains(export, text) || strings.Contains(export, opponent.String()) {
			t.Errorf("%q is in %q, and the export is %s", text, s.traces(text), export)
		}
	}
	err := s.db.Writer.Query(`SELECT t.name || '.player_id' FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'player_id'`,
		nil, func(row store.Scanner) error {
			var column string
			err := row.Scan(&column)
			if !slices.Contains(before, column) {
				t.Errorf("leaveTraces puts nothing in %s, so its erasure is untested", column)
			}
			return err
		})
	if err != nil {
		t.Fatal(err)
	}

	decode[erasure](s, s.as("DELETE /v1/admin/players/ME", ""))
	if _, err := store.Audit(s.db.Readers[0], func(finding string) { t.Error(finding) }); err != nil {
		t.Fatal(err)
	}
	feed := decode[feedPage](s, s.as("GET /v1/admin/results", ""))
	if seats := feed.Items[0].Seats; len(feed.Items) != 2 || !seats[0].Erased || !seats[0].Forfeited || !bytes.Contains(seats[1].Data, []byte(`"gold":12345678901234567890`)) {
		t.Errorf("the feed is now %+v", feed)
	}
	for _, route := range []string{
		"GET /v1/me", "GET /v1/me/status", "PUT /v1/me/ticket", "PUT /v1/me/name", "GET /v1/me/matches", "GET /v1/leaderboards/q",
		"POST /v1/rooms/r/spectators", "GET /v1/rooms/r/replay",
	} {
		s.refused(s.call(s.players, route, s.session.Token, strings.Replace(goodTicket, "{", `{"name": "x", `, 1)), 401, protocol.CodeUnauthenticated, "")
	}
	s.refused(s.as("DELETE /v1/admin/players/ME", ""), 404, protocol.CodeUnknownPlayer, "")
	if s.login(device).PlayerID == s.session.PlayerID {
		t.Error("the device is the same player again")
	}
	for _, text := range texts {
		if found := s.traces(text); len(found) > 0 {
			t.Errorf("%q is still in %q", text, found)
		}
	}
	_ = s.db.Close()
	file, _ := os.ReadFile(s.path)
	for _, text := range texts {
		if bytes.Contains(file, []byte(text)) {
			t.Errorf("%q is still in the file's free space", text)
		}
	}
}
