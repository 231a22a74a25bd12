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
	// A room that has been played only loses its attempt.
	RollBack Step = "roll_back"
	// ExpireReadyCheck rolls back a room that some player has not accepted.
	ExpireReadyCheck Step = "expire_ready_check"
	// InterruptAbsent takes an active room from a node that does not have it.
	InterruptAbsent Step = "interrupt_absent"
)

// Transition is one step for one version of a room.
type Transition struct {
	Room    string
	Version int64
	Step    Step
	// Seat applies the step to the room's pending seat.
	Seat bool

	Node, Stamp string         // for BeginAttempt
	Saves       bool           // for BeginAttempt: the node can save and resume the game
	Why         string         // for AbandonAttempt
	Entry       protocol.Entry // for Activate
}

// Advance is a compare-and-swap: it takes the step only if the room is still at
// that version, this lobby drives it and the step is legal there. Either way it publishes the room as stored.
func (s *Store) Advance(ctx context.Context, tr Transition) (swapped bool, err error) {
	err = s.work(ctx, func(t *tx) error {
		r, _ := t.room(tr.Room)
		r.ID = tr.Room // a room that retention removed is published with no state
		if swapped = r.Version == tr.Version && t.leases().Drives(&r) && t.advance(&r, tr); !swapped {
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
	case tr.Step == BeginAttempt && unplaced && r.Resuming() && len(r.tries()) >= maxResumeTries:
		t.endRoom(r, Void, ResumeNoNode, protocol.Idle)
	case tr.Step == BeginAttempt && unplaced && !r.AwaitsReady() && (tr.Saves || !r.Resuming()):
		t.beginAttempt(r, tr)
	case tr.Step == AbandonAttempt && attempted:
		t.abandonAttempt(r, tr.Why)
	case tr.Step == Activate && attempted:
		t.activate(r, tr.Entry)
	case tr.Step == BeginCancel && attempted:
		t.saveRoom(r, Cancelling)
	case tr.Step == RollBack && (unplaced && !r.Resuming() || r.State == Cancelling):
		t.rollBack(r)
	case tr.Step == ExpireReadyCheck && r.AwaitsReady():
		t.failReadyCheck(r, NotReady, Seat.unready)
	case tr.Step == InterruptAbsent && r.State == Active:
		t.interrupt(r, RoomAbsent)
	default:
		return false
	}
	return true
}

func (t *tx) beginAttempt(r *Room, tr Transition) {
	attempt := Attempt{ID: t.random(), Node: tr.Node, Stamp: tr.Stamp, At: t.now, Secret: t.random()}
	attempt.Keys = make([]string, len(r.Seats))
	for i, seat := range r.Seats {
		if !seat.IsBot() && !seat.Left {
			attempt.Keys[i] = t.random()
		}
	}
	if tr.Saves {
		t.letSave(r, &attempt)
	}
	if r.Resuming() { // one that an earlier attempt sent ahead of its result would stand in the way of this one's
		t.exec(`DELETE FROM replays WHERE room_id = $1`, r.ID)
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

func (t *tx) rollBack(r *Room) {
	if r.Resuming() {
		t.abandonAttempt(r, "cancelled")
	} else {
		t.endRoom(r, RolledBack, RoomUndone, protocol.Queued)
	}
}

func (t *tx) activate(r *Room, entry protocol.Entry) {
	attempt := &r.Attempts[len(r.Attempts)-1]
	attempt.Entry, attempt.Played = entry, true
	t.saveRoom(r, Active)
	cause := Activated
	if r.Resume.Count > 0 {
		cause = Resumed
	}
	t.eachSeated(r, func(seat int, p *Player) { t.handKey(r, seat, p, cause) })
}

// handKey tells the player of Seats[i] how to enter an active room.
func (t *tx) handKey(r *Room, i int, p *Player, cause Cause) {
	seat, attempt := r.Seats[i], r.Attempt()
	p.Seat = &protocol.Room{
		ID: r.ID, Seat: r.Place(i), Team: seat.Team, Role: seat.Role, Region: r.Setup.Region, Late: seat.Late != nil,
		Key: attempt.Keys[i], Entry: attempt.Entry, Resumes: r.Resume.Count,
	}
	t.move(p, protocol.Matched, cause)
}
