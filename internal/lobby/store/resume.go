package store

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Causes of resuming. NodeLost, RoomAbsent and HandedOver make players allocating, or idle if their match cannot be resumed.
const (
	HandedOver Cause = protocol.CauseHandedOver
	// Resumed takes the place of Activated for a match that goes on.
	Resumed Cause = "resumed"

	ResumeLimit       Cause = protocol.CauseResumeLimit
	ResumeNoNode      Cause = protocol.CauseResumeNoNode
	CheckpointDamaged Cause = protocol.CauseCheckpointDamaged
)

// These bound a room's attempts, and so its row and its epochs.
const (
	// maxInterruptions counts handovers too, which resume.limit does not.
	maxInterruptions = 100
	// maxResumeTries is how many attempts one interruption gets. Nodes that refuse are tried again.
	maxResumeTries = 64
)

// Resume is what lets a room outlive its node. It is zero for a room whose nodes never saved it.
type Resume struct {
	// Key seals the checkpoints. It is forgotten when the room ends.
	Key string `json:"key,omitempty"`
	// Count is how often the room has gone back from active to reserved, and At when it last did.
	Count int       `json:"count,omitempty"`
	At    time.Time `json:"at,omitzero"`
	// Deadline is the reading of sweeps.listened by which it must be active again.
	Deadline time.Duration `json:"deadline,omitempty"`
	// Failure is why the room ended, if it had no attempt then whose End could say so.
	Failure Cause `json:"failure,omitempty"`
}

func (r *Resume) orNil() *Resume {
	if *r == (Resume{}) {
		return nil
	}
	return r
}

// Resuming reports whether the room's match was interrupted and waits for a node.
func (r *Room) Resuming() bool {
	return r.Resume.Count > 0 && (r.State == Reserved || r.State == Cancelling)
}

// Resuming reports whether the player waits for their interrupted match to go on.
func (p *Player) Resuming() bool {
	return p.State == protocol.Allocating && (p.Cause == NodeLost || p.Cause == RoomAbsent || p.Cause == HandedOver)
}

// played reports whether a live room has ever been active. It can then only finish or be void.
func (r *Room) played() bool { return r.State == Active || r.Resume.Count > 0 }

// Cause says why a room has ended, if it has and was ever sent to a node.
func (r *Room) Cause() Cause {
	if n := len(r.Attempts); n > 0 && r.Resume.Failure == "" && !r.State.Live() {
		return Cause(r.Attempts[n-1].End)
	}
	return r.Resume.Failure
}

// tries returns the attempts since the room was last active.
func (r *Room) tries() []Attempt {
	first := len(r.Attempts)
	for first > 0 && !r.Attempts[first-1].Played {
		first--
	}
	return r.Attempts[first:]
}

// Spurns reports whether a resuming room should go to any other node first: that one has let it down.
func (r *Room) Spurns(node string) bool {
	recent := r.Attempts[max(len(r.Attempts)-len(r.tries())-1, 0):]
	return slices.ContainsFunc(recent, func(a Attempt) bool { return a.Node == node })
}

// Epoch is the first that the room's last attempt may use, if it resumes the match.
func (r *Room) Epoch() uint32 { return uint32(len(r.Attempts)-1) * protocol.EpochsPerAttempt }

// letSave gives the room a key for an attempt on a node that can save it, unless resuming is turned off.
func (t *tx) letSave(r *Room, attempt *Attempt) {
	if attempt.Saves = r.Resume.Count > 0 || t.options.Resume.Limit > 0; attempt.Saves && r.Resume.Key == "" {
		r.Resume.Key = t.random() + t.random()
	}
}

// interrupt takes an active room from its node. It is reserved again if it can go on elsewhere, and void if not.
func (t *tx) interrupt(r *Room, why Cause) {
	switch {
	case !r.Attempt().Saves:
		t.endRoom(r, Void, why, protocol.Idle)
	case r.Resume.Count >= maxInterruptions, why != HandedOver && r.failures() >= t.options.Resume.Limit:
		r.endAttempt(string(why))
		t.endRoom(r, Void, ResumeLimit, protocol.Idle)
	default:
		t.undoPending(r)
		r.endAttempt(string(why))
		r.Backfill, r.Resume.Deadline = Backfill{}, t.timeListened()+t.options.Resume.Timeout
		r.Resume.Count, r.Resume.At = r.Resume.Count+1, t.now
		t.saveRoom(r, Reserved)
		t.eachSeated(r, func(_ int, p *Player) {
			p.Seat = nil
			t.move(p, protocol.Allocating, why)
		})
	}
}

// failures counts the interruptions that nobody planned.
func (r *Room) failures() (n int) {
	for _, a := range r.Attempts {
		if a.Played && a.End != "" && a.End != string(HandedOver) {
			n++
		}
	}
	return n
}

func (t *tx) timeListened() time.Duration {
	micros, _ := one(t, scanValue[int64], `SELECT `+listened)
	return time.Duration(micros) * time.Microsecond
}

// voidOverdue ends the rooms that no node has taken over in time. An attempt that is still open gave out no key, and heartbeats drop it.
func (t *tx) voidOverdue() {
	rooms := all(t, scanRoom, selectRooms+`WHERE state IN ('reserved', 'cancelling') AND resume IS NOT NULL ORDER BY id`)
	if rooms = slices.DeleteFunc(rooms, func(r Room) bool { return !r.Resuming() }); len(rooms) == 0 {
		return
	}
	now := t.timeListened()
	for _, r := range rooms {
		if now >= r.Resume.Deadline {
			t.endRoom(&r, Void, ResumeNoNode, protocol.Idle)
		}
	}
}

// endsUnplayed reports whether a result counts before its attempt is activated. A resumed
// match needs no players to turn out damaged, or to have ended where it was saved.
func (r *Room) endsUnplayed(result protocol.Result) bool {
	return r.Resuming() && (result.Outcome == protocol.Finished || result.Outcome == protocol.Void && result.Damaged)
}

// forfeitAbsent turns a resumed room's no-show into a loss for those who stayed away, who would
// otherwise escape unrated. The teams that have somebody left draw. If nobody came, it is void.
func (r *Room) forfeitAbsent(result *protocol.Result) {
	ranks, came := slices.Repeat([]int{2}, r.Setup.Teams), false
	for _, s := range r.Seats {
		if !s.Left && !slices.Contains(result.Absent, s.ID()) {
			ranks[s.Team], came = 1, came || !s.IsBot()
		}
	}
	if result.Outcome = protocol.Void; came {
		result.Outcome, result.Ranks, result.Forfeited = protocol.Finished, ranks, result.Absent
	}
	result.Absent = nil
}
