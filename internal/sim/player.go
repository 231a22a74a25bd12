package sim

import (
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// player is a client. Until it vanishes it polls, and joins the room that it is told of.
type player struct {
	process
	id store.PlayerID
	// eager players queue again whenever they are idle.
	eager   bool
	status  protocol.Status
	joined  string // the key that was last used
	ignored string // the room whose ready check the player sits out
	refused bool   // the last request was, so the status may be stale
}

func newPlayer(w *world, index int) *player {
	p := &player{process: process{world: w, name: fmt.Sprint("p", index)}}
	var err error
	if p.id, err = w.lobby.Store().Login(ctx, []byte(p.name)); err != nil {
		w.fail("login: %v", err)
	}
	w.judge.names[p.id] = p.name
	p.start()
	return p
}

func (p *player) start() {
	p.begin()
	p.after(p.world.between(0, time.Second), p.poll)
}

func (p *player) vanish() {
	p.alive = false
	p.note("vanishes")
}

func (p *player) poll() {
	p.after(p.world.between(500*time.Millisecond, 1500*time.Millisecond), p.poll)
	if p.eager && p.gather() {
		return
	}
	if p.eager && p.status.PrivateRoom == nil && p.status.State == protocol.Idle && !p.follows() && !p.refused {
		p.enqueue(p.world.anyTicket())
		return
	}
	p.ask("status", func(l *lobby.Lobby) (protocol.Status, error) { return l.Status(ctx, p.id) })
}

func (p *player) enqueue(ticket protocol.Ticket) {
	p.ask("enqueue", func(l *lobby.Lobby) (protocol.Status, error) { return l.Enqueue(ctx, p.id, ticket) })
}

func (p *player) cancel() {
	p.ask("cancel ticket", func(l *lobby.Lobby) (protocol.Status, error) { return l.Cancel(ctx, p.id) })
}

func (p *player) ask(kind string, route func(*lobby.Lobby) (protocol.Status, error)) {
	id := p.id
	request(&p.process, kind, func(l *lobby.Lobby) (protocol.Status, error) {
		return p.world.judge.serving(p.id, kind, func() (protocol.Status, error) { return route(l) })
	}, func(status protocol.Status, err error) {
		if p.refused = err != nil; errors.Is(err, store.ErrUnknownPlayer) {
			p.logInAgain()
		}
		if err == nil && id == p.id && status.Revision >= p.status.Revision {
			p.status = status
			p.answerReadyCheck()
			p.join()
		}
	})
}

func (p *player) join() {
	seat := p.status.Room
	if seat == nil || seat.Key == p.joined {
		return
	}
	weight := 1.0
	if p.status.Party != nil { // few rooms hold one, and a no-show has many ways to end its ticket
		weight = 4
	}
	if p.world.strikes(vanishing, weight) {
		p.world.vanishPlayer(p)
		p.world.desert(seat.ID)
	} else if n := p.world.nodeAt(seat.WebSocket); n.running() && n.join(*seat) {
		p.joined = seat.Key
	}
}
