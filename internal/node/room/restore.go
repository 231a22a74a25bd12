package room

import (
	"errors"
	"slices"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Resume gives a resumed room the base that it is restored from, once. It does not wait.
func (r *Room) Resume(base *checkpoint.Search) { r.base.Store(base) }

// gather asks the guests for what they carry, and restores the match once nothing more can come.
func (r *Room) gather() {
	h := r.hold
	if h.search == nil {
		if h.search = r.base.Swap(nil); h.search != nil {
			r.review()
		}
	}
	owed, attended := r.recall()
	notice := r.notice()
	left, runs := r.config.Keeper.Patience()
	complete := h.cover.ended || len(notice.Awaited) == 0 && !owed
	switch overdue := runs && left <= 0; {
	case r.closing.Err() != nil:
	// The lobby has what earlier attempts saved, and a new epoch would shut out what the absent players carry.
	case r.freezing.Load() && (h.search == nil || !h.search.SavedIn(r.saving.epoch)):
		r.freeze()
	case r.freezing.Load():
		if r.restore(); r.end == nil && r.saving.on {
			r.freeze()
		} else if r.started {
			r.playOn()
		}
	case h.search == nil && overdue:
		r.damaged(errors.New("the lobby did not hand it over in time"))
	// A guest, like a deadline that runs, shows that the lobby counts this attempt and will take its result.
	case h.search != nil && (overdue || complete && (runs || attended)):
		if r.restore(); r.started {
			r.playOn()
		}
	case !slices.Equal(notice.Awaited, h.notice.Awaited) || (notice.WaitMS == 0) != (h.notice.WaitMS == 0):
		h.notice = notice
		r.announce(notice)
	}
}

// recall reports whether any guest has yet to offer what they carry, and whether there is a guest at all.
func (r *Room) recall() (owed, attended bool) {
	for i := range r.hold.guests {
		g := &r.hold.guests[i]
		if g.join.Carries && g.offered == nil && r.hold.search != nil && g.conn.Send(&r.batch, wire.Recall{}.Append(nil)) {
			g.offered = &wire.Offered{}
		}
		owed, attended = owed || g.join.Carries, attended || g.conn != nil
	}
	return owed, attended
}

func (r *Room) takeOffer(g *guest, offer wire.Offer) error {
	if g.offered == nil {
		return wire.Refusef(wire.Malformed, "an offer answers a recall")
	}
	pieces, done, err := g.offered.Add(offer)
	if done {
		g.offered, g.join.Carries = nil, false
		r.hold.search.Offer(pieces)
		r.review()
	}
	return err
}

// review notes what the furthest state says of the seats. If it cannot be read, restore will say so.
func (r *Room) review() { r.hold.cover, _, _ = uncover(r.hold.search.State(), len(r.seats)) }

func (r *Room) damaged(err error) {
	if r.saving.on = false; r.closing.Err() == nil {
		r.config.Keeper.Damaged(err)
	}
	<-r.closing.Done()
}

// restore starts the match at the furthest point, less those who have left since, or else ends the room.
func (r *Room) restore() {
	b := r.awaitRebuild()
	if b.err != nil {
		r.damaged(b.err)
		return
	}
	r.match, r.started, r.forfeits, r.saving.timeline = b.match, true, b.forfeits, b.timeline
	r.config.Ledger.Adopt(b.chain)
	gone := r.config.Keeper.Restored(b.chain, b.joined)
	for _, seat := range b.left {
		r.seats[seat].left, r.seats[seat].told = true, true
		r.config.Host.Left(seat)
	}
	for _, seat := range gone {
		r.match.(Resumable).Expel(seat)
	}
	r.save()
	if r.settle(); r.config.Recruiter != nil && !r.recruiting {
		r.config.Recruiter.Wants(false)
	}
}

// playOn seats the guests, and leaves those who did not come to be judged by the next tick.
func (r *Room) playOn() {
	guests, spectators := r.hold.guests, r.spectators
	r.hold, r.spectators = nil, nil
	for _, s := range spectators {
		r.handleSpectator(event{NoSeat, s.conn, s.join})
	}
	for seat, g := range guests {
		if g.conn == nil {
			if !r.seats[seat].left {
				r.match.(Resumable).Overstay(seat)
			}
			continue
		}
		if err := r.join(g.conn, g.join); err != nil {
			r.refuse(event{seat: seat, conn: g.conn}, err)
		}
		r.seats[seat].laden = true
	}
	r.announce(wire.Hold{})
	r.settle()
}
