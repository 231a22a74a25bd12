package api

import (
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// activeRoom seats the site's player and one other.
func (s *site) activeRoom() store.Room {
	ctx, q := s.t.Context(), config.DefaultQueue("q", "relay")
	group := store.Group{Queue: &q, LogicVersion: 1}
	for team, session := range []protocol.Session{s.session, s.login(device + "2")} {
		id, _ := store.ParsePlayerID(session.PlayerID)
		p, _ := s.store.Enqueue(ctx, id, &q, protocol.Ticket{LogicVersion: 1, HeroID: 1})
		group.Picks = append(group.Picks, store.Pick{Player: id, Rating: p.Ticket.Rating, QueuedAt: p.Ticket.QueuedAt, Team: team})
	}
	_ = s.store.Reserve(ctx, []store.Group{group})
	p, _ := s.store.Player(ctx, group.Picks[0].Player)
	for version, step := range []store.Step{store.BeginAttempt, store.Activate} {
		_, _ = s.store.Advance(ctx, store.Transition{Room: p.RoomID, Version: int64(version + 1), Step: step, Node: "a", Saves: true})
	}
	r, err := s.store.Room(ctx, p.RoomID)
	if r.State != store.Active {
		s.t.Fatalf("the room is %q: %v", r.State, err)
	}
	return r
}

func TestWatchingAMatchAndItsReplay(t *testing.T) {
	s := newSite(t)
	r, fan := s.activeRoom(), s.login(device+"3")
	room, attempt := "/v1/rooms/"+r.ID, r.Attempt()
	if pass := decode[protocol.Pass](s, s.call(s.players, "POST "+room+"/spectators", fan.Token, "")); pass.Key != r.Spectators().Key(fan.PlayerID) {
		t.Errorf("the pass is %+v", pass)
	}
	s.refused(s.call(s.players, "POST "+room+"/spectators", s.session.Token, ""), 409, protocol.CodeNotWatchable, "playing")
	if seen := s.as("GET /v1/admin/rooms/"+r.ID, "").Body.String(); !strings.Contains(seen, attempt.ID) ||
		strings.Contains(seen, r.Resume.Key) || strings.Contains(seen, attempt.Secret) || strings.Contains(seen, attempt.Keys[0]) {
		t.Errorf("the operator sees %s", seen)
	}

	upload, largest := "PUT "+room+"/replay?allocation_id=", strings.Repeat("\x00\xff", protocol.MaxReplay/2)
	s.refused(s.as(upload+attempt.ID, largest+"x"), 413, protocol.CodeTooLarge, "limit")
	s.refused(s.as(upload+attempt.ID, ""), 422, protocol.CodeInvalidRequest, "required")
	s.refused(s.as(upload+"twin", largest), 409, protocol.CodeStaleAllocation, "")
	decode[receipt](s, s.as(upload+attempt.ID, "\x00\xff"))
	s.refused(s.call(s.players, "GET "+room+"/replay", s.session.Token, ""), 404, protocol.CodeNoReplay, "not ended")

	decode[receipt](s, s.as("POST "+room+"/result", `{"allocation_id": "`+attempt.ID+`", "outcome": "void",
		"flags": [{"player_id": "`+s.session.PlayerID+`", "offence": "desync", "frame": 3}]}`))
	s.refused(s.call(s.players, "GET "+room+"/replay", fan.Token, ""), 404, protocol.CodeUnknownRoom, "played")
	own, operators := s.call(s.players, "GET "+room+"/replay", s.session.Token, ""), s.as("GET /v1/admin/rooms/"+r.ID+"/replay", "")
	if own.Body.String() != "\x00\xff" || operators.Body.String() != "\x00\xff" || own.Header().Get("Content-Type") != replayType {
		t.Errorf("the replay came as %q and %q", own.Body, operators.Body)
	}
	if me := decode[protocol.Me](s, s.as("GET /v1/me", "")); me.Disputed != 1 {
		t.Errorf("the player has %d disputed matches", me.Disputed)
	}
}
