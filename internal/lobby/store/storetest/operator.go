package storetest

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var operatorTests = map[string]func(*fixture){
	"voiding ends a room in every live state, once": func(f *fixture) {
		for _, steps := range [][]store.Step{nil, {store.BeginAttempt}, {store.BeginAttempt, store.BeginCancel}, {store.BeginAttempt, store.Activate}} {
			r := f.advance(f.reserve(f.group()), steps...)
			before := f.player(r.Seats[0].Player)
			f.pass(time.Second)
			f.check(f.Void(f.Context(), r.ID, "why"))
			f.check(f.Void(f.Context(), r.ID, "again"))
			p := f.player(before.ID)
			f.equal([]any{f.room(r.ID).State, p.Cause}, []any{store.Void, store.OperatorVoid})
			if r.State == store.Active {
				f.equal(p.State, protocol.Idle)
			} else {
				f.equal([]any{p.State, p.Ticket}, []any{protocol.Queued, before.Ticket})
			}
			f.equal(f.try(r, store.Activate), false)
			f.refused(f.report(r, finished(1, 2)), store.ErrStaleAllocation)
			log := f.actions(0, r.ID)
			f.equal([]any{len(log), log[0].Kind, log[0].Reason}, []any{1, store.VoidRoom, "why"})
		}
	},

	"a finished room cannot be voided": func(f *fixture) {
		r := f.active()
		f.check(f.report(r, finished(1, 2)))
		f.refused(f.Void(f.Context(), r.ID, ""), store.ErrRoomEnded)
		f.refused(f.Void(f.Context(), "none", ""), store.ErrUnknownRoom)
		f.equal([]any{f.rating(r.Seats[0].Player).Games, len(f.actions(0, ""))}, []any{1, 0})
	},

	"a ban ends the ticket, and stops login and queueing until it is lifted": func(f *fixture) {
		g := f.group()
		id := g.Picks[0].Player
		f.check(f.SetName(f.Context(), id, "Sly"))
		f.check(f.SetBan(f.Context(), id, true, "aimbot"))
		f.check(f.SetBan(f.Context(), id, true, "again"))
		f.check(f.Reserve(f.Context(), []store.Group{g}))
		f.equal([]any{f.player(id).State, f.player(id).Cause}, []any{protocol.Idle, store.Banned})
		_, err := f.Login(f.Context(), []byte("device1"))
		f.refused(err, store.ErrBanned)
		_, err = f.Enqueue(f.Context(), id, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1})
		f.refused(err, store.ErrBanned)
		_, err = f.Pass(f.Context(), f.active().ID, id)
		f.refused(err, store.ErrBanned)
		f.equal(everyPage(f, func(p store.Paging) (store.Page[store.BanRecord], error) { return f.Bans(f.Context(), p) }),
			[]store.BanRecord{{Player: id, Name: "Sly", At: f.pass(0), Reason: "aimbot"}})

		f.check(f.SetBan(f.Context(), id, false, ""))
		f.equal(f.enqueue(id).State, protocol.Queued)
		_, err = f.SetRating(f.Context(), id, "q", 1700, "")
		f.check(err)
		log := f.actions(id, "")
		f.equal([]any{len(log), log[0].Rating, log[1].Kind, log[2].Kind}, []any{3, &store.RatingChange{To: 1700}, store.Unban, store.Ban})
		bans, _ := f.Bans(f.Context(), store.Paging{Limit: 1})
		f.equal(len(bans.Items), 0)
	},

	"rooms are listed by state, unconfirmed first, over any pages": func(f *fixture) {
		room := func(steps ...store.Step) store.Room {
			f.pass(time.Second)
			return f.advance(f.reserve(f.group()), steps...)
		}
		played, voided, undone := room(store.BeginAttempt, store.Activate), room(), room(store.RollBack)
		active, unplaced := room(store.BeginAttempt, store.Activate), room()
		cancelling, first, second := room(store.BeginAttempt, store.BeginCancel), room(store.BeginAttempt), room(store.BeginAttempt)
		result := finished(1, 2)
		result.Flags = []protocol.Flag{{PlayerID: played.Seats[0].ID(), Offence: protocol.Desync}}
		f.check(f.report(played, result))
		f.check(f.Void(f.Context(), voided.ID, "")) // at the same instant

		for filter, want := range map[store.RoomFilter][]store.Room{
			"":            {first, second, cancelling, unplaced, active, voided, played, undone},
			"unconfirmed": {first, second}, "reserved": {first, second, unplaced}, "cancelling": {cancelling}, "active": {active},
			"finished": {played}, "flagged": {played}, "void": {voided}, "rolled_back": {undone},
		} {
			got := everyPage(f, func(p store.Paging) (store.Page[store.Room], error) { return f.Rooms(f.Context(), filter, p) })
			f.equal(len(got), len(want))
			for i := range got {
				f.equal([]any{filter, i, got[i].ID}, []any{filter, i, want[i].ID})
			}
		}
		live, err := f.LiveRooms(f.Context())
		f.check(err)
		f.equal(live, store.LiveRooms{Unconfirmed: 2, Reserved: 3, Cancelling: 1, Active: 1})
		_, err = f.Rooms(f.Context(), "", store.Paging{After: "forged", Limit: 1})
		f.refused(err, store.ErrBadCursor)
	},

	"tickets are listed by their wait, ties included": func(f *fixture) {
		oldest := f.enqueue(f.login())
		f.pass(time.Second)
		for range 4 {
			f.enqueue(f.login())
		}
		got := everyPage(f, func(p store.Paging) (store.Page[store.Player], error) { return f.Tickets(f.Context(), "q", p) })
		f.equal([]any{len(got), got[0].ID}, []any{5, oldest.ID})
	},

	"bots fill each team, have no key and are never rated": func(f *fixture) {
		f.queue.TeamSize = 2
		for _, f.queue.BotFill.Rated = range []bool{false, true} {
			p := f.enqueue(f.login())
			r := f.advance(f.reserve(f.groupOf(p)), store.BeginAttempt, store.Activate)
			f.equal(r.Seats[1:], []store.Seat{
				{Bot: 1, Team: 0, HeroID: 1, Rating: 1500}, {Bot: 2, Team: 1, HeroID: 1, Rating: 1500}, {Bot: 3, Team: 1, HeroID: 1, Rating: 1500},
			})
			f.equal([]any{r.Seats[3].ID(), r.Attempt().Keys[1:]}, []any{"bot:3", []string{"", "", ""}})
			f.refused(f.report(r, protocol.Result{Outcome: protocol.NoShow, Absent: []string{"0"}}), store.ErrInvalidResult)
			f.check(f.report(r, finished(1, 2)))
			standing := f.rating(p.ID)
			f.equal([]bool{standing.Games == 1, standing.Rating > 1500}, []bool{f.queue.BotFill.Rated, f.queue.BotFill.Rated})
		}
	},

	"a ticket that has turned bots down is not given any": func(f *fixture) {
		p := f.enqueue(f.login())
		_, err := f.Enqueue(f.Context(), p.ID, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1, NoBots: true})
		f.check(err)
		f.check(f.Reserve(f.Context(), []store.Group{f.groupOf(p)}))
		f.equal(f.player(p.ID).State, protocol.Queued)
	},

	"audit: a banned player with a ticket": damage("is banned", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE players SET banned = TRUE WHERE id = $1`, int64(s.queued))
		return s.queued.String()
	}),
	"audit: a change from an unrated room": damage("should have 0", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET setup = '{"unrated": true}' WHERE id = $1`, s.ended.ID)
		return s.ended.ID
	}),
	"audit: a bot with a key": damage("in the seat of bot:1", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET seats = '[{"bot": 1}]' WHERE id = $1`, s.active.ID)
		return s.active.ID
	}),
}

func (f *fixture) actions(player store.PlayerID, room string) []store.Action {
	return everyPage(f, func(p store.Paging) (store.Page[store.Action], error) {
		return f.Actions(f.Context(), store.ActionFilter{Player: player, RoomID: room}, p)
	})
}

// everyPage reads a whole list, which must be the same whatever the length of its pages.
func everyPage[T any](f *fixture, read func(store.Paging) (store.Page[T], error)) []T {
	f.Helper()
	whole, err := read(store.Paging{Limit: 100})
	f.check(err)
	for limit := 1; limit <= len(whole.Items); limit++ {
		var items []T
		for paging := (store.Paging{Limit: limit}); len(items) <= len(whole.Items); {
			page, err := read(paging)
			f.check(err)
			if items, paging.After = append(items, page.Items...), page.Next; page.Next == "" {
				break
			}
		}
		f.equal(items, whole.Items)
	}
	return whole.Items
}
