package client

import (
	"context"
	"iter"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/playout"
)

// SessionOptions describes a [Session]. The zero value plays confirmed frames from a jitter buffer.
type SessionOptions struct {
	// Predict runs the game ahead of the room, so that the player's own input shows at
	// once, and rolls back when a frame proves a guess wrong. It needs a [game.Cloner].
	Predict bool
}

// Session runs a lockstep game, whose simulation is S and whose input is I, in a room.
// It steps the frames, sends the checksums and votes when the game ends. When the match is restored
// to an earlier frame, so is the simulation. Use it from one goroutine, and leave the room's frames and inputs to it.
type Session[S, I any] struct {
	room   *Room
	player *playout.Player
	began  time.Time
	over   bool
}

// NewSession starts the game's simulation, from the room's snapshot if it has one.
// Call it before reading a frame from the room or sending an input.
func NewSession[S, I any](room *Room, definition game.Definition, options SessionOptions) (*Session[S, I], error) {
	if room.match.Mode == StateSync {
		return nil, errSynced
	}
	room.mu.Lock()
	snapshot := room.ledger.Snapshot
	room.mu.Unlock()
	config := playout.Config{
		Spec: gamedef.Of(definition), Start: room.start, Snapshot: snapshot, Seat: room.match.Seat,
		Welcome: room.welcome, Predict: options.Predict, RoundTrip: room.Connection().RoundTrip,
	}
	if err := gamedef.Typed[S, I](config.Spec); err != nil {
		return nil, err
	}
	if room.spectator == "" {
		config.Uplink = room
	}
	player, err := playout.New(config)
	if err != nil {
		return nil, err
	}
	return &Session[S, I]{room: room, player: player, began: room.began}, nil
}

// Update steps the frames that are due, and returns what to draw. Call it once for each
// rendered frame. It never waits, and catches up by at most 1,024 frames in one call.
func (s *Session[S, I]) Update() game.View[S] {
	ended := s.room.life.Err() != nil
	s.read()
	view := s.player.Update(time.Since(s.began))
	if s.over = ended && s.player.Settled(); s.over {
		view = s.player.Final()
	}
	return playout.Typed[S](view)
}

func (s *Session[S, I]) read() {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	restored := s.player.Read(&s.room.ledger)
	if s.room.drained.raise(); restored { // it may have voted again
		s.room.writable.raise()
	}
}

// Over reports whether the last Update showed the room's last frame. [Room.Result] then says why.
func (s *Session[S, I]) Over() bool { return s.over }

// Views calls Update at an interval, until the session is over or ctx ends. It suits a
// program that has no render loop of its own.
func (s *Session[S, I]) Views(ctx context.Context, interval time.Duration) iter.Seq[game.View[S]] {
	return func(yield func(game.View[S]) bool) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for ctx.Err() == nil {
			view := s.Update()
			if !yield(view) || s.over {
				return
			}
			if view.Behind == 0 || s.player.Queued() == 0 {
				select {
				case <-ticker.C:
				case <-ctx.Done():
				}
			}
		}
	}
}

// Send queues an input for the next frame. It fails as [Room.Send] does.
func (s *Session[S, I]) Send(input I) error { return s.player.Send(input, time.Since(s.began)) }

// Autoplay sends what the game's [game.Bot] would. Call it after each Update; it
// asks the bot once a frame.
func (s *Session[S, I]) Autoplay() error { return s.player.Autoplay(time.Since(s.began)) }

// Confirmed is the latest state that no prediction has touched. Changing it is a desync, and
// a restore replaces it.
func (s *Session[S, I]) Confirmed() S { return s.player.Confirmed().State().(S) }

// Desynced reports whether the room has flagged this player's state as wrong. In a
// verified game with snapshots, closing the room and calling [Client.Rejoin] repairs it.
func (s *Session[S, I]) Desynced() bool { return s.player.Desynced() }
