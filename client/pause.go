package client

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// stallLimit is for how long frames or updates may be overdue before the player is told. The connection
// is kept, since it is also the quickest way to learn that the network or the node is back.
const stallLimit = 750 * time.Millisecond

// PauseReason is why play stands still.
type PauseReason string

// The reasons.
const (
	// Reconnecting means that the node is silent or out of reach, or that the match is moving to another.
	Reconnecting PauseReason = "reconnecting"
	// Waiting means that the match was restored, and holds still until its players are back.
	Waiting PauseReason = "waiting"
	// Counting means that the node has ended the match, and the lobby has yet to agree.
	Counting PauseReason = "counting"
)

// Pause is something to tell the player. The room gets over it by itself.
type Pause struct {
	Reason PauseReason
	// Awaited lists the seats whose players are not back, while Waiting.
	Awaited []int
	// Left is how much longer the room waits for them, or zero if no deadline runs.
	Left time.Duration
}

// Pause reports whether play stands still now, and why. It is cheap enough for each rendered frame.
func (r *Room) Pause() (_ Pause, paused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	interval := time.Second / time.Duration(r.start.FrameRate)
	switch {
	case r.life.Err() != nil:
	case r.ending:
		return Pause{Reason: Counting}, true
	case r.hold.Still:
		return Pause{Reason: Waiting, Awaited: slices.Clone(r.hold.Awaited), Left: max(0, time.Until(r.holdUntil))}, true
	case !r.connected || !r.flowedAt.IsZero() && time.Since(r.flowedAt) > interval+stallLimit:
		return Pause{Reason: Reconnecting}, true
	}
	return Pause{}, false
}

// holdStill notes a Hold. The caller holds mu.
func (r *Room) holdStill(hold wire.Hold) {
	r.hold, r.holdUntil, r.flowedAt = hold, time.Now().Add(time.Duration(hold.WaitMS)*time.Millisecond), time.Time{}
	r.guest = nil
	r.ledger.Hold(hold.Still)
}

// leaveHold sends a surrender that would otherwise wait for the other players, since nothing is written before the Welcome.
func (r *Room) leaveHold() {
	r.mu.Lock()
	guest, surrendered := r.guest, r.surrendered
	r.mu.Unlock()
	if guest != nil && surrendered {
		_ = guest.write(wire.Leave{}.Append(nil)) // the next connection sends it again
	}
}
