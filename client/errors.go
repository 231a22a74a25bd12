package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/internal/failover"
	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

var (
	// ErrCancelled ends Play when another call or device cancels its ticket.
	ErrCancelled = errors.New("the ticket was cancelled")
	// ErrOver is returned by a Room whose match has ended. See [Room.Result].
	ErrOver = errors.New("the match is over")
	// ErrClosed is returned by a Room after Close.
	ErrClosed = errors.New("the room is closed")
	// ErrRoomGone means that the match ended while the player was disconnected.
	// [Room.Counted] tells what became of it.
	ErrRoomGone = errors.New("the room is gone")
	// ErrSpectator is returned by whatever would send something to a room that is only watched.
	ErrSpectator = playout.ErrSpectator
	// ErrBacklog is returned by Send while 256 inputs have not come back in a frame.
	ErrBacklog = playout.ErrBacklog
)

// Error is a refusal by the lobby or by a room.
type Error struct {
	// Status is the lobby's HTTP status, or zero for a room.
	Status int
	// Code is stable. The lobby's include "unknown_queue", "in_room", "queue_full"
	// and "invalid_request"; a room's are "replaced", "bad_version", "malformed", "full" and
	// "no_transport", and for chat "rate_limited" and "invalid_chat".
	// It is empty if something other than Skirmish answered.
	Code   string
	Detail string
	// RetryAfter is how long the lobby or the room asked the client to wait, if it did.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s", cmp.Or(e.Code, "HTTP "+strconv.Itoa(e.Status)), e.Detail)
}

// codes gives this package's own errors the codes that the TypeScript SDK has for them.
var codes = []struct {
	err  error
	code string
}{
	{ErrCancelled, "cancelled"}, {ErrOver, "over"}, {ErrClosed, "closed"},
	{ErrRoomGone, "room_gone"}, {ErrSpectator, "spectator"}, {ErrBacklog, "backlog"},
}

// Code returns the code of the [Error] in err's chain, that of one of this package's own errors
// ("cancelled", "over", "closed", "room_gone", "spectator" or "backlog"), or else "".
func Code(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	for _, own := range codes {
		if errors.Is(err, own.err) {
			return own.code
		}
	}
	return ""
}

func newError(response *http.Response, body []byte) *Error {
	var problem protocol.Problem
	_ = json.Unmarshal(body, &problem) // a proxy's page leaves it empty
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return &Error{
		Status:     response.StatusCode,
		Code:       string(problem.Code),
		Detail:     cmp.Or(problem.Detail, http.StatusText(response.StatusCode)),
		RetryAfter: time.Duration(seconds) * time.Second,
	}
}

// roomError turns a room's refusal into what the caller sees.
func roomError(refusal wire.Refusal) error {
	code := "refused"
	switch refusal.Code {
	case wire.Denied:
		return ErrRoomGone
	case wire.Flooded, wire.Moved:
		return errors.New(refusal.Reason) // a new connection cures it
	case wire.BadVersion:
		code = "bad_version"
	case wire.Malformed:
		code = "malformed"
	case wire.Replaced:
		code = "replaced"
	case wire.Full:
		code = "full"
	}
	return &Error{Code: code, Detail: refusal.Reason}
}

// sameEverywhere reports whether another lobby would refuse the call too.
func sameEverywhere(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && !failover.Local(refusal.Status, protocol.Code(refusal.Code))
}

// passing reports whether the same call may succeed later.
func passing(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status >= http.StatusInternalServerError ||
			refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusRequestTimeout
	}
	return !errors.Is(err, ErrRoomGone)
}
