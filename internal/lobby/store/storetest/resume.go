package storetest

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	resumeLimit   = 2
	resumeTimeout = 10 * time.Second
)

// saved is active, on a node that can resume its game.
func (f *fixture) saved() store.Room {
	f.Helper()
	f.nodesSave = true
	return f.active()
}

// moved interrupts an active room, and activates it again.
func (f *fixture) moved(r store.Room) store.Room {
	f.Helper()
	return f.advance(r, store.InterruptAbsent, store.BeginAttempt, store.Activate)
}

func playersOf(r store.Room) (ids []store.PlayerID) {
	for _, seat := range r.Seats {
		if !seat.IsBot() && !seat.Left {
			ids = append(ids, seat.Player)
		}
	}
	return ids
}

// voided wants a room void, its players told why and unrated, and the same cause in their history of matches.
func (f *fixture) voided(r store.Room, why store.Cause) {
	f.Helper()
	r = f.room(r.ID)
	f.equal([]any{r.State, r.Cause(), protocol.VoidReason(string(why)) != ""}, []any{store.Void, why, true})
	f.are(protocol.Idle, why, playersOf(r)...)
	_, err := f.Pass(f.Context(), r.ID, f.login())
	f.refused(err, store.ErrRoomVoid)
	f.equal(err.Error(), protocol.VoidReason(string(why)))
	for _, id := range playersOf(r) {
		match := f.matches(id, 1)[0]
		f.equal([]any{f.rating(id).Games, match.Outcome, match.Cause}, []any{0, protocol.Void, string(why)})
	}
}

var resumeTests = map[string]func(*fixture){
	"a lost node's room goes on with new keys, and only the new result counts": func(f *fixture) {
		old := f.saved()
		f.check(f.upload(old, "of a match that its node never reported"))
		f.loseNode()
		r := f.room(old.ID)
		f.equal([]any{r.State, r.Resuming(), len(r.Resume.Key), r.Resume.Key}, []any{store.Reserved, true, 64, old.Resume.Key})
		f.are(protocol.Allocating, store.NodeLost, playersOf(r)...)
		_, err := f.Pass(f.Context(), r.ID, f.login())
		f.refused(err, store.ErrResuming)
		f.refused(f.report(old, finished(1, 2)), store.ErrStaleAllocation)
		lease, err := f.beat("a", "one", 2, old.Attempt().ID)
		f.check(err)
		f.equal(lease.Drop, []string{old.Attempt().ID})

		r = f.advance(r, store.BeginAttempt, store.Activate)
		f.are(protocol.Matched, store.Resumed, playersOf(r)...)
		seat := f.player(r.Seats[0].Player).Seat
		f.equal([]any{seat.Resumes, seat.Key == old.Attempt().Keys[0], r.Epoch(), r.Resume.Key}, []any{1, false, uint32(protocol.EpochsPerAttempt), old.Resume.Key})
		f.refused(f.report(old, finished(1, 2)), store.ErrStaleAllocation)
		f.check(f.upload(r, "of the whole match"))
		f.check(f.report(r, finished(2, 1)))
		f.equal([]any{f.ratingsOf(r), f.replay(r, 0, nil), f.matches(r.Seats[0].Player, 1)[0].Resumes}, []any{[]float64{1484, 1516}, "of the whole match", 1})
	},

	"a node that did not announce resuming gets no key, and no interrupted room": func(f *fixture) {
		plain := f.active()
		f.equal(plain.Resume, store.Resume{})
		f.voided(f.advance(plain, store.InterruptAbsent), store.RoomAbsent)

		r := f.advance(f.saved(), store.InterruptAbsent)
		f.nodesSave = false
		f.equal(f.try(r, store.BeginAttempt), false)
	},

	"a resumed room never rolls back": func(f *fixture) {
		r := f.advance(f.saved(), store.InterruptAbsent)
		f.equal(f.try(r, store.RollBack), false)
		r = f.advance(r, store.BeginAttempt, store.BeginCancel, store.RollBack, store.BeginAttempt, store.BeginCancel)
		_, err := f.beat("a", "one", 1)
		f.check(err)
		f.sweep(0)
		f.sweep(lease)
		r = f.room(r.ID)
		f.equal([]any{r.State, r.Attempt().ID, r.Resume.Count}, []any{store.Reserved, "", 1})
		f.check(f.Void(f.Context(), r.ID, ""))
		f.voided(r, store.OperatorVoid)
	},

	"a room is resumed only so often, handovers aside": func(f *fixture) {
		r := f.saved()
		for range resumeLimit {
			r = f.moved(r)
		}
		f.equal(f.save(r, protocol.CheckpointUpdate{Handover: true}), stale)
		r = f.advance(f.room(r.ID), store.BeginAttempt, store.Activate)
		f.voided(f.advance(r, store.InterruptAbsent), store.ResumeLimit)
	},

	"a room that no node takes in time is void, by the sweeps' clock": func(f *fixture) {
		f.sweep(time.Hour)
		unplaced, unconfirmed := f.advance(f.saved(), store.InterruptAbsent), f.advance(f.saved(), store.InterruptAbsent, store.BeginAttempt)
		resumed, fresh := f.moved(f.saved()), f.reserve(f.group())
		f.pass(time.Hour)
		f.sweep(resumeTimeout - time.Millisecond)
		f.equal(f.room(unplaced.ID), unplaced)
		f.sweep(time.Millisecond)
		f.voided(unplaced, store.ResumeNoNode)
		f.voided(unconfirmed, store.ResumeNoNode)
		f.equal([]any{f.try(unconfirmed, store.Activate), f.room(resumed.ID), f.room(fresh.ID)}, []any{false, resumed, fresh})
	},

	"a room that is refused again and again is void": func(f *fixture) {
		r := f.advance(f.saved(), store.InterruptAbsent, store.BeginAttempt)
		for r.State.Live() {
			r = f.advance(r, store.AbandonAttempt, store.BeginAttempt)
		}
		f.voided(r, store.ResumeNoNode)
		f.equal(len(r.Attempts), 1+64)
	},

	"before its activation, a resumed room can only turn out damaged or over": func(f *fixture) {
		reserved := func() store.Room { return f.advance(f.saved(), store.InterruptAbsent, store.BeginAttempt) }
		damaged, over, closed := reserved(), reserved(), reserved()
		for range 2 {
			f.check(f.report(damaged, protocol.Result{Outcome: protocol.Void, Damaged: true}))
			f.check(f.report(over, finished(1, 2)))
			f.refused(f.report(closed, protocol.Result{Outcome: protocol.Void}), store.ErrStaleAllocation)
		}
		f.voided(damaged, store.CheckpointDamaged)
		f.equal([]any{f.ratingsOf(over), len(f.matches(over.Seats[0].Player, 5))}, []any{[]float64{1516, 1484}, 1})
		f.advance(f.room(closed.ID), store.BeginAttempt, store.Activate)
	},

	"whoever stays away from a resumed room forfeits": func(f *fixture) {
		one, both := f.moved(f.saved()), f.moved(f.saved())
		f.check(f.report(one, protocol.Result{Outcome: protocol.NoShow, Absent: []string{one.Seats[0].ID()}}))
		f.are(protocol.Idle, store.Played, playersOf(one)...)
		f.equal([]any{f.ratingsOf(one), f.room(one.ID).Result.Forfeited}, []any{[]float64{1484, 1516}, []string{one.Seats[0].ID()}})
		f.check(f.report(both, protocol.Result{Outcome: protocol.NoShow, Absent: []string{both.Seats[0].ID(), both.Seats[1].ID()}}))
		f.voided(both, store.Voided)
	},

	"leavers stay gone, joiners move along, and a pending seat is withdrawn": func(f *fixture) {
		f.nodesSave = true
		joiner, pending := f.ticketAt(1500, protocol.Ticket{}), f.ticketAt(1500, protocol.Ticket{})
		r := f.vacate(f.seatJoiner(f.vacated(), joiner), 1)
		f.equal(f.offer(r, pending), true)
		r = f.advance(f.room(r.ID), store.InterruptAbsent)
		f.are(protocol.Queued, store.SeatWithdrawn, pending)
		f.are(protocol.Allocating, store.RoomAbsent, joiner)

		leaver := r.Seats[0].Player
		f.refused(f.Erase(f.Context(), leaver), store.ErrInRoom)
		for _, id := range []store.PlayerID{leaver, joiner} {
			export, err := f.Export(f.Context(), id)
			f.check(err)
			f.equal(len(export.Rooms), 1)
		}

		// The new node may know from the checkpoint of a leaver whom the old one never reported.
		r = f.advance(f.vacate(f.advance(r, store.BeginAttempt), 2), store.Activate)
		f.are(protocol.Idle, store.Left, leaver, r.Seats[1].Player, r.Seats[2].Player)
		seat := f.player(joiner).Seat
		f.equal([]any{r.Attempt().Keys[:2], seat.Key, seat.Seat, seat.Late}, []any{[]string{"", ""}, r.Attempt().Keys[4], 0, true})
		f.equal(f.rating(f.finishWith(r, finished(1, 2)).Seats[0].Player).Games, 1)
	},

	"a private room waits for its resumed match": func(f *fixture) {
		f.nodesSave = true
		members := f.gather(1)
		r := f.advance(f.privateMatch(members[0], true), store.BeginAttempt, store.Activate, store.InterruptAbsent)
		f.equal(len(f.audit()), 0)
		r = f.advance(r, store.BeginAttempt, store.Activate)
		f.equal([]any{r.Seats[1].IsBot(), r.Attempt().Keys[1]}, []any{true, ""})
		f.advance(r, store.InterruptAbsent)
		f.sweep(resumeTimeout)
		f.voided(r, store.ResumeNoNode)
		f.equal(f.privateMatch(members[0], true).State, store.Reserved)
	},

	"the audit finds a checkpoint that outlived its room": damage("has a checkpoint", func(s scene, exec func(string, ...any)) string {
		exec(`INSERT INTO checkpoints (room_id, epoch, pieces, bytes) VALUES ($1, 0, 0, 0)`, s.ended.ID)
		return s.ended.ID
	}),
	"the audit finds a room key that outlived its room": damage("still has its key", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET resume = '{"key": "k"}' WHERE id = $1`, s.ended.ID)
		return s.ended.ID
	}),
	"the audit finds a played room that was rolled back": damage("was played, and is rolled back", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET state = 'rolled_back' WHERE id = $1`, s.ended.ID)
		return s.ended.ID
	}),
	"the audit finds a room that lost its node without an interruption": damage("interrupted 0 times", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET state = 'reserved' WHERE id = $1`, s.active.ID)
		return s.active.ID
	}),
}
