package api

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/protocol"
)

func TestACheckpointComesBackAsItWasSent(t *testing.T) {
	s := newSite(t)
	r, state := s.activeRoom(), base64.StdEncoding.EncodeToString(make([]byte, protocol.MaxCheckpointBytes/2))
	saved := fmt.Sprintf(`"epoch":1,"pieces":["AP8=",""],"state":%q`, state)
	acks := decode[protocol.CheckpointAcks](s, s.call(s.admin, "PUT /v1/checkpoints", nodeSecret, fmt.Sprintf(`{"rooms": [{"room_id": %q, "allocation_id": %q, %s}]}`, r.ID, r.Attempt().ID, saved)))
	if want := (protocol.CheckpointAck{State: protocol.CheckpointKept, Epoch: 1, Pieces: 2}); acks.Rooms[0] != want {
		t.Errorf("the answer is %+v", acks)
	}
	read, want := "GET /v1/rooms/"+r.ID+"/checkpoint?allocation_id=", []byte("{"+saved+"}")
	s.refused(s.as(read+"twin", ""), http.StatusConflict, protocol.CodeStaleAllocation, "current attempt")
	for range maxTransferBytes/protocol.MaxCheckpointBytes*2/3 + 1 { // more than may be on their way at once
		if got := s.as(read+r.Attempt().ID, "").Body.Bytes(); !bytes.HasPrefix(got, want) {
			t.Fatalf("it came back as %.200s", got)
		}
	}
}

func TestBadCheckpointsAreRefusedByName(t *testing.T) {
	s := newSite(t)
	room := func(fields string) string { return `{"room_id": "r", "allocation_id": "a"` + fields + `}` }
	zeros := func(n int) string { return base64.StdEncoding.EncodeToString(make([]byte, n)) }
	for _, c := range []struct {
		rooms  string
		status int
		says   string
	}{
		{room(""), http.StatusOK, `"state":"stale"`},
		{room(fmt.Sprintf(`, "state": %q`, zeros(protocol.MaxCheckpointBytes))), http.StatusOK, `"state":"stale"`},
		{room(fmt.Sprintf(`, "state": %q, "pieces": ["AA=="]`, zeros(protocol.MaxCheckpointBytes))), http.StatusUnprocessableEntity, "4194305 bytes"},
		{room(`, "pieces": [""` + strings.Repeat(`, ""`, protocol.MaxCheckpointPieces) + `]`), http.StatusUnprocessableEntity, "16385 pieces"},
		{room("") + strings.Repeat(", "+room(""), protocol.MaxCheckpoints), http.StatusUnprocessableEntity, "513 rooms"},
		{room("") + ", " + room(`, "from": -1`), http.StatusUnprocessableEntity, "rooms[1]"},
		{`{"room_id": "r"}`, http.StatusUnprocessableEntity, "allocation_id"},
		{room(`, "epoch": -1`), http.StatusUnprocessableEntity, "epoch"},
		{room(`, "state": "?"`), http.StatusUnprocessableEntity, "base64"},
		{strings.Repeat(" ", maxCheckpointsBody), http.StatusRequestEntityTooLarge, "too_large"},
	} {
		w := s.call(s.admin, "PUT /v1/checkpoints", nodeSecret, `{"rooms": [`+c.rooms+`]}`)
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.says) {
			t.Errorf("%.80s got %d %.200s, want %d and %q", c.rooms, w.Code, w.Body, c.status, c.says)
		}
	}
	for _, route := range []string{"PUT /v1/checkpoints", "GET /v1/rooms/r/checkpoint?allocation_id=a"} {
		if player, operator := s.call(s.players, route, s.session.Token, "{}"), s.call(s.admin, route, adminToken, "{}"); player.Code != http.StatusNotFound || operator.Code != http.StatusUnauthorized {
			t.Errorf("%s answers a player %d and an operator %d", route, player.Code, operator.Code)
		}
	}
}
