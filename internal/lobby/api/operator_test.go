package api

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestABanIsToldToThePlayerWithoutItsReason(t *testing.T) {
	s := newSite(t)
	decode[protocol.Status](s, s.as("PUT /v1/me/ticket", goodTicket))
	if p := decode[whereabouts](s, s.as("PUT /v1/admin/players/ME/ban", `{"reason": "<b>aimbot</b>"}`)); !p.Banned || p.State != protocol.Idle {
		t.Errorf("the operator sees %+v", p)
	}
	login := s.as("POST /v1/login", `{"device_id": "`+device+`"}`)
	s.refused(login, 403, protocol.CodeBanned, s.session.PlayerID)
	s.refused(s.as("PUT /v1/me/ticket", goodTicket), 403, protocol.CodeBanned, "banned")
	if status := decode[protocol.Status](s, s.as("GET /v1/me/status", "")); status.Cause != "banned" || strings.Contains(login.Body.String(), "aimbot") {
		t.Errorf("the player sees %+v and %s", status, login.Body)
	}
	if bans := decode[page[store.BanRecord]](s, s.as("GET /v1/admin/bans", "")); len(bans.Items) != 1 || bans.Items[0].Reason != "<b>aimbot</b>" {
		t.Errorf("the bans are %+v", bans)
	}

	decode[whereabouts](s, s.as("DELETE /v1/admin/players/ME/ban", ""))
	s.login(device)
	first := decode[page[store.Action]](s, s.as("GET /v1/admin/actions?limit=1&player_id=ME", ""))
	second := decode[page[store.Action]](s, s.as("GET /v1/admin/actions?limit=1&after="+first.Next, ""))
	if first.Items[0].Kind != store.Unban || second.Items[0].Kind != store.Ban || second.Next != "" {
		t.Errorf("the log is %+v, then %+v", first, second)
	}
}

func TestRoomsAreListedWithoutSecretsAndVoided(t *testing.T) {
	s := newSite(t)
	r := s.activeRoom()
	list := s.as("GET /v1/admin/rooms?state=active", "")
	if rooms := decode[page[roomRecord]](s, list); len(rooms.Items) != 1 || strings.Contains(list.Body.String(), r.Attempt().Keys[0]) {
		t.Errorf("the list is %s", list.Body)
	}
	for range 2 {
		if voided := decode[roomRecord](s, s.as("POST /v1/admin/rooms/"+r.ID+"/void", "")); voided.State != store.Void || voided.Attempts[0].End != "operator_void" {
			t.Errorf("the room is %+v", voided)
		}
	}

	r = s.activeRoom()
	decode[receipt](s, s.as("POST /v1/rooms/"+r.ID+"/result", `{"allocation_id": "`+r.Attempt().ID+`", "outcome": "finished", "ranks": [1, 2]}`))
	decode[receipt](s, s.as("PUT /v1/rooms/"+r.ID+"/replay?allocation_id="+r.Attempt().ID, "abc"))
	s.refused(s.as("POST /v1/admin/rooms/"+r.ID+"/void", ""), 409, protocol.CodeRoomEnded, "finished")
	if played := decode[roomRecord](s, s.as("GET /v1/admin/rooms/"+r.ID, "")); played.ReplayBytes != 3 || *played.Seats[0].RatingChange != 16 {
		t.Errorf("the room is %+v", played)
	}
}

func TestQueuesAndNodesShowWhatIsLive(t *testing.T) {
	s := newSite(t)
	decode[protocol.Status](s, s.as("PUT /v1/me/ticket", goodTicket))
	decode[protocol.Lease](s, s.as("PUT /v1/nodes/a", `{"url": "http://h", "instance": "i", "starts": 1}`))
	queues := decode[page[queueRecord]](s, s.as("GET /v1/admin/queues", ""))
	detail := decode[queueDetail](s, s.as("GET /v1/admin/queues/q", ""))
	tickets := decode[page[ticketRecord]](s, s.as("GET /v1/admin/queues/q/tickets", ""))
	if queues.Items[0].Waiting != 1 || detail.Ratings[0].Waiting != 1 || tickets.Items[0].PlayerID != s.session.PlayerID {
		t.Errorf("got %+v, %+v and %+v", queues, detail, tickets)
	}
	nodes, sum := decode[page[nodeRecord]](s, s.as("GET /v1/admin/nodes", "")), decode[summary](s, s.as("GET /v1/admin/summary", ""))
	if nodes.Items[0].LeaseLeftMS != 15_000 || sum.Nodes != 1 || sum.Waiting != 1 {
		t.Errorf("got %+v and %+v", nodes, sum)
	}
}

var lists = []string{"queues", "queues/q/tickets", "nodes", "rooms", "bans", "actions"}

func TestListsNameWhatIsWrongWithAQuery(t *testing.T) {
	s := newSite(t)
	for _, list := range lists {
		s.refused(s.as("GET /v1/admin/"+list+"?limit=501", ""), 422, protocol.CodeInvalidRequest, "limit")
		s.refused(s.as("GET /v1/admin/"+list+"?limit=0", ""), 422, protocol.CodeInvalidRequest, "limit")
		s.refused(s.as("GET /v1/admin/"+list+"?after=x'--", ""), 422, protocol.CodeInvalidRequest, "cursor")
		if w := s.as("GET /v1/admin/"+list, ""); !strings.Contains(w.Body.String(), `"items":[`) {
			t.Errorf("%s is %s", list, w.Body)
		}
	}
	s.refused(s.as("GET /v1/admin/rooms?state=won", ""), 422, protocol.CodeInvalidRequest, "state")
	s.refused(s.as("GET /v1/admin/queues/other", ""), 404, protocol.CodeUnknownQueue, "other")
	s.refused(s.as("PUT /v1/admin/players/ME/ban", `{"reason": "`+strings.Repeat("x", 501)+`"}`), 422, protocol.CodeInvalidRequest, "reason")
}

func FuzzCursors(f *testing.F) {
	f.Add([]byte(`{"s": 3, "n": 5, "i": "x"}`))
	f.Add([]byte(`{"s": -1}`))
	s := newSite(f)
	f.Fuzz(func(t *testing.T, cursor []byte) {
		for _, list := range lists {
			if w := s.as("GET /v1/admin/"+list+"?after="+base64.RawURLEncoding.EncodeToString(cursor), ""); w.Code >= 500 || !json.Valid(w.Body.Bytes()) {
				t.Errorf("%s: %d %s", list, w.Code, w.Body)
			}
		}
	})
}
