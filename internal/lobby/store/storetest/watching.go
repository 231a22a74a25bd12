package storetest

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (f *fixture) replay(r store.Room, player store.PlayerID, want error) string {
	f.Helper()
	data, err := f.Replay(f.Context(), r.ID, player)
	f.refused(err, want)
	return string(data)
}

func (f *fixture) upload(r store.Room, data string) error {
	return f.SaveReplay(f.Context(), r.ID, r.Attempt().ID, []byte(data))
}

var watchingTests = map[string]func(*fixture){
	"a replay is for those who played, once the room has ended, for a while": func(f *fixture) {
		r := f.active()
		player := r.Seats[1].Player
		f.check(f.upload(r, "first\x00\xff"))
		f.replay(r, player, store.ErrNoReplay)
		f.check(f.report(r, finished(1, 2)))
		f.check(f.upload(r, "second"))
		f.equal([]string{f.replay(r, player, nil), f.replay(r, 0, nil)}, []string{"first\x00\xff", "first\x00\xff"})
		f.replay(r, f.login(), store.ErrUnknownRoom)

		f.pass(roomRetention / 2)
		f.sweep(0)
		f.replay(r, player, nil)
		f.pass(time.Second)
		f.sweep(0)
		f.replay(r, player, store.ErrNoReplay)
	},

	"only the attempt that was played has a replay": func(f *fixture) {
		abandoned := f.advance(f.reserve(f.group()), store.BeginAttempt)
		f.refused(f.upload(abandoned, "x"), store.ErrStaleAllocation)
		f.advance(abandoned, store.AbandonAttempt, store.BeginAttempt, store.Activate)
		voided := f.active()
		f.advance(voided, store.InterruptAbsent)
		for _, r := range []store.Room{abandoned, voided, {ID: "unknown"}} {
			f.refused(f.upload(r, "x"), store.ErrStaleAllocation)
		}
	},

	"a pass is for outsiders, while a room that allows them is active": func(f *fixture) {
		r, fan := f.active(), f.login()
		pass, err := f.Pass(f.Context(), r.ID, fan)
		f.check(err)
		f.equal(pass, protocol.Pass{
			RoomID: r.ID, Spectator: fan.String(), Key: r.Spectators().Key(fan.String()), DelayMS: 30_000, Entry: protocol.Entry{WebSocket: "ws://a"},
		})
		other := f.active()
		f.equal(other.Spectators().Key(fan.String()) == pass.Key, false)
		_, err = f.Pass(f.Context(), r.ID, r.Seats[0].Player)
		f.refused(err, store.ErrNotWatchable)

		f.check(f.report(r, finished(1, 2)))
		reserved := f.advance(f.reserve(f.group()), store.BeginAttempt)
		f.queue.Spectators.Limit = 0
		private := f.active()
		f.equal(private.Spectators(), protocol.Spectators{})
		for _, r := range []store.Room{r, reserved, private} {
			_, err = f.Pass(f.Context(), r.ID, fan)
			f.refused(err, store.ErrNotWatchable)
		}
	},
}
