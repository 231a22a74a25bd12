package storetest

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var roomTests = map[string]func(*fixture){
	"a group with one spoiled ticket is dropped whole": func(f *fixture) {
		for name, spoil := range map[string]func(store.PlayerID) error{
			"cancelled": func(id store.PlayerID) error { _, err := f.Cancel(f.Context(), id); return err },
			"rerated":   func(id store.PlayerID) error { _, err := f.SetRating(f.Context(), id, "q", 3000, ""); return err },
			"upgraded": func(id store.PlayerID) error {
				_, err := f.Enqueue(f.Context(), id, &f.queue, protocol.Ticket{LogicVersion: 2, HeroID: 1})
				return err
			},
			"queued anew": func(id store.PlayerID) error {
				f.pass(time.Second)
				_, err := f.Cancel(f.Context(), id)
				f.enqueue(id)
				return err
			},
		} {
			f.Log(name)
			spoiled, sound := f.group(), f.group()
			other := f.player(spoiled.Picks[0].Player)
			f.check(spoil(spoiled.Picks[1].Player))
			f.check(f.Reserve(f.Context(), []store.Group{spoiled, sound}))
			f.equal([]any{len(f.published().Rooms), len(f.published().Players)}, []any{1, 4})
			f.equal([]any{f.player(other.ID), f.player(sound.Picks[0].Player).State}, []any{other, protocol.Allocating})
		}
	},

	"a player is never in two matches": func(f *fixture) {
		a, b, c := f.enqueue(f.login()), f.enqueue(f.login()), f.enqueue(f.login())
		f.check(f.Reserve(f.Context(), []store.Group{f.groupOf(a, b), f.groupOf(c, a)}))
		f.equal([]any{len(f.published().Rooms), f.player(c.ID)}, []any{1, c})
	},

	"a player is never matched with themselves": func(f *fixture) {
		p := f.enqueue(f.login())
		f.check(f.Reserve(f.Context(), []store.Group{f.groupOf(p, p)}))
		f.equal([]any{len(f.published().Rooms), f.player(p.ID)}, []any{0, p})
	},

	"a seat has the latest hero": func(f *fixture) {
		g := f.group()
		_, err := f.Enqueue(f.Context(), g.Picks[1].Player, &f.queue, protocol.Ticket{LogicVersion: 1, HeroID: 7})
		f.check(err)
		f.equal(f.reserve(g).Seats[1], store.Seat{Player: g.Picks[1].Player, Team: 1, HeroID: 7, Rating: 1500})
	},

	"only the activated attempt's keys are handed out": func(f *fixture) {
		first := f.advance(f.reserve(f.group()), store.BeginAttempt)
		second := f.advance(first, store.AbandonAttempt, store.BeginAttempt)
		id := second.Seats[1].Player
		f.equal([]any{f.player(id).Seat == nil, second.Setup, second.Attempts[0].Keys == nil}, []any{true, first.Setup, true})
		f.advance(second, store.Activate)
		key := second.Attempt().Keys[1]
		f.equal(*f.player(id).Seat, protocol.Room{ID: first.ID, Seat: 1, Team: 1, Key: key, Entry: protocol.Entry{WebSocket: "ws://a"}})
		f.equal([]bool{slices.Contains(first.Attempt().Keys, key), first.Attempt().ID == second.Attempt().ID}, []bool{false, false})
	},

	"a stale worker changes nothing and is told the truth": func(f *fixture) {
		stale := f.advance(f.reserve(f.group()), store.BeginAttempt)
		current := f.advance(stale, store.AbandonAttempt, store.BeginAttempt)
		f.equal(f.try(stale, store.Activate), false)
		f.equal([]any{f.published().Rooms[0].Room, f.room(current.ID)}, []any{current, current})
	},

	"each step is legal from its own states alone": func(f *fixture) {
		steps := []store.Step{store.BeginAttempt, store.AbandonAttempt, store.Activate, store.BeginCancel, store.RollBack, store.InterruptAbsent}
		for _, c := range []struct{ path, legal []store.Step }{
			{nil, []store.Step{store.BeginAttempt, store.RollBack}},
			{[]store.Step{store.BeginAttempt}, []store.Step{store.AbandonAttempt, store.Activate, store.BeginCancel}},
			{[]store.Step{store.BeginAttempt, store.BeginCancel}, []store.Step{store.RollBack}},
			{[]store.Step{store.BeginAttempt, store.Activate}, []store.Step{store.InterruptAbsent}},
			{[]store.Step{store.BeginAttempt, store.Activate, store.InterruptAbsent}, nil},
			{[]store.Step{store.RollBack}, nil},
		} {
			var legal []store.Step
			r := f.advance(f.reserve(f.group()), c.path...)
			for _, step := range steps {
				if f.try(r, step) {
					legal, r = append(legal, step), f.advance(f.reserve(f.group()), c.path...)
				}
			}
			f.equal(legal, c.legal)
		}
	},

	"a rollback restores the tickets, even past the capacity": func(f *fixture) {
		f.queue.Capacity = 2
		g := f.group()
		before, r := f.player(g.Picks[0].Player), f.reserve(g)
		f.group()
		f.pass(time.Minute)
		f.advance(r, store.RollBack)
		after := f.player(before.ID)
		f.equal([]any{after.State, after.Ticket}, []any{protocol.Queued, before.Ticket})
	},

	"an ended room is deleted after its retention, and its ratings stay": func(f *fixture) {
		ended, live := f.active(), f.active()
		f.check(f.report(ended, finished(1, 2)))
		f.pass(roomRetention)
		f.sweep(0)
		f.room(ended.ID)
		f.pass(time.Second)
		f.sweep(0)
		_, err := f.Room(f.Context(), ended.ID)
		f.refused(err, store.ErrUnknownRoom)
		f.equal([]any{f.room(live.ID), f.rating(ended.Seats[0].Player).Rating}, []any{live, 1516.0})
	},
}
