package store

import (
	"context"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Step is a way in which allocation moves a room.
type Step string

// The steps.
const (
	// BeginAttempt gives a reserved room with no attempt a new one, with new keys.
	BeginAttempt Step = "begin_attempt"
	// AbandonAttempt ends a reserved room's attempt, so that it can try another node.
	AbandonAttempt Step = "abandon_attempt"
	// Activate makes a reserved room's attempt the one that is played, and hands out its keys.
	Activate Step = "activate"
	// BeginCancel rules out that a reserved room is ever activated.
	BeginCancel Step = "begin_cancel"
	// RollBack queues the players of a room that is cancelling, or reserved with no attempt.
	RollBack Step = "roll_back"
	// ExpireReadyCheck rolls back a room that some player has not accepted.
	ExpireReadyCheck Step = "expire_ready_check"
	// VoidAbsent ends an active room that its node does not have.
	VoidAbsent Step = "void_absent"
)

// Transition is one step for one version of a room.
type Transition struct {
	Room    string
	Version int64
	Step    Step
	// Seat applies the step to the room's pending seat.
	Seat bool

	Node, Stamp string         // for BeginAttempt
	Why         string         // for AbandonAttempt
	Entry       protocol.Entry // for Activate
}

// Advance is a compare-and-swap: it takes the step only if the room is still at
// that version and the step is legal there. Either way it publishes the room as stored.
func (s *Store) Advance(ctx context.Context, tr Transition) (swapped bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		r, _ := t.room(tr.Room)
		r.ID = tr.Room // a room that retention removed is published with no state
		if swapped = r.Version == tr.Version && t.advance(&r, tr); !swapped {
			t.publishRoom(r)
		}
		return nil
	})
	return swapped && err == nil, err
}

func (t *tx) advance(r *Room, tr Transition) (legal bool) {
	if tr.Seat {
		return t.advanceSeat(r, tr)
	}
	attempted := r.State == Reserved && r.Attempt().ID != ""
	unplaced := r.State == Reserved && !attempted
	switch {
	case tr.Step == BeginAttempt && unplaced && !r.AwaitsReady():
		t.beginAttempt(r, tr.Node, tr.Stamp)
	case tr.Step == AbandonAttempt && attempted:
		t.abandonAttempt(r, tr.Why)
	case tr.Step == Activate && attempted:
		t.activate(r, tr.Entry)
	case tr.Step == BeginCancel && attempted:
		t.saveRoom(r, Cancelling)
	case tr.Step == RollBack && (unplaced || r.State == Cancelling):
		t.endRoom(r, RolledBack, RoomUndone, protocol.Queued)
	case tr.Step == ExpireReadyCheck && r.AwaitsReady():
		t.failReadyCheck(r, NotReady, Seat.unready)
	case tr.Step == VoidAbsent && r.State == Active:
		t.endRoom(r, Void, RoomAbsent, protocol.Idle)
	default:
		return false
	}
	return true
}

func (t *tx) beginAttempt(r *Room, node, stamp string) {
	attempt := Attempt{ID: t.random(), Node: node, Stamp: stamp, At: t.now, Secret: t.random()}
	attempt.Keys = make([]string, len(r.Seats))
	for i, seat := range r.Seats {
		if !seat.IsBot() {
			attempt.Keys[i] = t.random()
		}
	}
	r.Attempts = append(r.Attempts, attempt)
	t.saveRoom(r, Reserved)
}

func (t *tx) abandonAttempt(r *Room, why string) {
	if why == "" {
		why = "abandoned"
	}
	r.endAttempt(why)
	t.saveRoom(r, Reserved)
}

func (t *tx) activate(r *Room, entry protocol.Entry) {
	r.Attempts[len(r.Attempts)-1].Entry = entry
	t.saveRoom(r, Active)
	t.eachSeated(r, func(seat int, p *Player) { t.handKey(r, seat, p) })
}

// handKey tells the player of Seats[i] how to enter an active room.
func (t *tx) handKey(r *Room, i int, p *Player) {
	seat, attempt := r.Seats[i], r.Attempt()
	p.Seat = &protocol.Room{
		ID: r.ID, Seat: r.Place(i), Team: seat.Team, Role: seat.Role, Region: r.Setup.Region, Late: seat.Late != nil,
		Key: attempt.Keys[i], Entry: attempt.Entry,
	}
	t.move(p, protocol.Matched, Activated)
}
