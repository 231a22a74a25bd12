package room

import (
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// spectatorPace is the most messages that a spectator gets in one tick, so that a
// crowd of latecomers cannot make the next tick late. It is still 256 times the game's speed.
const spectatorPace = 256

// spectator is a connection that only watches.
type spectator struct {
	join wire.Join
	conn Conn
	feed func(send func([]byte) bool) (caughtUp bool) // nil for one who came while the room holds still
}

// watch seats a spectator, in place of an older connection with the same pass.
func (r *Room) watch(conn Conn, join wire.Join) (err error) {
	watcher := spectator{join: join, conn: conn}
	var greeting wire.Message
	if r.hold != nil {
		greeting = r.notice()
	} else {
		greeting = wire.Welcome{Started: r.started, Epoch: r.saving.epoch, Keep: r.rewind(&join)}
		if watcher.feed, err = r.match.Watch(join); err != nil {
			return err
		}
	}
	r.dismissSpectators(replaced, func(s spectator) bool { return s.join.Spectator == join.Spectator })
	if limit := r.config.Spectators; len(r.spectators) >= limit {
		return wire.Refusef(wire.Full, "the room has its limit of %d spectators", limit)
	}
	r.spectators = append(r.spectators, watcher)
	r.config.Logger.Debug("spectator connected", "player", join.Spectator, "frames", join.Frames)
	conn.Send(&r.batch, greeting.Append(nil))
	return nil
}

// handleSpectator takes an event of a connection without a seat. After its Join, any ends it.
func (r *Room) handleSpectator(e event) {
	if join, ok := e.message.(wire.Join); ok {
		if err := r.watch(e.conn, join); err != nil {
			e.conn.Close(refusalOf(err).Append(nil))
		}
		return
	}
	var last []byte
	if e.message != nil {
		last = wire.Refusef(wire.Malformed, "a spectator may send nothing").Append(nil)
	}
	r.dismissSpectators(last, func(s spectator) bool { return s.conn == e.conn })
}

// feedSpectators sends each what is due, and the End after the last of it.
func (r *Room) feedSpectators() {
	if len(r.spectators) == 0 {
		return
	}
	defer r.batch.Flush()
	r.dismissSpectators(r.end, func(s spectator) bool {
		sent := 0
		return s.feed(func(message []byte) bool {
			sent++
			return sent <= spectatorPace && s.conn.Send(&r.batch, message)
		}) && r.end != nil
	})
}

func (r *Room) dismissSpectators(last []byte, goes func(spectator) bool) {
	r.spectators = slices.DeleteFunc(r.spectators, func(s spectator) bool {
		gone := goes(s)
		if gone {
			s.conn.Close(last)
		}
		return gone
	})
}
