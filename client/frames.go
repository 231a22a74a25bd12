package client

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// Snapshot returns the state to begin from and the number of its frame, if the player
// restarted in a game that has snapshots. The room's frames then follow that one.
func (r *Room) Snapshot() (state []byte, frame int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ledger.Snapshot.State), int(r.ledger.Snapshot.Frame)
}

// Send queues an input for the next frame with space for it. It copies data and never waits.
func (r *Room) Send(data []byte) error {
	if r.match.Mode == StateSync {
		return errSynced
	}
	if len(data) > MaxInput {
		return fmt.Errorf("the input has %d bytes; the limit is %d", len(data), MaxInput)
	}
	return r.submit(func() error { return r.ledger.Send(data) })
}

// Checksum gives this player's word on the state after a frame, never a predicted one.
// Send one after each frame whose number is a multiple of the match's ChecksumEvery,
// and after the game's last.
func (r *Room) Checksum(frame int, sum uint32) error {
	return ignoreOver(r.submit(func() error { return r.ledger.Checksum(frame, sum) }))
}

// Vote gives this player's word on the result: a rank for each team, 1 being best
// and equal a draw. A relay match ends when more than half of its players agree. A vote
// is final, and one that comes after the others have decided is not an error.
func (r *Room) Vote(ranks ...int) error {
	if r.match.Mode == StateSync {
		return errSynced
	}
	if err := gamedef.CheckRanks(ranks, r.match.Teams); err != nil {
		return err
	}
	return ignoreOver(r.submit(func() error { return r.ledger.Vote(ranks) }))
}

// Poll returns the next frame if it has arrived. It suits a game's own loop.
//
// When a match is restored to a moment that the game has passed, the frames begin again: at number 1,
// or after the [Room.Snapshot]. The game then starts over from a new state, and votes again at its end.
func (r *Room) Poll() (frame Frame, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	next, ok := r.ledger.Next()
	if r.drained.raise(); r.ledger.Unread() > 0 {
		r.readable.raise()
	}
	return newFrame(next), ok
}

// Behind is how many frames have arrived and are unread. While a game catches up, it need not draw or send.
func (r *Room) Behind() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ledger.Unread()
}

// Next waits for the next frame. After the last one it returns [ErrOver].
func (r *Room) Next(ctx context.Context) (Frame, error) {
	for ctx.Err() == nil {
		ended := r.life.Err() != nil
		if frame, ok := r.Poll(); ok {
			return frame, nil
		}
		if ended {
			return Frame{}, context.Cause(r.life)
		}
		select {
		case <-r.readable:
		case <-r.life.Done():
		case <-ctx.Done():
		}
	}
	return Frame{}, ctx.Err()
}

// Frames yields the frames until the match, the room or ctx ends. Result then says which.
func (r *Room) Frames(ctx context.Context) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for {
			if frame, err := r.Next(ctx); err != nil || !yield(frame) {
				return
			}
		}
	}
}
