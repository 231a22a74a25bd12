package sim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var (
	epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	// ctx never ends: a timeout here is the caller giving up, while the callee goes on.
	ctx = context.Background()
)

// lobbyProcess stands in for lobby.Run and the HTTP layers on both sides of it.
type lobbyProcess struct {
	process
	*lobby.Lobby
	config config.Config
	skew   time.Duration // of the wall clock
	alarm  alarm
	uplink *uplink // nil if it is the only lobby
	deaf   bool    // to notifications
}

// service adds up how long any lobby has been running, and how often a clock ran on without one.
type service struct {
	time    time.Duration
	hiccups int
}

// serveUntil accounts for the time up to the next step.
func (w *world) serveUntil(next time.Duration) {
	var served time.Duration
	for _, l := range w.lobbies {
		if l.alive {
			served = max(served, next-max(w.now, l.resumesAt))
		}
	}
	w.service.time += served
}

func (l *lobbyProcess) pause(d time.Duration) {
	l.world.service.hiccups++
	l.process.pause(d)
}

func (w *world) addLobby(index int, c config.Config) {
	l := &lobbyProcess{process: process{world: w, name: "lobby"}, config: c}
	if index == 0 {
		w.lobby = l
	} else {
		l.name += fmt.Sprint(index)
	}
	w.lobbies = append(w.lobbies, l)
	l.start(c)
}

func (l *lobbyProcess) start(c config.Config) {
	w := l.world
	l.begin()
	l.alarm.set = false
	l.Lobby = lobby.New(lobby.Options{
		Config:   c,
		Database: l.database(),
		Name:     l.leaseName(),
		Clock:    func() queue.Now { return queue.Now{Wall: epoch.Add(w.now + w.lobby.skew), Up: l.uptime()} },
		Random:   rand.NewPCG(w.random.Uint64(), 1),
	})
	l.wake()
}

// crash forgets all that is not in the store, with every task under way.
func (l *lobbyProcess) crash() {
	l.alive, l.Lobby = false, nil
	l.note("crashes")
}

// effect ends each step of the lobby's: it wakes the driver, unless the lobby crashes first.
func (l *lobbyProcess) effect() {
	if l.world.strikes(lobbyCrash, 1) {
		l.world.crashLobby(l)
	} else {
		l.wake()
	}
}

func (l *lobbyProcess) wake() {
	l.alarm.ringBy(&l.process, l.world.between(0, time.Millisecond), l.drive)
}

func (l *lobbyProcess) drive() {
	tasks, wait := l.Tasks()
	for _, task := range tasks {
		l.world.judge.planned(task)
		l.world.provoke(l, task)
		l.after(l.world.between(0, 15*time.Millisecond), func() { l.perform(task) })
	}
	l.alarm.ringBy(&l.process, wait, l.drive)
}

func (l *lobbyProcess) perform(task lobby.Task) {
	w := l.world
	switch t := task.(type) {
	case *alloc.Capacity:
		ask(l, task, &t.Call, "capacity", (*node).capacity, func(c protocol.Capacity) { t.Answer = c })
	case *alloc.Create:
		keep := func(a admitted) { t.Entry, t.Refusal = a.Entry, a.Refusal }
		if t.Backfill != nil {
			w.judge.sentBackfill(t.Allocation, *t.Backfill)
			ask(l, task, &t.Call, "backfill", func(n *node) admitted { return n.backfill(t.Allocation, *t.Backfill) }, keep)
		} else {
			w.judge.sent(t.Allocation, t.Request)
			ask(l, task, &t.Call, "create", func(n *node) admitted { return n.create(t.Allocation, t.Request) }, keep)
		}
	case *alloc.Confirm:
		ask(l, task, &t.Call, "confirm", func(n *node) protocol.Confirmation { return n.confirm(t.Allocation) },
			func(c protocol.Confirmation) { t.Answer = c })
	case *alloc.Cancel:
		ask(l, task, &t.Call, "cancel", func(n *node) bool { return n.cancel(t.Allocation) }, func(bool) {})
	default:
		w.judge.performing(l, task, func() {
			if w.plant.perform == nil || !w.plant.perform(w, task) {
				l.Perform(ctx, task)
			}
		})
		if sweep, ok := task.(*alloc.Sweep); ok {
			w.judge.swept(sweep.Lease)
		}
		l.after(w.between(0, 5*time.Millisecond), func() { l.done(task) })
	}
	l.effect()
}

// ask makes one of allocation's calls to a node.
func ask[Answer any](l *lobbyProcess, task lobby.Task, c *alloc.Call, kind string, serve func(*node) Answer, keep func(Answer)) {
	n := l.world.nodeAt(c.URL)
	call(&l.process, &n.process, kind, func() Answer {
		defer n.effect()
		return serve(n)
	}, func(answer Answer, err error) {
		if c.Err = err; err == nil {
			keep(answer)
		} else if c.Allocation != "" {
			l.note("has no answer to its %s of %s", kind, short(c.Allocation))
			l.world.reach(kind + " unanswered")
		}
		l.done(task)
	})
}

func (l *lobbyProcess) done(task lobby.Task) {
	if answered := l.world.plant.answered; answered != nil {
		answered(task)
	}
	l.Done(task)
	l.effect()
}

// answer is what a route of the lobby returned.
type answer[T any] struct {
	value T
	err   error
}

// request calls a route of the lobby.
func request[T any](from *process, kind string, serve func(*lobby.Lobby) (T, error), hear func(T, error)) {
	l := from.world.lobbyOf(from)
	call(from, &l.process, kind, func() answer[T] {
		from.world.judge.server = l
		value, err := serve(l.Lobby)
		l.effect()
		return answer[T]{value, err}
	}, func(a answer[T], err error) {
		if err == nil {
			err = a.err
		}
		if (errors.Is(err, errNoAnswer) || errors.Is(err, store.ErrUnavailable)) && from.world.lobbies[from.lobby] == l {
			from.tryNextLobby()
		}
		hear(a.value, err)
	})
}
