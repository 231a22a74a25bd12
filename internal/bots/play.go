package bots

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
)

// surrenderGrace is how long an interrupted bot tries to free its room.
const surrenderGrace = 2 * time.Second

// play takes one bot through one match.
func (r *run) play(ctx context.Context, player *bot) {
	queued := time.Now()
	room, err := player.Play(ctx, player.ticket)
	if err != nil {
		r.abort(err) // without this bot, another has no opponent
		return
	}
	defer func() { room.Close() }()
	r.tally.seated(time.Since(queued))
	match := room.Match()
	if seats := len(match.Seats); r.Players%seats != 0 {
		r.abort(fmt.Errorf("a room of queue %q takes %d players, so some of %d would be left out; use a multiple of %[2]d", r.Queue, seats, r.Players))
	}

	var seen string
	switch i := slices.IndexFunc(r.Games, func(d game.Definition) bool { return d.Name() == match.Game && hasBot(gamedef.Of(d)) }); {
	case i >= 0:
		room, err = r.simulate(ctx, player, room, r.Games[i])
	case match.Mode != client.Relay:
		r.abort(fmt.Errorf("queue %q plays %q, for which this program has no bot; run the bots from the game's own server, and give the game a bot", r.Queue, match.Game))
	default:
		r.impair(player, room, nil)
		seen, err = r.relay(ctx, room)
	}
	var counted client.Status
	if err == nil || errors.Is(err, client.ErrRoomGone) {
		counted, err = room.Counted(ctx)
	}
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), surrenderGrace)
		defer cancel()
		_ = room.Surrender(ctx) // failing that, the bot forfeits
		return
	}
	r.tally.connected(match.RoomID, room.Connection())
	r.tally.played(match.RoomID, counted.Cause, seen, err)
	_ = r.bar.Add(1)
}

// impair starts what the network is to do to a bot while it is in a room.
func (r *run) impair(player *bot, room *client.Room, restart func()) {
	if r.Rebind > 0 {
		go player.roam(room, r.Rebind, r.tally.rebound)
	}
	if r.Disconnect > 0 {
		go player.disturb(room, r.Disconnect, r.tally.disconnected, restart)
	}
}

// simulate lets a game's own bot play, and returns the last room that it was in. A room
// is closed only in order to restart, with nothing kept.
func (r *run) simulate(ctx context.Context, player *bot, room *client.Room, definition game.Definition) (*client.Room, error) {
	for {
		play := r.playLockstep
		if room.Match().Mode == client.StateSync {
			play = r.playState
		}
		r.impair(player, room, room.Close)
		if err := play(ctx, room, definition); err != nil {
			return room, err
		}
		result, err := room.Result(ctx)
		if i := slices.IndexFunc(result.Flags, func(f game.Flag) bool { return f.Seat == room.Match().Seat }); i >= 0 {
			return room, fmt.Errorf("seat %d was flagged: %s at frame %d", result.Flags[i].Seat, result.Flags[i].Offence, result.Flags[i].Frame)
		}
		if !errors.Is(err, client.ErrClosed) {
			return room, err
		}
		rejoined, err := player.Rejoin(ctx)
		if err != nil {
			return room, err
		}
		room = rejoined
	}
}

func hasBot(spec gamedef.Spec) bool { return spec.Rules.Bot || spec.State.Bot != nil }

func (r *run) playLockstep(ctx context.Context, room *client.Room, definition game.Definition) error {
	session, err := client.NewSession[any, any](room, definition, client.SessionOptions{})
	if err != nil {
		r.abort(err)
		return err
	}
	frame := 0
	for view := range session.Views(ctx, time.Second/time.Duration(room.Match().FrameRate)) {
		if view.Frame != frame {
			frame = view.Frame
			r.tally.progressed()
		}
		_ = session.Autoplay() // it fails only without a connection, and Result says why
	}
	if session.Desynced() {
		return fmt.Errorf("seat %d was flagged: desync before frame %d", room.Match().Seat, frame)
	}
	return nil
}

func (r *run) playState(ctx context.Context, room *client.Room, definition game.Definition) error {
	session, err := client.NewStateSession(room, definition)
	if err == nil {
		shown := time.Duration(0)
		for scene := range session.Updates(ctx, time.Second/time.Duration(room.Match().FrameRate)) {
			if scene.Time() != shown {
				shown = scene.Time()
				r.tally.progressed()
			}
			if err = session.Autoplay(); err != nil {
				break
			}
		}
	}
	if err != nil {
		r.abort(err)
	}
	return err
}
