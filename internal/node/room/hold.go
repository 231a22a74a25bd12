package room

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// handOverPatience is how long a frozen room leaves its last save to the lobby alone.
const handOverPatience = 500 * time.Millisecond

// hold is a room that stands still: resumed and waiting for its players, or frozen for good.
// Whoever joins meanwhile is a guest, and gets no Welcome.
type hold struct {
	frozen bool
	guests []guest // by seat
	notice wire.Hold

	search *checkpoint.Search // nil until the node has the base
	cover  cover              // of the furthest state so far
}

type guest struct {
	conn    Conn // nil if there is none
	join    wire.Join
	offered *wire.Offered // from the Recall to the last Offer
}

func (r *Room) newHold() *hold {
	return &hold{guests: make([]guest, len(r.seats)), notice: wire.Hold{Still: true}}
}

func (r *Room) freeze() {
	if r.hold == nil {
		r.hold = r.newHold()
	}
	r.hold.frozen = true
	r.announce(wire.Hold{Still: true})
	r.loop.After(handOverPatience, r.pack)
	r.config.Keeper.Frozen()
}

// tickHeld takes the place of a tick.
func (r *Room) tickHeld() {
	defer r.batch.Flush()
	if !r.hold.frozen {
		r.gather()
		return
	}
	for i := range r.seats {
		if r.seats[i].conn != nil {
			r.load(&r.seats[i])
		}
	}
}

// handleHeld takes a seat's event. Nothing reaches the match: the player sends it again in the next epoch.
func (r *Room) handleHeld(e event) {
	g, s := &r.hold.guests[e.seat], &r.seats[e.seat]
	join, joining := e.message.(wire.Join)
	if !joining && e.conn != g.conn && e.conn != s.conn {
		return
	}
	switch message := e.message.(type) {
	case wire.Join:
		r.turnAway(e.seat, replaced)
		*g = guest{conn: e.conn, join: join}
		e.conn.Send(&r.batch, r.notice().Append(nil))
	case nil:
		r.turnAway(e.seat, nil)
	case wire.Leave:
		r.turnAway(e.seat, left)
		r.awaited = slices.DeleteFunc(r.awaited, func(seat int) bool { return seat == e.seat })
		r.config.Host.Left(e.seat)
	case wire.Offer:
		if err := r.takeOffer(g, message); err != nil {
			r.turnAway(e.seat, refusalOf(err).Append(nil))
		}
	case wire.Say:
		if e.conn == s.conn {
			if err := r.say(time.Now(), e.seat, message); err != nil {
				r.turnAway(e.seat, refusalOf(err).Append(nil))
			}
		}
	}
	if !r.hold.frozen {
		r.gather()
	}
}

// turnAway closes a seat's connection while the room holds still.
func (r *Room) turnAway(seat int, last []byte) {
	if g := &r.hold.guests[seat]; g.conn != nil {
		g.conn.Close(last)
		*g = guest{}
	}
	r.unseat(seat, last)
}

// notice is the Hold for someone who comes now.
func (r *Room) notice() wire.Hold {
	notice := wire.Hold{Still: true}
	if r.hold.frozen {
		return notice
	}
	for _, seat := range r.awaited {
		if r.hold.guests[seat].conn == nil && !slices.Contains(r.hold.cover.left, seat) {
			notice.Awaited = append(notice.Awaited, seat)
		}
	}
	if left, runs := r.config.Keeper.Patience(); runs {
		notice.WaitMS = uint32(max(1, left.Milliseconds()))
	}
	return notice
}

// announce tells everyone who is connected.
func (r *Room) announce(notice wire.Hold) {
	message := notice.Append(nil)
	for i := range r.seats {
		if s := &r.seats[i]; s.conn != nil {
			s.send(message)
		} else if r.hold != nil && r.hold.guests[i].conn != nil {
			r.hold.guests[i].conn.Send(&r.batch, message)
		}
	}
	for _, s := range r.spectators {
		s.conn.Send(&r.batch, message)
	}
	r.batch.Flush()
}
