package api

import (
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestNamesAreTidiedAndFiltered(t *testing.T) {
	s := newSite(t)
	decode[protocol.Me](s, s.as("PUT /v1/me/name", `{"name": " 李  <b> "}`))
	s.refused(s.as("PUT /v1/me/name", `{"name": "ＤＡＲＮ it"}`), 422, protocol.CodeNameNotAllowed, "word")
	s.refused(s.as("PUT /v1/me/name", `{"name": "a\u0000"}`), 422, protocol.CodeInvalidRequest, "U+0000")
	if me := decode[protocol.Me](s, s.as("GET /v1/me", "")); me.Name != "李 <b>" {
		t.Errorf("the name is %q", me.Name)
	}
	if me := decode[protocol.Me](s, s.as("PUT /v1/admin/players/ME/name", `{"name": "Darn"}`)); me.Name != "Darn" {
		t.Errorf("the operator named them %q", me.Name)
	}
	s.refused(s.as("PUT /v1/admin/players/7/name", `{"name": "x"}`), 404, protocol.CodeUnknownPlayer, "")
}

func TestAStudiosJSONIsKeptAsItIsAndBounded(t *testing.T) {
	const opaque = `{"Skin":"<龙>","id":12345678901234567890,"a":[1.0]}`
	text := func(size int) string { return `"` + strings.Repeat("<", size-2) + `"` }
	ticket := func(data string) string { return strings.Replace(goodTicket, "{", `{"data": `+data+`, "DATA": 1, `, 1) }
	s := newSite(t)
	id, _ := store.ParsePlayerID(s.session.PlayerID)
	for _, c := range []struct{ sent, kept string }{{strings.ReplaceAll(opaque, ":", ": "), opaque}, {"null", ""}, {text(1024), text(1024)}} {
		decode[protocol.Status](s, s.as("PUT /v1/me/ticket", ticket(c.sent)))
		me := decode[protocol.Me](s, s.as("PUT /v1/admin/players/ME/profile", `{"profile": `+c.sent+`}`))
		if p, _ := s.store.Player(t.Context(), id); p.Ticket.Data != c.kept || string(me.Profile) != c.kept {
			t.Errorf("%s is kept as %s and %s", c.sent, p.Ticket.Data, me.Profile)
		}
	}
	s.refused(s.as("PUT /v1/me/ticket", ticket(text(1025))), 422, protocol.CodeInvalidRequest, "limit is 1024")
	s.refused(s.as("PUT /v1/admin/players/ME/profile", `{"profile": `+text(4097)+`}`), 422, protocol.CodeInvalidRequest, "limit is 4096")
	s.refused(s.as("PUT /v1/admin/players/ME/profile", `{"level": 3}`), 422, protocol.CodeInvalidRequest, "profile")
}
