package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/account"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// maxDetails bounds how many of a body's faults one answer lists.
const maxDetails = 5

var (
	errInvalid = errors.New("invalid request")
	errBusy    = errors.New("too many replays and checkpoints are being sent; try again")
)

// refusals are the errors whose text is safe for the caller.
var refusals = []struct {
	err    error
	status int
	code   protocol.Code
}{
	{errInvalid, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest},
	{errNameNotAllowed, http.StatusUnprocessableEntity, protocol.CodeNameNotAllowed},
	{errLoginDisabled, http.StatusForbidden, protocol.CodeLoginDisabled},
	{account.ErrInvalid, http.StatusUnauthorized, protocol.CodeUnauthenticated},
	{account.ErrNoKeys, http.StatusServiceUnavailable, protocol.CodeUnavailable},
	{store.ErrUnknownHero, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest},
	{store.ErrUnknownRole, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest},
	{store.ErrPartyTooLarge, http.StatusUnprocessableEntity, protocol.CodePartyTooLarge},
	{store.ErrRulesNotMet, http.StatusUnprocessableEntity, protocol.CodeRulesNotMet},
	{lobby.ErrPingsRequired, http.StatusUnprocessableEntity, protocol.CodePingsRequired},
	{store.ErrUnknownParty, http.StatusNotFound, protocol.CodeUnknownParty},
	{store.ErrNotLeader, http.StatusForbidden, protocol.CodeNotLeader},
	{store.ErrNoParty, http.StatusConflict, protocol.CodeNoParty},
	{store.ErrPartyFull, http.StatusConflict, protocol.CodePartyFull},
	{store.ErrNoReadyCheck, http.StatusConflict, protocol.CodeNoReadyCheck},
	{store.ErrCooldown, http.StatusConflict, protocol.CodeCooldown},
	{store.ErrNoPrivateRooms, http.StatusForbidden, protocol.CodeNoPrivateRooms},
	{store.ErrTooManyPrivateRooms, http.StatusServiceUnavailable, protocol.CodeTooManyPrivateRooms},
	{store.ErrUnknownPrivateRoom, http.StatusNotFound, protocol.CodeUnknownPrivateRoom},
	{store.ErrNotMember, http.StatusConflict, protocol.CodeNotMember},
	{store.ErrNotHost, http.StatusForbidden, protocol.CodeNotHost},
	{store.ErrPrivateRoomFull, http.StatusConflict, protocol.CodePrivateRoomFull},
	{store.ErrUnknownTeam, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest},
	{store.ErrNoCapacity, http.StatusServiceUnavailable, protocol.CodeNoCapacity},
	{store.ErrInvalidResult, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest},
	{lobby.ErrUnknownQueue, http.StatusNotFound, protocol.CodeUnknownQueue},
	{store.ErrUnknownPlayer, http.StatusNotFound, protocol.CodeUnknownPlayer},
	{store.ErrUnknownNode, http.StatusNotFound, protocol.CodeUnknownNode},
	{store.ErrUnknownRoom, http.StatusNotFound, protocol.CodeUnknownRoom},
	{store.ErrNoReplay, http.StatusNotFound, protocol.CodeNoReplay},
	{store.ErrNotWatchable, http.StatusConflict, protocol.CodeNotWatchable},
	{store.ErrRoomVoid, http.StatusGone, protocol.CodeRoomVoid},
	{store.ErrResuming, http.StatusServiceUnavailable, protocol.CodeResuming},
	{errBusy, http.StatusServiceUnavailable, protocol.CodeUnavailable},
	{store.ErrBanned, http.StatusForbidden, protocol.CodeBanned},
	{store.ErrRoomEnded, http.StatusConflict, protocol.CodeRoomEnded},
	{store.ErrCursorExpired, http.StatusGone, protocol.CodeCursorExpired},
	{store.ErrBadCursor, http.StatusUnprocessableEntity, protocol.CodeInvalidRequest},
	{store.ErrInRoom, http.StatusConflict, protocol.CodeInRoom},
	{store.ErrNodeIDTaken, http.StatusConflict, protocol.CodeNodeIDTaken},
	{store.ErrStaleAllocation, http.StatusConflict, protocol.CodeStaleAllocation},
	{store.ErrQueueFull, http.StatusServiceUnavailable, protocol.CodeQueueFull},
	{store.ErrTooManyNodes, http.StatusServiceUnavailable, protocol.CodeUnavailable},
}

// problem is a protocol.Problem that huma can send.
type problem struct{ *protocol.Problem }

func (p problem) GetStatus() int          { return p.Status }
func (problem) ContentType(string) string { return httpd.ProblemType }

// explain turns a handler's error into an answer.
func (s *server) explain(ctx context.Context, err error) error {
	p := s.problemFor(ctx, err)
	if p.Status == http.StatusServiceUnavailable {
		return huma.ErrorWithHeaders(problem{p}, http.Header{"Retry-After": {"1"}})
	}
	return problem{p}
}

func (s *server) problemFor(ctx context.Context, err error) *protocol.Problem {
	if errors.Is(err, store.ErrUnknownPlayer) && playerOf(ctx) != 0 {
		return httpd.Problemf(http.StatusUnauthorized, protocol.CodeUnauthenticated, "the token's player is not in this store")
	}
	for _, r := range refusals {
		if errors.Is(err, r.err) {
			return httpd.Problemf(r.status, r.code, "%s", err)
		}
	}
	if errors.Is(err, store.ErrUnavailable) {
		if ctx.Err() == nil { // otherwise the caller has hung up
			s.storeTrouble.Do(func() { s.Logger.Warn("requests get 503", "error", err) })
		}
		return httpd.Problemf(http.StatusServiceUnavailable, protocol.CodeUnavailable, "the lobby cannot use its store just now; try again")
	}
	s.Logger.Error("request failed", "error", err)
	return httpd.Problemf(http.StatusInternalServerError, protocol.CodeInternal, "the lobby failed; its log says why")
}

// asProblem gives huma's own errors a code, and keeps the values of a body out of them.
func (s *server) asProblem(ctx huma.Context, _ string, body any) (any, error) {
	e, isError := body.(*huma.ErrorModel)
	if !isError {
		return body, nil
	}
	var faults []string
	for _, fault := range e.Errors[:min(len(e.Errors), maxDetails)] {
		faults = append(faults, strings.TrimPrefix(fault.Location+": "+fault.Message, ": "))
	}
	if faults == nil {
		faults = []string{e.Detail}
	}
	status, code := contractStatus(e.Status), protocol.CodeInternal
	switch status {
	case http.StatusUnprocessableEntity:
		code = protocol.CodeInvalidRequest
	case http.StatusRequestEntityTooLarge:
		code = protocol.CodeTooLarge
	case http.StatusRequestTimeout:
		code = protocol.CodeTimeout
	}
	p := httpd.Problemf(status, code, "%.1000s", strings.Join(faults, "; "))
	if op := ctx.Operation(); op.Tags[0] == "node" { // a node that cannot be heard strands its players
		s.Logger.Warn("a node's request is invalid", "route", op.OperationID, "node", ctx.Param("id"), "room", ctx.Param("room_id"), "error", p.Detail)
	}
	return p, nil
}

// contractStatus makes a body that cannot be parsed as invalid as any other.
func contractStatus(status int) int {
	if status == http.StatusBadRequest {
		return http.StatusUnprocessableEntity
	}
	return status
}
