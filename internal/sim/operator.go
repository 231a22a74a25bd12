package sim

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/queue"
	"github.com/skirmish/skirmish/internal/lobby/store"
)

const (
	voiding fault = "operator voids a room"
	banning fault = "operator bans a player"
)

// operator voids rooms, bans players and drains nodes, over the same bad network as everyone.
type operator struct {
	process
	backend backend
}

func newOperator(w *world) *operator {
	o := &operator{process: process{world: w, name: "admin"}}
	o.begin()
	return o
}

// meddle acts on any room, ended or not, and on any player.
func (o *operator) meddle() {
	w := o.world
	if len(w.judge.rooms) > 0 && w.strikes(voiding, 1) {
		o.void(pick(w, slices.Sorted(maps.Keys(w.judge.rooms))))
	}
	if w.strikes(banning, 1) {
		o.suspend(pick(w, w.players).id)
	}
	if w.strikes(operatorDrain, 1) {
		o.drain(pick(w, w.nodes))
	}
	o.serveStudio()
}

// interfere acts on the room that the lobby is about to work on.
func (o *operator) interfere(task lobby.Task) {
	var room string
	weight := 0.2
	switch t := task.(type) {
	case *alloc.Advance:
		room = t.Room
	case *alloc.Create:
		room = t.Room
	case *queue.Pass:
		if o.world.strikes(erasing, 0.3) {
			o.erase(pick(o.world, o.world.players).id)
		}
	case *alloc.Cancel:
		room, weight = t.Room, 3
	}
	w := o.world
	r, stored := w.judge.rooms[room]
	if stored && w.strikes(voiding, weight) {
		o.void(room)
	}
	if stored && w.strikes(banning, weight) {
		o.suspend(r.Seats[0].Player)
	}
}

func (o *operator) void(room string) {
	o.ask("void", func(l *lobby.Lobby) error {
		return o.world.judge.voiding(room, func() error { return l.Store().Void(ctx, room, "") })
	})
}

func (o *operator) suspend(id store.PlayerID) {
	o.setBan(id, true)
	o.after(o.world.between(time.Second, 10*time.Second), func() { o.setBan(id, false) })
}

func (o *operator) setBan(id store.PlayerID, banned bool) {
	o.ask("ban", func(l *lobby.Lobby) error {
		return o.world.judge.banning(id, banned, func() error { return l.Store().SetBan(ctx, id, banned, "") })
	})
}

func (o *operator) ask(kind string, route func(*lobby.Lobby) error) {
	request(&o.process, kind, func(l *lobby.Lobby) (struct{}, error) { return struct{}{}, route(l) }, func(struct{}, error) {})
}

// voiding watches one request: it must end a live room, and leave any other as it is.
func (j *judge) voiding(room string, serve func() error) error {
	before, logged := j.rooms[room], j.actions()
	j.voided = room
	err := serve()
	j.check()
	j.voided = ""
	after := j.rooms[room]
	j.wantLogged(logged, after.State != before.State)
	switch {
	case !before.State.Live() && after.Version != before.Version:
		j.world.fail("promise 4: voiding changed room %s, which was %s", short(room), before.State)
	case errors.Is(err, store.ErrRoomEnded) && !before.State.Live():
		j.world.reach("void refused")
	case !errors.Is(err, store.ErrUnavailable) && (err != nil || after.State != store.Void):
		j.world.fail("promise 2: voiding got %v, and room %s is %s", err, short(room), after.State)
	}
	return err
}

func (j *judge) banning(id store.PlayerID, banned bool, serve func() error) error {
	before, logged := j.players[id], j.actions()
	err := serve()
	j.check()
	j.wantLogged(logged, j.players[id].Banned != before.Banned)
	if err == nil && j.players[id].Banned != banned {
		j.world.fail("promise 2: a change to %s's ban was acknowledged, and is not stored", j.names[id])
	}
	return err
}

func (j *judge) actions() (count int) {
	if err := j.db.Query(`SELECT count(*) FROM actions`, nil, func(row store.Scanner) error { return row.Scan(&count) }); err != nil {
		j.world.fail("reading the log of actions: %v", err)
	}
	return count
}

// wantLogged wants one new entry if the action had an effect, and otherwise none.
func (j *judge) wantLogged(before int, effective bool) {
	if added := j.actions() - before; added > 1 || effective != (added == 1) {
		j.world.fail("an operator's action was logged %d times; that it had an effect is %v", added, effective)
	}
}
