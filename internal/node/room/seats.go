package room

import (
	"errors"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/loop"
)

type seat struct {
	conn   Conn // nil while the player is away
	send   func([]byte) bool
	voted  bool // on this connection
	left   bool // gave the seat up
	behind bool // its connection could not take all that it lacks
	told   bool // has been sent an End, or needs none
	// strayed says that it was forfeited by staying away after the node's lease, perhaps at the match's next node.
	strayed bool
	bearer
}

var (
	replaced = wire.Refusal{Code: wire.Replaced, Reason: "a newer connection took the seat"}.Append(nil)
	left     = wire.End{Outcome: wire.Left, Reason: "you forfeited the match"}.Append(nil)
)

func (r *Room) handle(e event) {
	defer r.batch.Flush()
	if e.seat == NoSeat {
		r.handleSpectator(e)
		return
	}
	if r.hold != nil {
		r.handleHeld(e)
		return
	}
	s := &r.seats[e.seat]
	join, joining := e.message.(wire.Join)
	var err error
	switch {
	case joining:
		err = r.join(e.conn, join)
	case e.conn != s.conn: // replaced or refused since
		return
	case e.message == nil:
		r.disconnect(e.seat, nil)
	default:
		err = r.receive(e.seat, e.message)
	}
	if err != nil {
		r.refuse(e, err)
	}
	r.settle()
}

func (r *Room) join(conn Conn, join wire.Join) error {
	s := &r.seats[join.Seat]
	if !r.opens(join) {
		conn.Close(left)
		return nil
	}
	keep := r.rewind(&join)
	welcome, err := r.match.Connect(join)
	if err != nil {
		return err
	}
	welcome.Epoch, welcome.Keep = r.saving.epoch, keep
	r.unseat(join.Seat, replaced)
	*s = seat{conn: conn, send: func(message []byte) bool { return conn.Send(&r.batch, message) }}
	s.laden = join.Carries
	r.config.Logger.Debug("player connected", "player", r.config.Players[join.Seat], "frames", join.Frames)
	starts := r.config.Host.Connected(join.Seat) && !r.started
	s.send(welcome.Append(nil))
	if starts {
		r.started = true
		r.match.Start()
		r.config.Logger.Debug("match started")
		r.feedAll()
		r.save()
	} else {
		r.feed(join.Seat)
	}
	return nil
}

func (r *Room) receive(seat int, message wire.Message) error {
	switch message := message.(type) {
	case wire.Say:
		return r.say(time.Now(), seat, message)
	case wire.Offer:
		if r.config.Resumed { // it came after the deadline
			return nil
		}
	case wire.Leave:
		if !r.started {
			r.config.Host.Left(seat)
			return nil
		}
	case wire.Vote: // the one message that no allowance limits
		if r.seats[seat].voted {
			return wire.Refusef(wire.Malformed, "a player votes once")
		}
		r.seats[seat].voted = true
	}
	return r.match.Receive(seat, message)
}

func refusalOf(err error) wire.Refusal {
	refusal := wire.Refusal{Code: wire.Malformed, Reason: err.Error()}
	errors.As(err, &refusal)
	return refusal
}

func (r *Room) refuse(e event, err error) {
	refusal := refusalOf(err)
	r.config.Logger.Debug("connection refused", "player", r.config.Players[e.seat], "reason", refusal.Reason)
	if e.conn == r.seats[e.seat].conn {
		r.disconnect(e.seat, refusal.Append(nil))
	} else {
		e.conn.Close(refusal.Append(nil))
	}
}

func (r *Room) disconnect(seat int, last []byte) {
	r.unseat(seat, last)
	r.match.Disconnect(seat)
	r.config.Logger.Debug("player disconnected", "player", r.config.Players[seat])
}

func (r *Room) unseat(seat int, last []byte) {
	if s := &r.seats[seat]; s.conn != nil {
		s.conn.Close(last)
		s.conn, s.send = nil, nil
		r.config.Host.Disconnected(seat)
	}
}

func (r *Room) tick(loop.Tick) {
	for _, e := range r.mail.take() {
		r.handle(e)
	}
	if r.attest(); r.hold != nil {
		r.tickHeld()
		return
	}
	r.match.Tick()
	r.feedAll()
	r.feedSpectators()
	r.settle()
	r.keep()
}

// feedAll sends one batch to the seats that keep up, and only then turns to the others.
func (r *Room) feedAll() {
	for _, behind := range [...]bool{false, true} {
		for i := range r.seats {
			if r.seats[i].behind == behind {
				r.feed(i)
			}
		}
		r.batch.Flush()
	}
}

// feed sends a seat what its connection can take now, and the End after the last of it.
func (r *Room) feed(seat int) {
	s := &r.seats[seat]
	if s.conn == nil {
		return
	}
	if s.behind = !r.match.Feed(seat, s.send) || !r.load(s); !s.behind && r.end != nil && r.saving.draft == nil {
		s.told = true
		r.unseat(seat, r.end)
	}
}

// settle acts on what the match has decided: its end, or else new forfeits.
func (r *Room) settle() {
	if r.end == nil {
		if end := r.match.End(); end == nil {
			r.recruit()
			r.release()
		} else if r.save(); r.conclude(*end) {
			r.packEnding()
			linger := Linger
			if len(r.spectators) > 0 {
				linger += r.config.Delay
			}
			r.loop.After(linger, r.loop.Stop)
			r.feedAll()
			for _, seat := range r.match.Forfeits()[r.forfeits:] {
				r.seats[seat].told = true // not worth waiting for
			}
		}
	}
	if r.end != nil && r.hold == nil && len(r.spectators) == 0 && !slices.ContainsFunc(r.seats, func(s seat) bool { return !s.told }) {
		r.loop.Stop()
	}
}

// release frees those who forfeited a match that goes on.
func (r *Room) release() {
	for _, seat := range r.match.Forfeits()[r.forfeits:] {
		r.forfeits++
		s := &r.seats[seat]
		s.left, s.told, s.strayed = true, true, s.conn == nil && r.saving.on && !r.config.Keeper.Leased()
		r.config.Host.Left(seat)
		r.unseat(seat, left)
		r.config.Logger.Info("player forfeited", "player", r.config.Players[seat])
	}
}
