package storetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// restartWith is a start with another rating system.
func (f *fixture) restartWith(system string) {
	f.queue.UseRating(system)
	f.queues[0] = f.queue
	f.check(f.PublishTickets(f.Context()))
}

func (f *fixture) start(players ...store.PlayerID) store.Room {
	f.Helper()
	var queued []store.Player
	for _, id := range players {
		queued = append(queued, f.enqueue(id))
	}
	return f.advance(f.reserve(f.groupOf(queued...)), store.BeginAttempt, store.Activate)
}

// play finishes a match that the players end in their order, a moment later.
func (f *fixture) play(players ...store.PlayerID) store.Room {
	f.Helper()
	f.pass(time.Millisecond)
	r := f.start(players...)
	f.check(f.report(r, finished([]int{1, 2, 3}[:f.queue.Teams]...)))
	return r
}

func (f *fixture) results(after string, limit int) (rooms []string, next string) {
	f.Helper()
	page, err := f.Results(f.Context(), store.Paging{After: after, Limit: limit})
	f.check(err)
	for _, item := range page.Items {
		rooms = append(rooms, item.RoomID)
	}
	return rooms, page.Next
}

func (f *fixture) matches(id store.PlayerID, limit int) (all []protocol.Match) {
	f.Helper()
	for paging := (store.Paging{Limit: limit}); ; {
		page, err := f.Matches(f.Context(), id, paging)
		f.check(err)
		if all, paging.After = append(all, page.Items...), page.Next; page.Next == "" {
			return all
		}
	}
}

func (f *fixture) skill(id store.PlayerID) string {
	r := f.rating(id)
	return fmt.Sprintf("%.2f±%.2f", r.Rating, r.Deviation)
}

var studioTests = map[string]func(*fixture){
	"a room keeps what its game is told until it ends": func(f *fixture) {
		f.queue.Settings = `{"map":"<dunes>"}`
		id := f.login()
		f.check(f.SetName(f.Context(), id, "Zoë"))
		f.check(f.SetProfile(f.Context(), id, json.RawMessage(`{"level":3}`), ""))
		p, err := f.Enqueue(f.Context(), id, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1, Data: json.RawMessage(`["axe"]`)})
		f.check(err)
		r := f.advance(f.reserve(f.groupOf(p, f.enqueue(f.login()))), store.BeginAttempt, store.AbandonAttempt)
		f.check(f.SetName(f.Context(), id, "Another"))
		told := func(r store.Room) string {
			return fmt.Sprintf("%s %s %s %s", r.Seats[0].Name, r.Seats[0].Profile, r.Seats[0].Data, r.Setup.Settings)
		}
		f.equal(told(f.advance(r, store.BeginAttempt)), `Zoë {"level":3} ["axe"] {"map":"<dunes>"}`)
		f.equal(told(f.advance(f.room(r.ID), store.AbandonAttempt, store.RollBack)), "Zoë   ")
		f.equal([]any{f.player(id).Ticket.Data, len(f.matches(id, 5))}, []any{`["axe"]`, 0})
	},

	"Glicko-2 goes on from Elo, and remembers its deviation": func(f *fixture) {
		a, b := f.login(), f.login()
		f.restartWith(config.Glicko2)
		f.play(a, b)
		f.equal([]string{f.skill(a), f.skill(b)}, []string{"1662.31±290.32", "1337.69±290.32"})
		f.play(a, b)
		f.equal(f.rating(a).Deviation < 270, true)
		before := f.rating(a).Rating
		f.restartWith(config.Elo)
		f.play(a, b)
		f.equal([]any{math.Round(f.rating(a).Rating - before), f.rating(a).Deviation, f.rating(a).Games}, []any{2.0, 0.0, 3})
	},

	"OpenSkill rates a free-for-all, and a leaver as last": func(f *fixture) {
		f.restartWith(config.OpenSkill)
		f.queue.Teams, f.queue.Rating.Tau = 3, 0
		f.equal(fmt.Sprintf("%.6f", f.ratingsOf(f.play(f.login(), f.login(), f.login()))), "[27.868877 25.717219 21.413904]")
		r, result := f.active(), finished(1, 2, 3)
		result.Forfeited = []string{r.Seats[0].ID()}
		f.check(f.report(r, result))
		f.equal(fmt.Sprintf("%.6f", f.ratingsOf(r)), "[21.413904 25.717219 21.413904]")
	},

	"a new scale is a new ladder, and the old one waits": func(f *fixture) {
		f.restartWith(config.Elo)
		waiting, playing, reserved := f.enqueue(f.login()).ID, f.active(), f.reserve(f.group())
		f.restartWith(config.OpenSkill)
		f.advance(reserved, store.RollBack)
		f.check(f.report(playing, finished(1, 2)))
		winner := playing.Seats[0].Player
		f.equal([]any{f.player(waiting).Ticket.Rating, f.player(reserved.Seats[0].Player).Ticket.Rating, f.enqueue(winner).Ticket.Rating}, []any{25.0, 25.0, 25.0})
		f.equal(len(f.record(winner).Ratings), 0)
		f.restartWith(config.Elo)
		f.equal([]float64{f.player(waiting).Ticket.Rating, f.player(winner).Ticket.Rating, f.rating(winner).Rating}, []float64{1500, 1516, 1516})
	},

	"each page and each rank agree with a sorted list": func(f *fixture) {
		random, ratings := rand.New(rand.NewPCG(3, 4)), map[string]float64{}
		var players []store.PlayerID
		for range 40 {
			players = append(players, f.login())
		}
		for i := range 120 { // ties, neighbours across the edges of buckets, and the far ends
			value := []float64{1500, 163.84, 0, -163.84, 1.28, -1e6, 1e6 - 1}[random.IntN(7)] + []float64{0, 0, -0.01, 0.01, 0.7}[random.IntN(5)]
			_, err := f.SetRating(f.Context(), players[i%40], "q", value, "")
			f.check(err)
		}
		f.play(players[0], players[1])
		f.check(f.Erase(f.Context(), players[39]))
		for _, id := range players[:39] {
			ratings[id.String()] = math.Round(f.rating(id).Rating * 100)
		}
		check := func(s protocol.Standing) {
			rank := 1
			for _, other := range ratings {
				if other > ratings[s.PlayerID] {
					rank++
				}
			}
			f.equal(s.Rank, rank)
		}
		for limit, id := range players[:39] {
			listed, last := map[string]bool{}, 0
			for paging := (store.Paging{Limit: limit + 1}); len(listed) == 0 || paging.After != ""; {
				board, err := f.Leaderboard(f.Context(), "q", id, paging)
				f.check(err)
				check(*board.Me)
				for _, s := range board.Items {
					check(s)
					f.equal([]any{listed[s.PlayerID], s.Rank >= last, board.Me.PlayerID, board.Players}, []any{false, true, id.String(), 39})
					listed[s.PlayerID], last = true, s.Rank
				}
				paging.After = board.Next
			}
			f.equal(len(listed), 39)
		}
	},

	"a banned player is off the leaderboard until the ban is lifted": func(f *fixture) {
		cheat, other := f.login(), f.login()
		board := func() string {
			b, err := f.Leaderboard(f.Context(), "q", cheat, store.Paging{Limit: 5})
			f.check(err)
			return fmt.Sprintf("%d of %d, %.0f first at rank %d, me %t", len(b.Items), b.Players, b.Items[0].Rating.Rating, b.Items[0].Rank, b.Me != nil)
		}
		f.play(cheat, other)
		r := f.start(cheat, other)
		f.check(f.SetBan(f.Context(), cheat, true, ""))
		f.equal(board(), "1 of 1, 1484 first at rank 1, me false")
		f.check(f.report(r, finished(1, 2)))
		f.equal(board(), "1 of 1, 1469 first at rank 1, me false")
		f.check(f.SetBan(f.Context(), cheat, false, ""))
		f.equal(board(), "2 of 2, 1531 first at rank 1, me true")
		f.check(f.SetBan(f.Context(), other, true, ""))
		f.check(f.Erase(f.Context(), other))
		f.equal(board(), "1 of 1, 1531 first at rank 1, me true")
	},

	"an operator's changes of name and profile are logged, and routine ones once": func(f *fixture) {
		id := f.login()
		f.check(f.SetName(f.Context(), id, "Rude"))
		f.check(f.Rename(f.Context(), id, "Polite", "reported"))
		f.check(f.Rename(f.Context(), id, "Polite", "again"))
		for _, edit := range [][2]string{{"1", ""}, {"2", "a refund"}, {"2", "again"}, {"3", ""}, {"4", ""}} {
			f.check(f.SetProfile(f.Context(), id, json.RawMessage(edit[0]), edit[1]))
		}
		log := f.actions(id, "")
		f.equal([]any{len(log), log[0].Kind, log[0].Reason, log[1].Reason, log[2].Reason, log[2].Name},
			[]any{3, store.SetProfile, "", "a refund", "reported", &store.NameChange{From: "Rude", To: "Polite"}})
		renames, err := f.Actions(f.Context(), store.ActionFilter{Kind: store.Rename}, store.Paging{Limit: 5})
		f.check(err)
		f.equal(renames.Items, log[2:])
	},

	"the log is kept for its retention, and a ban for as long as it is in force": func(f *fixture) {
		id := f.login()
		f.check(f.SetBan(f.Context(), id, true, "first"))
		f.check(f.SetBan(f.Context(), id, false, "lifted"))
		f.check(f.SetBan(f.Context(), id, true, "second"))
		f.pass(2 * roomRetention)
		f.check(f.Rename(f.Context(), id, "Name", "recent"))
		f.sweep(0)
		f.equal(len(f.actions(id, "")), 4)
		f.pass(time.Millisecond)
		f.sweep(0)
		log := f.actions(id, "")
		f.equal([]any{len(log), log[0].Reason, log[1].Reason}, []any{2, "recent", "second"})
	},

	"history has each seat's data and change, latest first": func(f *fixture) {
		a, b := f.login(), f.login()
		first, second := f.play(a, b), f.play(f.login(), a)
		f.pass(time.Millisecond)
		r, result := f.start(a, b), finished(2, 1)
		result.Data = []json.RawMessage{[]byte(`{"Kills":3}`), []byte(`"` + strings.Repeat("x", protocol.MaxSeatData) + `"`), nil}
		f.refused(f.report(r, result), store.ErrInvalidResult)
		result.Data = result.Data[:2]
		f.check(f.report(r, result))
		got := f.matches(a, 2)
		f.equal([]any{len(got), got[0].RoomID, got[1].RoomID, got[2].RoomID}, []any{3, r.ID, second.ID, first.ID})
		f.equal(got[2].Seats[0], protocol.MatchSeat{PlayerID: a.String(), HeroID: 1, Rank: 1, Rating: 1500, RatingChange: new(16.0)})
		f.equal([]string{string(got[0].Seats[0].Data), string(got[0].Seats[1].Data)}, []string{`{"Kills":3}`, ""})
		f.equal(strings.HasPrefix(f.room(r.ID).Result.Reason, "seat 1's data is dropped"), true)
	},

	"the feed has each played room once, in commit order": func(f *fixture) {
		_, start := f.results("", 10)
		rooms := []store.Room{f.active(), f.active(), f.active(), f.active()}
		f.advance(f.reserve(f.group()), store.RollBack)
		f.writer.onCommit = func(func() error) error { return errInjected }
		f.refused(f.report(rooms[0], finished(1, 2)), store.ErrUnavailable)
		f.writer.onCommit = nil
		f.advance(rooms[3], store.InterruptAbsent)
		report := func(i int) func() error { return func() error { return f.report(rooms[i], finished(1, 2)) } }
		f.check(cmp.Or(f.together(report(2), report(0), report(2), report(1))...))

		first, cursor := f.results(start, 3)
		rest, end := f.results(cursor, 3)
		none, still := f.results(end, 3)
		f.equal([]any{slices.Concat(first, rest, none), still}, []any{[]string{rooms[3].ID, rooms[2].ID, rooms[0].ID, rooms[1].ID}, end})
		latest := everyPage(f, func(p store.Paging) (store.Page[store.Outcome], error) { return f.LatestResults(f.Context(), p) })
		f.equal([]any{len(latest), latest[0].Cursor, latest[1].Cursor, latest[3].RoomID}, []any{4, end, cursor, rooms[3].ID})
		for _, foreign := range []string{"5", "3-" + rooms[1].ID, "x", "-1"} {
			_, err := f.Results(f.Context(), store.Paging{After: foreign, Limit: 1})
			f.refused(err, store.ErrBadCursor)
		}
	},

	"a cursor expires only if a result after it is gone": func(f *fixture) {
		a, b := f.login(), f.login()
		f.play(a, b)
		_, behind := f.results("", 10)
		f.play(a, b)
		_, caughtUp := f.results("", 10)
		f.pass(roomRetention)
		kept := f.play(a, b)
		f.sweep(0)
		_, err := f.Results(f.Context(), store.Paging{After: behind, Limit: 1})
		f.refused(err, store.ErrCursorExpired)
		for _, after := range []string{caughtUp, ""} {
			rooms, _ := f.results(after, 10)
			f.equal(rooms, []string{kept.ID})
		}
		f.equal(len(f.matches(a, 10)), 1)
	},

	"a page of large rooms is short, and the next goes on": func(f *fixture) {
		f.queue.TeamSize = 100
		id := f.login()
		for range 3 {
			f.play(id) // the other seats are for bots
		}
		rooms, next := f.results("", 10)
		rest, _ := f.results(next, 10)
		f.equal([]int{len(rooms), len(rest), len(f.matches(id, 10))}, []int{2, 1, 3})
	},

	"audit: a leaderboard that miscounts": damage("miscounts", func(_ scene, exec func(string, ...any)) string {
		exec(`UPDATE score_counts SET players = 2 WHERE bucket = 151600`)
		return "1516 by +1"
	}),
	"audit: a hole in the feed": damage("should hold 1 results", func(_ scene, exec func(string, ...any)) string {
		exec(`DELETE FROM results`)
		return "holds 0"
	}),
}

var erasureTests = map[string]func(*fixture){
	"erasure ends a ticket, and leaves the opponent's record": func(f *fixture) {
		gone, other := f.login(), f.login()
		r := f.play(gone, other)
		stale := f.groupOf(f.enqueue(gone), f.enqueue(other))
		errs := f.together(
			func() error { return f.Erase(f.Context(), gone) },
			func() error { return f.SetName(f.Context(), gone, "late") },
			func() error { return f.Reserve(f.Context(), []store.Group{stale}) },
		)
		f.check(cmp.Or(errs[0], errs[2]))
		f.refused(errs[1], store.ErrUnknownPlayer)
		_, err := f.Player(f.Context(), gone)
		f.refused(err, store.ErrUnknownPlayer)

		f.check(f.report(r, finished(1, 2)))
		f.check(f.upload(r, "a replay that comes late"))
		f.replay(r, 0, store.ErrNoReplay)
		seats := f.matches(other, 5)[0].Seats
		f.equal([]any{f.player(other).State, f.rating(other).Rating, seats[0].Erased, seats[1].Erased}, []any{protocol.Queued, 1484.0, true, false})
	},

	"erasure takes a name out of reasons, and spares the words that hold it": func(f *fixture) {
		for name, want := range map[string]string{"Al": "Also [erased], VAl and [erased]说李明走了", "李明": "Also Al, VAl and Al说[erased]走了"} {
			const reason = "Also Al, VAl and Al说李明走了"
			id := f.login()
			f.check(f.SetName(f.Context(), id, name))
			played, result := f.start(id, f.login()), finished(1, 2)
			result.Reason = reason
			f.check(f.report(played, result))
			voided := f.start(id, f.login())
			f.check(f.Void(f.Context(), voided.ID, reason))
			f.check(f.Erase(f.Context(), id))
			f.equal([]string{f.room(played.ID).Result.Reason, f.actions(0, voided.ID)[0].Reason}, []string{want, want})
		}
	},

	"erasure waits for every room that seats the player": func(f *fixture) {
		reserved, r := f.reserve(f.group()), f.active()
		leaver := r.Seats[0].Player
		_, err := f.Heartbeat(f.Context(), "a", protocol.Heartbeat{
			URL: "http://a", Instance: "one", Allocations: []string{r.Attempt().ID}, Left: []protocol.Leaver{{AllocationID: r.Attempt().ID, PlayerID: leaver.String()}},
		})
		f.check(err)
		for _, id := range []store.PlayerID{reserved.Seats[0].Player, leaver, r.Seats[1].Player} {
			f.refused(f.Erase(f.Context(), id), store.ErrInRoom)
			export, err := f.Export(f.Context(), id)
			f.check(err)
			f.equal(len(export.Rooms), 1)
		}
		f.check(f.report(r, finished(1, 2)))
		f.check(f.Erase(f.Context(), leaver))
	},
}
