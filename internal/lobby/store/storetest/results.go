package storetest

import (
	"math"
	"strings"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (f *fixture) ratingsOf(r store.Room) (ratings []float64) {
	for _, seat := range r.Seats {
		ratings = append(ratings, f.rating(seat.Player).Rating)
	}
	return ratings
}

func (f *fixture) statesOf(r store.Room) (states []protocol.State) {
	for _, seat := range r.Seats {
		states = append(states, f.player(seat.Player).State)
	}
	return states
}

var resultTests = map[string]func(*fixture){
	"a result counts once, and the first one stands": func(f *fixture) {
		r := f.active()
		f.check(f.report(r, finished(2, 1)))
		f.check(f.report(r, finished(1, 2)))
		f.equal([]any{f.ratingsOf(r), f.rating(r.Seats[0].Player).Games}, []any{[]float64{1484, 1516}, 1})
		f.equal(f.statesOf(r), []protocol.State{protocol.Idle, protocol.Idle})
	},

	"a match with flags is disputed once for each flagged player": func(f *fixture) {
		r := f.active()
		cheat := r.Seats[1].Player
		result := protocol.Result{Outcome: protocol.Void, Flags: []protocol.Flag{
			{PlayerID: cheat.String(), Offence: protocol.Desync, Frame: 30}, {PlayerID: cheat.String(), Offence: protocol.FalseResult},
		}}
		f.check(f.report(r, result))
		f.check(f.report(r, result))
		f.equal([]any{f.record(r.Seats[0].Player).Disputed, f.record(cheat).Disputed, f.room(r.ID).Result.Flags}, []any{0, 1, result.Flags})
	},

	"a long reason is cut, not refused": func(f *fixture) {
		r := f.active()
		f.check(f.report(r, protocol.Result{Outcome: protocol.Void, Reason: strings.Repeat("é", 300)}))
		f.equal(f.room(r.ID).Result.Reason, strings.Repeat("é", 256))
	},

	"ranks are only compared": func(f *fixture) {
		r := f.active()
		f.check(f.report(r, finished(math.MaxInt, 7)))
		f.equal(f.ratingsOf(r), []float64{1484, 1516})
	},

	"a result that does not count is refused": func(f *fixture) {
		abandoned := f.advance(f.reserve(f.group()), store.BeginAttempt)
		current := f.advance(abandoned, store.AbandonAttempt, store.BeginAttempt, store.Activate)
		cancelling := f.advance(f.reserve(f.group()), store.BeginAttempt, store.BeginCancel)
		voided := f.active()
		f.advance(voided, store.InterruptAbsent)
		for _, r := range []store.Room{abandoned, cancelling, voided, f.reserve(f.group()), {ID: "unknown"}} {
			f.refused(f.report(r, finished(1, 2)), store.ErrStaleAllocation)
		}
		f.equal([]any{f.room(current.ID), f.room(cancelling.ID), f.ratingsOf(voided)}, []any{current, cancelling, []float64{0, 0}})
	},

	"a result for a reserved room abandons its attempt": func(f *fixture) {
		r := f.advance(f.reserve(f.group()), store.BeginAttempt)
		f.refused(f.report(r, finished(1, 2)), store.ErrStaleAllocation)
		after := f.room(r.ID)
		f.equal([]any{after.State, after.Attempt().ID, after.Tried("a")}, []any{store.Reserved, "", true})
	},

	"a result that does not fit its room changes nothing": func(f *fixture) {
		r, stranger := f.active(), f.login().String()
		for _, result := range []protocol.Result{
			finished(), finished(1), finished(1, 2, 3), finished(0, 1), {Outcome: "won"}, {Outcome: protocol.NoShow},
			{Outcome: protocol.NoShow, Absent: []string{stranger}},
			{Outcome: protocol.Finished, Ranks: []int{1, 2}, Forfeited: []string{"nobody"}},
			{Outcome: protocol.Void, Flags: []protocol.Flag{{PlayerID: stranger}}},
		} {
			f.refused(f.report(r, result), store.ErrInvalidResult)
		}
		f.equal(f.room(r.ID), r)
	},

	"a no-show and a void change no rating": func(f *fixture) {
		missed, voided := f.active(), f.active()
		f.check(f.report(missed, protocol.Result{Outcome: protocol.NoShow, Absent: []string{missed.Seats[1].Player.String()}}))
		f.check(f.report(voided, protocol.Result{Outcome: protocol.Void}))
		f.equal([]any{f.statesOf(missed), f.ratingsOf(missed)}, []any{[]protocol.State{protocol.Queued, protocol.Idle}, []float64{0, 0}})
		f.equal([]any{f.statesOf(voided), f.ratingsOf(voided)}, []any{[]protocol.State{protocol.Idle, protocol.Idle}, []float64{0, 0}})
	},

	"whoever forfeits loses, though their team wins": func(f *fixture) {
		f.queue.TeamSize = 2
		r := f.active()
		result := finished(1, 2)
		result.Forfeited = []string{r.Seats[2].Player.String()}
		f.check(f.report(r, result))
		f.equal(f.ratingsOf(r), []float64{1516, 1484, 1484, 1484})
	},

	"a leaver is freed at once and rated with the result": func(f *fixture) {
		f.queue.TeamSize = 2
		r := f.active()
		leaver := r.Seats[0].Player
		beat := protocol.Heartbeat{URL: "http://a", Instance: "one", Allocations: []string{r.Attempt().ID}, Left: []protocol.Leaver{
			{AllocationID: r.Attempt().ID, PlayerID: leaver.String()}, {AllocationID: "another", PlayerID: r.Seats[1].Player.String()},
		}}
		_, err := f.Heartbeat(f.Context(), "a", beat)
		f.check(err)
		f.enqueue(leaver)
		_, err = f.Heartbeat(f.Context(), "a", beat)
		f.check(err)
		f.equal(f.statesOf(r), []protocol.State{protocol.Queued, protocol.Matched, protocol.Matched, protocol.Matched})
		f.check(f.report(r, finished(1, 2)))
		f.equal([]any{f.ratingsOf(r), f.player(leaver).Ticket.Rating}, []any{[]float64{1484, 1484, 1516, 1484}, 1484.0})
	},

	"a rating set during a match is the base for its change": func(f *fixture) {
		r := f.active()
		_, err := f.SetRating(f.Context(), r.Seats[0].Player, "q", 2000, "")
		f.check(err)
		f.check(f.report(r, finished(1, 2)))
		f.equal(f.ratingsOf(r), []float64{2016, 1484})
	},
}
