package api

import (
	"testing"

	"github.com/skirmish/skirmish/internal/protocol"
)

func TestPrivateRoomsAndPartiesShareOneLimitOnGuesses(t *testing.T) {
	s := newSite(t)
	const guess = `{"code": "BBBB-BBBB", "logic_version": 1}`
	for range codesPerPlayer / 2 {
		s.refused(s.as("PUT /v1/me/private-room", guess), 404, protocol.CodeUnknownPrivateRoom, "BBBB-BBBB")
		s.refused(s.as("PUT /v1/me/party", guess), 404, protocol.CodeUnknownParty, "")
	}
	s.refused(s.as("PUT /v1/me/private-room", guess), 429, protocol.CodeRateLimited, "codes a minute")
}

func TestBadRequestsAboutPrivateRooms(t *testing.T) {
	s := newSite(t)
	s.refused(s.as("POST /v1/me/private-room", `{"queue": "q"}`), 422, protocol.CodeInvalidRequest, "logic_version")
	s.refused(s.as("POST /v1/me/private-room", `{"queue": "q", "logic_version": 1, "team": -1}`), 422, protocol.CodeInvalidRequest, "team")
	s.refused(s.as("POST /v1/me/private-room", `{"queue": "q", "logic_version": 1}`), 403, protocol.CodeNoPrivateRooms, "private_rooms.enabled")
	s.refused(s.as("POST /v1/me/private-room/start", ""), 409, protocol.CodeNotMember, "")
	s.refused(s.as("DELETE /v1/me/private-room/members/bo", ""), 422, protocol.CodeInvalidRequest, "bo")
	s.refused(s.as("DELETE /v1/admin/private-rooms/none", ""), 404, protocol.CodeUnknownPrivateRoom, "")
}
