package room

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// carryAfter is how many saves the lobby may lack before the players carry them: more than
	// it lacks in good times. From then on they are topped up every carryEvery saves.
	carryAfter = 7
	carryEvery = 4
	// attestPatience is how long an End waits for its draft. Even an idle connection is heard by then.
	attestPatience = wire.PingInterval + time.Second
)

// carrying is what the players hold of a match while the lobby does not take it.
type carrying struct {
	luggage []wire.Carry // what they should carry now, or nil
	draft   []wire.Carry // the next, until every player has been heard since it was packed
	packIn  int          // saves
}

// bearer is what one connection carries.
type bearer struct {
	laden               bool   // whether it may hold anything
	piece, state, freed uint64 // the last serial that it was sent of each, and in a Forget

	unheard bool   // since the draft was packed
	heard   uint64 // the connection's count at that time
}

// topUp follows each save.
func (r *Room) topUp() {
	c := &r.saving.carrying
	if r.config.Ledger.Lag() < carryAfter {
		*c = carrying{}
		return
	}
	if c.packIn--; c.packIn <= 0 {
		r.pack()
	}
}

// pack gives the players what the lobby lacks. Once the lease is over, some of them may have followed the match to
// another node, and whoever stayed behind must not bring a past in which they played alone. So it is only a draft then.
func (r *Room) pack() {
	switch c := &r.saving.carrying; {
	case !r.saving.on:
	case r.config.Keeper.Leased():
		*c = carrying{luggage: r.config.Ledger.Luggage(), packIn: carryEvery}
		for i := range r.seats {
			r.seats[i].strayed = false
		}
	case c.draft == nil:
		c.draft, c.packIn = r.config.Ledger.Luggage(), carryEvery
		for i := range r.seats {
			s := &r.seats[i]
			if s.unheard = !slices.Contains(r.config.Bots, i); s.conn != nil {
				s.heard = s.conn.Heard()
			}
		}
	}
}

// packEnding packs a match's last save, in case its result never leaves this node. While that is a draft, the End waits.
func (r *Room) packEnding() {
	c := &r.saving.carrying
	c.draft = nil
	if r.pack(); c.draft == nil {
		return
	}
	for _, seat := range r.match.Forfeits()[r.forfeits:] {
		r.seats[seat].unheard = r.seats[seat].conn == nil // whoever has just surrendered was here
	}
	r.loop.After(attestPatience, func() { c.draft = nil })
}

// attest turns the draft into the luggage once all who may still be in the match were here after it.
func (r *Room) attest() {
	c := &r.saving.carrying
	if c.draft == nil {
		return
	}
	attested := true
	for i := range r.seats {
		s := &r.seats[i]
		if s.conn != nil && s.conn.Heard() > s.heard || s.left && !s.strayed {
			s.unheard = false
		}
		if s.unheard && s.conn == nil && r.end != nil { // not worth the others' wait
			c.draft = nil
		}
		attested = attested && !s.unheard
	}
	if attested {
		c.luggage, c.draft = c.draft, nil
	}
}

// load sends a seat the luggage that it lacks, and reports whether its connection took all of it.
func (r *Room) load(s *seat) (laden bool) {
	luggage := r.saving.luggage
	if len(luggage) == 0 || s.state == luggage[len(luggage)-1].Serial {
		return true
	}
	for _, item := range luggage {
		last := &s.piece
		if item.State {
			last = &s.state
		}
		if item.Serial > *last {
			if !s.send(item.Append(nil)) {
				return false
			}
			*last, s.laden = item.Serial, true
		}
	}
	return true
}

// lighten frees the players of what the lobby now has.
func (r *Room) lighten() {
	through := r.config.Ledger.Through()
	for i := range r.seats {
		s := &r.seats[i]
		if s.conn != nil && s.laden && through > s.freed && s.send(wire.Forget{Through: through}.Append(nil)) {
			s.freed, s.laden = through, through < s.piece
		}
	}
}
