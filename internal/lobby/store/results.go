package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// maxReason is how many characters of a result's reason are kept. A long one is no cause to refuse the result.
const maxReason = 256

// Report takes a node's result. The room's end, the ratings and the freed seats
// are one transaction, and a repeat changes nothing. A result for a room that
// is still reserved abandons that attempt and is refused, since nobody had its keys,
// unless it ends a resumed match that needed no more play.
func (s *Store) Report(ctx context.Context, roomID string, result protocol.Result) error {
	needs := func(t *tx) {
		r, _ := t.recent.room(roomID)
		t.askStandings(&r)
	}
	return s.submit(ctx, &write{needs: needs, op: func(t *tx) error {
		r, err := t.room(roomID)
		switch {
		case err != nil:
			return fmt.Errorf("%w: the room is unknown", ErrStaleAllocation)
		case r.endedBy(result.AllocationID):
			return nil
		case result.AllocationID == "" || r.Attempt().ID != result.AllocationID:
			return fmt.Errorf("%w: it is not the current attempt of this %s room", ErrStaleAllocation, r.State)
		case r.endsUnplayed(result):
		case r.State == Reserved:
			t.abandonAttempt(&r, "early_result")
			fallthrough
		case r.State == Cancelling:
			return fmt.Errorf("%w: the attempt was never activated", ErrStaleAllocation)
		}
		if err := r.check(result); err != nil {
			return fmt.Errorf("%w: %w", ErrInvalidResult, err)
		}
		if result.Outcome == protocol.NoShow && r.Resume.Count > 0 {
			r.forfeitAbsent(&result)
		}
		dropOversized(&result)
		result.Reason = fmt.Sprintf("%.*s", maxReason, result.Reason)
		r.Result = &result
		if result.Outcome == protocol.Void && result.Damaged { // so its node knows nothing of who joined
			t.endRoom(&r, Void, CheckpointDamaged, protocol.Idle)
			return nil
		}
		t.unseatLatecomers(&r)
		t.settle(&r)
		return nil
	}})
}

func (r *Room) check(result protocol.Result) error {
	for _, id := range slices.Concat(result.Absent, result.Forfeited, flagged(result)) {
		if r.seatOf(id) < 0 {
			return fmt.Errorf("player %.64q has no seat in it", id)
		}
	}
	if seats := len(r.Starters()); len(result.Data) > seats {
		return fmt.Errorf("it has data for %d seats, and there are %d", len(result.Data), seats)
	}
	switch result.Outcome {
	case protocol.Finished:
		if len(result.Ranks) != r.Setup.Teams {
			return fmt.Errorf("it has %d ranks for %d teams", len(result.Ranks), r.Setup.Teams)
		}
		if best := slices.Min(result.Ranks); best < 1 {
			return fmt.Errorf("it has rank %d, and the best is 1", best)
		}
	case protocol.NoShow:
		if len(result.Absent) == 0 {
			return fmt.Errorf("%s names no absent player", protocol.NoShow)
		}
	case protocol.Void:
	default:
		return fmt.Errorf("outcome %.64q is unknown", result.Outcome)
	}
	return nil
}

// dropOversized costs a seat its data, and says so in the reason. Refusing the result would cost everyone the match.
func dropOversized(result *protocol.Result) {
	result.Data = slices.Clone(result.Data)
	for i, data := range result.Data {
		if len(data) > protocol.MaxSeatData {
			result.Data[i] = nil
			result.Reason = fmt.Sprintf("seat %d's data is dropped: it has %d bytes, and the limit is %d. %s", i, len(data), protocol.MaxSeatData, result.Reason)
		}
	}
}

// flagged names each flagged player once.
func flagged(result protocol.Result) (players []string) {
	for _, flag := range result.Flags {
		players = append(players, flag.PlayerID)
	}
	slices.Sort(players)
	return slices.Compact(players)
}

func (t *tx) settle(r *Room) {
	for _, id := range flagged(*r.Result) {
		t.exec(`UPDATE players SET disputed = disputed + 1 WHERE id = $1`, int64(r.Seats[r.seatOf(id)].Player))
	}
	if len(r.Result.Flags) > 0 {
		t.exec(`UPDATE rooms SET flagged = TRUE WHERE id = $1`, r.ID)
	}
	switch r.Result.Outcome {
	case protocol.Finished:
		t.rate(r)
		t.endRoom(r, Finished, Played, protocol.Idle)
	case protocol.NoShow:
		t.closeRoom(r, Void, NoShow)
		absent := map[PlayerID]Cause{}
		for _, id := range r.Result.Absent {
			absent[r.Seats[r.seatOf(id)].Player] = NoShow
		}
		if r.dodged() {
			t.coolDown(r, absent)
		}
		t.requeue(r, OthersAbsent, absent)
	case protocol.Void:
		t.endRoom(r, Void, Voided, protocol.Idle)
	}
}

// release frees a player who gave up a match that goes on. The result rates them later.
func (t *tx) release(roomID, playerID string) {
	r, _ := t.room(roomID)
	seat := r.seatOf(playerID)
	if !r.played() || seat < 0 || r.Seats[seat].Left || r.Seats[seat].IsBot() {
		return
	}
	r.Seats[seat].Left, r.Seats[seat].LeftAt = true, t.now
	t.saveRoom(&r, r.State)
	if p, _ := t.player(r.Seats[seat].Player); p.RoomID == r.ID {
		t.move(&p, protocol.Idle, Left)
	}
}
