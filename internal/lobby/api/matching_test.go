package api

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

func withRules(c *config.Config) {
	q := &c.Queues[0]
	q.TeamSize, q.MaxParty, q.Capacity, q.Regions = 2, 2, 10, []string{"EU-West"}
	q.Roles = []config.Role{{Name: "tank", Count: 1}, {Name: "damage", Count: 1}}
}

func TestRefusalsOfPartiesRolesAndPingsNameTheirCause(t *testing.T) {
	s := newSite(t, withRules)
	enqueue := func(more string) *httptest.ResponseRecorder {
		return s.as("PUT /v1/me/ticket", `{"queue": "q", "hero_id": 1, "logic_version": 1`+more+`}`)
	}
	s.refused(enqueue(``), 422, protocol.CodePingsRequired, "EU-West")
	s.refused(enqueue(`, "pings": {"EU-West": -1}`), 422, protocol.CodeInvalidRequest, "0 or more")
	s.refused(enqueue(`, "pings": {"EU-West": "near"}`), 422, protocol.CodeInvalidRequest, "pings")
	s.refused(enqueue(`, "pings": {"EU-West": 1e300}`), 422, protocol.CodeRulesNotMet, "limit of 200 ms")
	s.refused(enqueue(`, "pings": {}, "roles": ["bard"]`), 422, protocol.CodeInvalidRequest, "1 tank, 1 damage")
	s.refused(s.as("PUT /v1/me/party/choice", `{}`), 409, protocol.CodeNoParty, "no party")
	s.refused(s.as("PUT /v1/me/party/choice", `{"roles": ["<b>"]}`), 422, protocol.CodeInvalidRequest, "name of a role")
	s.refused(s.as("PUT /v1/me/party", `{"code": "hello"}`), 404, protocol.CodeUnknownParty, "eight letters")
	s.refused(s.as("PUT /v1/me/ready", `{"room_id": "r", "accept": true}`), 409, protocol.CodeNoReadyCheck, "idle")
	s.refused(s.as("PUT /v1/me/ready", `{"room_id": "r"}`), 422, protocol.CodeInvalidRequest, "accept")
	s.refused(s.as("GET /v1/queues/other", ""), 404, protocol.CodeUnknownQueue, "other")

	join := `{"code": "` + decode[protocol.Status](s, s.as("POST /v1/me/party", "")).Party.Code + `", "hero_id": 2}`
	var last protocol.Session
	for i := range 2 {
		last = s.login(fmt.Sprint(device, i))
		if party := decode[protocol.Status](s, s.call(s.players, "PUT /v1/me/party", last.Token, join)).Party; party.Members[i+1].HeroID != 2 {
			t.Fatalf("got %+v", party)
		}
	}
	s.refused(enqueue(`, "pings": {}`), 422, protocol.CodePartyTooLarge, "3 players")
	s.refused(s.call(s.players, "DELETE /v1/me/party/members/ME", last.Token, ""), 403, protocol.CodeNotLeader, s.session.PlayerID)
	decode[any](s, s.as("DELETE /v1/me/party/members/"+last.PlayerID, ""))
	if status := decode[protocol.Status](s, enqueue(`, "pings": {"EU-West": 12.5}`)); status.State != protocol.Queued || len(status.Party.Members) != 2 {
		t.Fatalf("got %+v", status)
	}
	for _, ticket := range decode[page[ticketRecord]](s, s.as("GET /v1/admin/queues/q/tickets", "")).Items {
		if ticket.Why != "no_capacity" || len(ticket.Party) != 2 || ticket.Pings["EU-West"] != 12.5 {
			t.Errorf("got %+v", ticket)
		}
	}
}

func TestGuessesAreLimitedByPlayerAndByAddress(t *testing.T) {
	s := newSite(t)
	guesses := func(token string, tries int) (answered int) {
		for range tries {
			if w := s.call(s.players, "PUT /v1/me/party", token, `{"code": "K7QX-M2BD"}`); !strings.Contains(w.Body.String(), "rate_limited") {
				s.refused(w, 404, protocol.CodeUnknownParty, "K7QX-M2BD")
				answered++
			}
		}
		return answered
	}
	// The buckets refill a little while the test runs.
	if got := guesses(s.session.Token, 3*codesPerPlayer); got < codesPerPlayer || got >= 2*codesPerPlayer {
		t.Errorf("one player got %d answers", got)
	}
	identity, err := loadIdentity(t.Context(), s.store)
	got := 0
	for i := 0; i < 20 && err == nil; i++ {
		id, _ := s.store.Login(t.Context(), fmt.Append(nil, i))
		var token string
		token, err = identity.issue(id, time.Now().Add(time.Hour), false)
		got += guesses(token, codesPerPlayer)
	}
	if err != nil || got >= 2*codesPerAddress {
		t.Errorf("one address got %d answers, %v", got, err)
	}
}
