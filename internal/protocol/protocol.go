// Package protocol holds the JSON messages of the player API and of the node
// protocol. The lobby, the node and the client share them; the struct tags also
// feed the lobby's validation and its OpenAPI document.
package protocol

import "fmt"

// Code names the cause of an error. Codes are stable; the text beside them is not.
type Code string

// Codes of any route.
const (
	CodeInvalidRequest   Code = "invalid_request"
	CodeUnauthenticated  Code = "unauthenticated"
	CodeOriginNotAllowed Code = "origin_not_allowed"
	CodeTLSRequired      Code = "tls_required"
	CodeNotFound         Code = "not_found"
	CodeMethodNotAllowed Code = "method_not_allowed"
	CodeTooLarge         Code = "too_large"
	CodeTimeout          Code = "timeout"
	CodeRateLimited      Code = "rate_limited"
	CodeUnavailable      Code = "unavailable"
	CodeInternal         Code = "internal"
)

// Codes of the lobby.
const (
	CodeUnknownQueue    Code = "unknown_queue"
	CodeUnknownPlayer   Code = "unknown_player"
	CodeUnknownNode     Code = "unknown_node"
	CodeUnknownRoom     Code = "unknown_room"
	CodeNoReplay        Code = "no_replay"
	CodeNotWatchable    Code = "not_watchable"
	CodeNameNotAllowed  Code = "name_not_allowed"
	CodeLoginDisabled   Code = "login_disabled"
	CodeCursorExpired   Code = "cursor_expired"
	CodeInRoom          Code = "in_room"
	CodeBanned          Code = "banned"
	CodeRoomEnded       Code = "room_ended"
	CodeQueueFull       Code = "queue_full"
	CodeNodeIDTaken     Code = "node_id_taken"
	CodeStaleAllocation Code = "stale_allocation"
)

// Codes with which a node refuses a create.
const (
	CodeFull        Code = "full"
	CodeDraining    Code = "draining"
	CodeUnsupported Code = "unsupported"
	CodeStaleStamp  Code = "stale_stamp"
	CodeFenced      Code = "fenced"
)

// Problem is an RFC 9457 problem document, and the error that stands for one.
type Problem struct {
	Status int    `json:"status" doc:"The HTTP status"`
	Title  string `json:"title" doc:"The status in words"`
	Code   Code   `json:"code" doc:"The stable name of the cause"`
	Detail string `json:"detail" doc:"The cause, for people"`
}

func (p *Problem) Error() string { return fmt.Sprintf("%s: %s", p.Code, p.Detail) }
