package storetest

import (
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var ticketTests = map[string]func(*fixture){
	"a device is one player": func(f *fixture) {
		first, other := f.login(), f.login()
		again, err := f.Login(f.Context(), []byte("device1"))
		f.check(err)
		f.equal([]any{again, other == first, f.player(first).State}, []any{first, false, protocol.Idle})
		_, err = f.Player(f.Context(), 7)
		f.refused(err, store.ErrUnknownPlayer)
	},

	"a secret is drawn once": func(f *fixture) {
		secret := func(name string) string {
			value, err := f.Secret(f.Context(), name)
			f.check(err)
			return string(value)
		}
		first := secret("a")
		f.equal([]any{len(first), secret("a"), secret("b") == first}, []any{64, first, false})
	},

	"a refresh keeps the waiting time unless the pool changes": func(f *fixture) {
		first := f.enqueue(f.login())
		later := f.pass(time.Minute)
		p, err := f.Enqueue(f.Context(), first.ID, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 9})
		f.check(err)
		f.equal([]any{p.Ticket.QueuedAt, p.Ticket.HeroID, p.Revision}, []any{first.Ticket.QueuedAt, 9, first.Revision})
		p, err = f.Enqueue(f.Context(), first.ID, &f.queue, protocol.Ticket{LogicVersion: 2, HeroID: 9})
		f.check(err)
		f.equal([]any{p.Ticket.QueuedAt, p.Revision, f.player(p.ID)}, []any{later, first.Revision + 1, p})
	},

	"a full queue takes refreshes and no newcomer": func(f *fixture) {
		f.queue.Capacity = 1
		inside, outside := f.enqueue(f.login()).ID, f.login()
		other := config.DefaultQueue("other", "relay")
		_, err := f.Enqueue(f.Context(), outside, &other, protocol.Ticket{LogicVersion: 1, HeroID: 1})
		f.check(err)
		_, err = f.Enqueue(f.Context(), outside, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1})
		f.refused(err, store.ErrQueueFull)
		f.equal(f.player(outside).Ticket.Queue, "other")
		f.enqueue(inside)
		_, err = f.Cancel(f.Context(), inside)
		f.check(err)
		f.enqueue(outside)
	},

	"a player in a room can neither enqueue nor cancel": func(f *fixture) {
		for _, r := range []store.Room{f.reserve(f.group()), f.active()} {
			_, err := f.Enqueue(f.Context(), r.Seats[0].Player, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 1})
			f.refused(err, store.ErrInRoom)
			_, err = f.Cancel(f.Context(), r.Seats[0].Player)
			f.refused(err, store.ErrInRoom)
		}
	},

	"a ticket carries the stored rating and follows it": func(f *fixture) {
		id := f.login()
		_, err := f.SetRating(f.Context(), id, "q", 1613.25, "")
		f.check(err)
		f.equal(f.enqueue(id).Ticket.Rating, 1613.25)
		_, err = f.SetRating(f.Context(), id, "q", 900, "")
		f.check(err)
		f.equal([]any{f.published().Players[0].Ticket.Rating, f.rating(id)}, []any{900.0, protocol.Rating{Rating: 900}})
	},

	"an eviction spares a refreshed ticket": func(f *fixture) {
		gone, back := f.enqueue(f.login()), f.enqueue(f.login())
		f.enqueue(back.ID)
		f.check(f.Evict(f.Context(), []store.Eviction{
			{Player: gone.ID, Version: gone.Version, Cause: store.Expired}, {Player: back.ID, Version: back.Version, Cause: store.Expired},
		}))
		f.equal([]any{f.player(gone.ID).Cause, f.player(back.ID).State}, []any{store.Expired, protocol.Queued})
	},

	"the list of tickets has the queued alone, oldest first": func(f *fixture) {
		f.active()
		older := f.enqueue(f.login())
		f.pass(time.Second)
		newer := f.enqueue(f.login())
		f.check(f.PublishTickets(f.Context()))
		f.equal(f.published(), store.Changes{AllTickets: true, Players: []store.PlayerChange{
			{Player: older, From: protocol.Queued}, {Player: newer, From: protocol.Queued},
		}})
	},

	"history keeps the latest transitions": func(f *fixture) {
		r := f.active()
		id := r.Seats[0].Player
		f.check(f.report(r, finished(1, 2)))
		events, err := f.History(f.Context(), id)
		f.check(err)
		at := f.pass(0)
		f.equal(events, []store.Event{
			{At: at, State: protocol.Idle, Cause: store.Registered},
			{At: at, State: protocol.Queued, Cause: store.Enqueued, Queue: "q"},
			{At: at, State: protocol.Allocating, Cause: store.RoomReserved, Queue: "q", RoomID: r.ID},
			{At: at, State: protocol.Matched, Cause: store.Activated, Queue: "q", RoomID: r.ID},
			{At: at, State: protocol.Idle, Cause: store.Played, Queue: "q", RoomID: r.ID},
		})
		for range historyLimit {
			f.enqueue(id)
			_, err = f.Cancel(f.Context(), id)
			f.check(err)
		}
		events, err = f.History(f.Context(), id)
		f.check(err)
		f.equal([]any{len(events), events[0].Cause, events[historyLimit-1].Cause}, []any{historyLimit, store.Enqueued, store.Cancelled})
	},
}
