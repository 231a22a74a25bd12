package protocol

import "slices"

// Limits of checkpoints. Bytes are counted before base64.
const (
	// MaxCheckpointBytes is the most bytes of pieces and states in one PUT /v1/checkpoints, and
	// MaxCheckpoints the most rooms. They bound how long one request holds the store's writer.
	MaxCheckpointBytes = 4 << 20
	MaxCheckpoints     = 512
	// MaxCheckpointPieces is the most pieces in one request.
	MaxCheckpointPieces = 16_384
	// MaxRoomLog and MaxRoomPieces bound all the pieces that the lobby keeps for one room.
	MaxRoomLog    = 32 << 20
	MaxRoomPieces = 1 << 18
)

// Codes that refuse a spectator's pass.
const (
	// CodeResuming is for a match that is between two nodes. Ask again.
	CodeResuming Code = "resuming"
	// CodeRoomVoid comes with the VoidReason as its detail.
	CodeRoomVoid Code = "room_void"
)

// EpochsPerAttempt is how many epochs each attempt has to itself, so that a node can begin one at each restart without asking.
const EpochsPerAttempt = 1 << 16

// Resumes reports whether the list has the game at that logic version, and can save and restore it.
func (gs Games) Resumes(name string, logicVersion int) bool {
	return slices.ContainsFunc(gs, func(g Game) bool { return g.Resumable && g.is(name, logicVersion) })
}

// Resume is in the Create of a room that another attempt has been playing.
type Resume struct {
	// Epoch is the first of this attempt's, and above any that an earlier attempt can reach. A new room begins at 0.
	Epoch uint32 `json:"epoch"`
	// Left names the players whom the lobby has freed, joiners among them. They have no key, and stay gone whatever the checkpoint says.
	Left []string `json:"left,omitempty"`
	// Joiners are all who were given a leaver's seat, in order. One whom the checkpoint does not know is an awaited Backfill.
	Joiners []ResumedJoiner `json:"joiners,omitempty"`
}

// ResumedJoiner is a Backfill that an earlier attempt took, with a new key.
type ResumedJoiner struct {
	BackfillID string `json:"backfill_id"`
	Seat       int    `json:"seat"`
	Player     Seat   `json:"player"`
}

// Checkpoint is what the lobby keeps of a match. It answers
// GET /v1/rooms/{room_id}/checkpoint?allocation_id=ID, and is empty if no node has sent any.
type Checkpoint struct {
	Epoch  uint32   `json:"epoch" doc:"That of the last update"`
	Pieces [][]byte `json:"pieces,omitempty" doc:"Opaque, and all needed"`
	State  []byte   `json:"state,omitempty" doc:"Opaque; it replaces the one before, which stays if this is missing"`
}

// Bytes is the size of the pieces and the state.
func (c *Checkpoint) Bytes() int {
	bytes := len(c.State)
	for _, piece := range c.Pieces {
		bytes += len(piece)
	}
	return bytes
}

// CheckpointUpdate is what is new in one room. The lobby takes it if From is not past the pieces that it has, and
// either the epoch is later, so that it replaces everything from From on, or it is the same and reaches at least as far.
type CheckpointUpdate struct {
	RoomID       string `json:"room_id"`
	AllocationID string `json:"allocation_id"`
	From         int    `json:"from" doc:"How many pieces come before these"`
	Checkpoint
	Handover bool `json:"handover,omitempty" doc:"The match is frozen at the last of these pieces, and should go on at another node"`
	Forgo    bool `json:"forgo,omitempty" doc:"The match can no longer be saved, so it must not be resumed from what the lobby has"`
}

// Checkpoints is the body of PUT /v1/checkpoints.
type Checkpoints struct {
	Rooms []CheckpointUpdate `json:"rooms"`
}

// CheckpointState is the lobby's word on one CheckpointUpdate.
type CheckpointState string

// The states.
const (
	// CheckpointKept says what is on disk now. If that is less than the node has, it goes on from there.
	CheckpointKept CheckpointState = "kept"
	// CheckpointEarly is for an attempt that is not activated yet. Nothing was stored.
	CheckpointEarly CheckpointState = "early"
	// CheckpointUnwanted is for a room that will not be resumed, such as one past MaxRoomLog. It plays on, and need send no more.
	CheckpointUnwanted CheckpointState = "unwanted"
	// CheckpointStale is for an allocation that does not count, as after its handover. It must be closed, with no result.
	CheckpointStale CheckpointState = "stale"
)

// CheckpointAck answers one CheckpointUpdate.
type CheckpointAck struct {
	State  CheckpointState `json:"state" enum:"kept,early,unwanted,stale"`
	Epoch  uint32          `json:"epoch" doc:"If kept: that of the last update that was taken"`
	Pieces int             `json:"pieces" doc:"If kept: how many the lobby has"`
}

// CheckpointAcks answers Checkpoints, in the same order.
type CheckpointAcks struct {
	Rooms []CheckpointAck `json:"rooms"`
}

// Why a match was interrupted, and why it was not resumed. Each is a Status's cause.
const (
	CauseNodeLost   = "node_lost"
	CauseRoomAbsent = "room_absent"
	CauseHandedOver = "handed_over"

	CauseResumeLimit       = "resume_limit"
	CauseResumeNoNode      = "resume_no_node"
	CauseCheckpointDamaged = "checkpoint_damaged"
)

// VoidReason says in words why a match is void, given the cause that made its players idle. It is empty for any other cause.
func VoidReason(cause string) string { return voidReasons[cause] }

var voidReasons = map[string]string{
	"void":                 "the match's node ended it without a result",
	"operator_void":        "an operator ended the match",
	CauseNodeLost:          "the match's node was lost, and this match cannot be resumed",
	CauseRoomAbsent:        "the match's node restarted without it, and this match cannot be resumed",
	CauseHandedOver:        "the match's node was shut down, and this match cannot be resumed",
	CauseResumeLimit:       "the match was interrupted too often",
	CauseResumeNoNode:      "the match was interrupted, and no node could take it over in time",
	CauseCheckpointDamaged: "the match was interrupted, and what was saved of it could not be restored",
}
