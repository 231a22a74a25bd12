package storetest

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// vacated returns a running match of two pairs, all at 1500, whose first player has left.
func (f *fixture) vacated() store.Room {
	f.Helper()
	f.queue.TeamSize, f.queue.Backfill = 2, true
	return f.vacate(f.active(), 0)
}

// vacate has the player of Seats[i] leave, and the node ask for another.
func (f *fixture) vacate(r store.Room, i int) store.Room {
	f.Helper()
	id := r.Attempt().ID
	f.tell(r, protocol.Heartbeat{
		Left:      []protocol.Leaver{{AllocationID: id, PlayerID: r.Seats[i].ID()}},
		Vacancies: []protocol.Vacancy{{AllocationID: id, Seat: r.Place(i)}},
	})
	return f.room(r.ID)
}

// tell sends a heartbeat of the room's node.
func (f *fixture) tell(r store.Room, news protocol.Heartbeat) {
	f.Helper()
	news.URL, news.Instance, news.Allocations = "http://a", "a", []string{r.Attempt().ID}
	_, err := f.Heartbeat(f.Context(), "a", news)
	f.check(err)
}

func (f *fixture) ticketAt(rating float64, ticket protocol.Ticket) store.PlayerID {
	f.Helper()
	id := f.login()
	_, err := f.SetRating(f.Context(), id, f.queue.Name, rating, "")
	f.check(err)
	ticket.LogicVersion, ticket.HeroID = max(ticket.LogicVersion, 1), max(ticket.HeroID, 1)
	_, err = f.Enqueue(f.Context(), id, &f.queue, ticket)
	f.check(err)
	return id
}

// offer proposes a player for the room's first vacancy as it was, and reports whether they were reserved.
func (f *fixture) offer(r store.Room, id store.PlayerID) bool {
	f.Helper()
	f.check(f.Reserve(f.Context(), []store.Group{{Queue: &f.queue, Vacancy: &r.Vacancies()[0], Picks: []store.Pick{{Player: id}}}}))
	return f.player(id).State == protocol.Allocating
}

func (f *fixture) seatJoiner(r store.Room, id store.PlayerID) store.Room {
	f.Helper()
	f.equal(f.offer(r, id), true)
	for _, step := range []store.Step{store.BeginAttempt, store.Activate} {
		f.equal(f.player(id).Seat == nil, true)
		swapped, err := f.Advance(f.Context(), store.Transition{Room: r.ID, Version: f.room(r.ID).Version, Step: step, Seat: true, Node: "a"})
		f.check(err)
		f.equal(swapped, true)
	}
	return f.room(r.ID)
}

// finishWith ends a match that all of its joiners came to.
func (f *fixture) finishWith(r store.Room, result protocol.Result) store.Room {
	f.Helper()
	for _, s := range r.Seats[len(r.Starters()):] {
		result.Joined = append(result.Joined, s.Late.Backfill)
	}
	f.check(f.report(r, result))
	return f.room(r.ID)
}

var backfillTests = map[string]func(*fixture){
	"backfill: a joiner must fit the window of their ticket and of the seat": func(f *fixture) {
		early := f.ticketAt(1640, protocol.Ticket{})
		f.pass(time.Minute)
		r := f.vacated()
		f.equal(f.offer(r, early), false)
		f.pass(5 * time.Second)
		f.equal(f.offer(r, f.ticketAt(1360, protocol.Ticket{})), false)
		f.equal(f.offer(r, early), true)
		f.equal(f.offer(r, f.ticketAt(1500, protocol.Ticket{})), false)
	},
	"backfill: a joiner obeys the queue's rules": func(f *fixture) {
		r := f.vacated()
		f.equal(f.offer(r, f.ticketAt(1500, protocol.Ticket{LogicVersion: 2})), false)
		f.equal(f.offer(r, f.ticketAt(1500, protocol.Ticket{NoBackfill: true})), false)
		f.equal(f.offer(r, f.enqueue(r.Seats[0].Player).ID), false)
		f.queue.UniqueHeroes = true
		f.equal(f.offer(r, f.ticketAt(1500, protocol.Ticket{})), false)
		withdrawn := f.ticketAt(1500, protocol.Ticket{HeroID: 3})
		f.queue.Heroes = []int{1, 2}
		f.equal(f.offer(r, withdrawn), false)
		f.equal(f.offer(r, f.ticketAt(1500, protocol.Ticket{HeroID: 2})), true)
	},
	"backfill: only a leaver's seat is offered, and only while the node asks": func(f *fixture) {
		plain := f.vacate(f.active(), 0)
		f.equal(len(plain.Vacancies()), 0)
		r := f.vacated()
		id := r.Attempt().ID
		f.tell(r, protocol.Heartbeat{Vacancies: []protocol.Vacancy{{AllocationID: id, Seat: 1}, {AllocationID: id, Seat: 99}}})
		f.equal(f.room(r.ID).Backfill, store.Backfill{})
		f.equal(f.offer(r, f.ticketAt(1500, protocol.Ticket{})), false)
	},
	"backfill: a joiner is asked no ready check": func(f *fixture) {
		r, id := f.vacated(), f.ticketAt(1500, protocol.Ticket{})
		f.equal(f.offer(r, id), true)
		_, err := f.Answer(f.Context(), id, r.ID, false)
		f.refused(err, store.ErrNoReadyCheck)
	},
	"backfill: no joiner earns anybody more rating": func(f *fixture) {
		for _, system := range []string{config.Elo, config.Glicko2} {
			f.queue.UseRating(system)
			f.queue.Window.Initial = 100
			changes := func(joiner float64, ranks ...int) (changes []float64) {
				r := f.vacated()
				if joiner != 0 {
					r = f.seatJoiner(r, f.ticketAt(joiner, protocol.Ticket{}))
				}
				r = f.finishWith(r, finished(ranks...))
				for _, s := range r.Seats {
					if f.equal(s.RatingChange == nil, s.Late != nil); s.Late == nil {
						changes = append(changes, *s.RatingChange)
					} else {
						f.equal(f.rating(s.Player).Rating, joiner)
					}
				}
				return changes
			}
			for _, ranks := range [][]int{{1, 2}, {2, 1}} {
				alone, helped := changes(0, ranks...), changes(1600, ranks...)
				f.equal(changes(1400, ranks...), alone)
				f.equal([]bool{alone[0] < 0, helped[2] < alone[2]}, []bool{true, true}) // the leaver, and their teammate
				f.equal(slices.Delete(helped, 2, 3), slices.Delete(alone, 2, 3))
			}
		}
	},
	"backfill: history, the feed and erasure have leavers and joiners": func(f *fixture) {
		first, second := f.ticketAt(1500, protocol.Ticket{}), f.ticketAt(1500, protocol.Ticket{})
		r := f.seatJoiner(f.vacate(f.seatJoiner(f.vacated(), first), 4), second)
		seat := f.player(second).Seat
		f.equal([]any{seat.Seat, seat.Team, seat.Late}, []any{0, 0, true})
		f.refused(f.Erase(f.Context(), first), store.ErrInRoom)
		result := finished(1, 2)
		result.Data = []json.RawMessage{[]byte(`"last"`)}
		r = f.finishWith(r, result)

		feed, err := f.Results(f.Context(), store.Paging{Limit: 1})
		f.check(err)
		seats := feed.Items[0].Seats
		for _, i := range []int{0, 4, 5} {
			s := seats[i]
			f.equal([]any{s.Seat, s.Forfeited, s.JoinedAt.IsZero(), len(s.Data) > 0}, []any{0, i < 5, i == 0, i == 5})
			history, err := f.Matches(f.Context(), r.Seats[i].Player, store.Paging{Limit: 1})
			f.check(err)
			f.equal(history.Items[0].Seats, seats)
		}
		for _, i := range []int{0, 4, 5} {
			f.check(f.Erase(f.Context(), r.Seats[i].Player))
			after := f.room(r.ID)
			f.equal([]bool{after.Seats[i].Erased, string(after.Result.Data[0]) == `"last"`}, []bool{true, i < 5})
		}
	},
	"audit: a joiner in a seat that nobody left": func(f *fixture) {
		r := f.seatJoiner(f.vacated(), f.ticketAt(1500, protocol.Ticket{}))
		f.damaged = true
		f.check(f.db.Writer.Exec(`UPDATE rooms SET seats = replace(seats, '"late":{"seat":0', '"late":{"seat":2') WHERE id = $1`, r.ID))
		f.equal(strings.Contains(strings.Join(f.audit(), ""), "gave seat 2 to player"), true)
	},
}
