package storetest

import (
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (f *fixture) beat(node, instance string, starts int64, allocations ...string) (protocol.Lease, error) {
	return f.Heartbeat(f.Context(), node, protocol.Heartbeat{URL: "http://" + node, Instance: instance, Starts: starts, Allocations: allocations})
}

func (f *fixture) sweep(elapsed time.Duration) store.Changes {
	f.Helper()
	f.check(f.Sweep(f.Context(), elapsed, lease))
	return f.published()
}

// loseNode registers node a and lets its lease run out.
func (f *fixture) loseNode() {
	f.Helper()
	_, err := f.beat("a", "one", 2)
	f.check(err)
	f.equal(f.sweep(time.Hour).Nodes[0].Lost, false) // it may have been heard an instant ago
	f.equal(f.sweep(lease - time.Millisecond).Nodes[0].Lost, false)
	f.equal(f.sweep(time.Millisecond).Nodes[0].Lost, true)
}

var nodeTests = map[string]func(*fixture){
	"a heartbeat sorts a node's allocations": func(f *fixture) {
		reserved := f.advance(f.reserve(f.group()), store.BeginAttempt)
		cancelling := f.advance(f.reserve(f.group()), store.BeginAttempt, store.BeginCancel)
		active, unlisted, ended := f.active(), f.active(), f.active()
		f.check(f.report(ended, finished(1, 2)))
		got, err := f.beat("a", "one", 1, reserved.Attempt().ID, cancelling.Attempt().ID, active.Attempt().ID, ended.Attempt().ID, "stray", "stray")
		f.check(err)
		f.equal(got, protocol.Lease{Active: []string{active.Attempt().ID}, Drop: []string{ended.Attempt().ID, "stray"}})
		f.equal([]any{f.published().Missing, f.room(unlisted.ID)}, []any{[]store.Room{unlisted}, unlisted})

		got, err = f.beat("b", "two", 1, active.Attempt().ID)
		f.check(err)
		f.equal(got, protocol.Lease{Active: []string{}, Drop: []string{active.Attempt().ID}})
	},

	"two processes do not take turns with one node id": func(f *fixture) {
		taken := func(instance string, starts int64, want error) {
			f.Helper()
			_, err := f.beat("a", instance, starts)
			f.refused(err, want)
		}
		taken("one", 2, nil)
		taken("one", 1, store.ErrNodeIDTaken)
		taken("two", 9, store.ErrNodeIDTaken)
		f.loseNode()
		taken("one", 1, store.ErrNodeIDTaken)
		taken("two", 1, nil)
		taken("one", 3, store.ErrNodeIDTaken)
	},

	"a copy of a node's folder is refused while the original lives": func(f *fixture) {
		clone := protocol.Heartbeat{URL: "http://elsewhere", Instance: "one", Starts: 2}
		_, err := f.beat("a", "one", 2)
		f.check(err)
		_, err = f.Heartbeat(f.Context(), "a", clone)
		f.refused(err, store.ErrNodeIDTaken)
		clone.Starts++ // the same node, started again at a new address
		_, err = f.Heartbeat(f.Context(), "a", clone)
		f.check(err)
	},

	"an address belongs to the node last heard from it": func(f *fixture) {
		_, err := f.beat("a", "one", 1)
		f.check(err)
		_, err = f.Heartbeat(f.Context(), "b", protocol.Heartbeat{URL: "http://a", Instance: "two"})
		f.check(err)
		want := []store.Node{{ID: "a", Instance: "one", Starts: 1}, {ID: "b", URL: "http://a", Instance: "two"}}
		f.equal([]any{f.published().Nodes, f.sweep(0).Nodes}, []any{want, want})
	},

	"a lost node's rooms are given up, again and again": func(f *fixture) {
		for i := range 2 {
			reserved := f.advance(f.reserve(f.group()), store.BeginAttempt)
			cancelling := f.advance(f.reserve(f.group()), store.BeginAttempt, store.BeginCancel)
			active := f.active()
			if i == 0 {
				f.loseNode()
			} else {
				f.sweep(0)
			}
			f.equal(f.try(reserved, store.Activate), false)
			f.equal([]any{f.room(reserved.ID).Attempts[0].End, f.room(cancelling.ID).State, f.room(active.ID).State},
				[]any{"node_lost", store.RolledBack, store.Void})
			f.equal([]any{f.statesOf(reserved)[0], f.statesOf(cancelling)[0], f.statesOf(active)[0]},
				[]any{protocol.Allocating, protocol.Queued, protocol.Idle})
		}
	},

	"a sweep publishes the rooms that allocation must resume": func(f *fixture) {
		reserved := f.reserve(f.group())
		f.pass(time.Second)
		cancelling := f.advance(f.reserve(f.group()), store.BeginAttempt, store.BeginCancel)
		f.active()
		f.equal(f.sweep(0).Rooms, []store.RoomChange{{Room: reserved, From: store.Reserved}, {Room: cancelling, From: store.Cancelling}})
	},

	"a node that stays lost is forgotten": func(f *fixture) {
		f.loseNode()
		f.pass(25 * time.Hour) // a jump of the clock
		f.sweep(0)
		f.equal(len(f.sweep(25*time.Hour).Nodes), 1)
		f.equal(len(f.sweep(0).Nodes), 0)
	},
}
