package room

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// SaveInterval is the most play between two saves, unless one tick is longer.
	SaveInterval = 500 * time.Millisecond
	// carryAfter is how many saves the lobby may lack before the players carry them: more than
	// it lacks in good times. From then on they are topped up every carryEvery saves.
	carryAfter = 7
	carryEvery = 4
)

// Keeper is the node, as a room that is saved sees it. It is called on the room's goroutine.
type Keeper interface {
	// Saved takes what the ledger has added.
	Saved(added checkpoint.Chain)
	// Unsaved says that the match plays on, and will not be saved again.
	Unsaved(err error)
	// Frozen says that the last save is made.
	Frozen()
	// Leased reports whether it is too early for the lobby to have given the node up.
	Leased() bool
	// Joined lists the backfills whose player has taken the seat.
	Joined() []string

	// Patience is how much longer a resumed room waits for its players, if that time runs yet.
	Patience() (left time.Duration, runs bool)
	// Restored takes the chain that the match goes on from, and its Joined. It returns the seats whose player has left since.
	Restored(chain checkpoint.Chain, joined []string) (gone []int)
	// Damaged ends a room that cannot be restored. The host calls Close.
	Damaged(err error)
}

// saving is a room's part in outliving its node.
type saving struct {
	on       bool
	epoch    uint32
	timeline []era
	dueIn    int // ticks
	saves    int
	luggage  []wire.Carry // what the players should carry now, or nil
	packedAt int          // in saves
}

// bearer is what one connection carries.
type bearer struct {
	laden               bool   // whether it may hold anything
	piece, state, freed uint64 // the last serial that it was sent of each, and in a Forget
}

// scratch is shared by the rooms, each of which needs it for a moment.
var scratch = sync.Pool{New: func() any { return new(buffers) }}

type buffers struct{ log, state []byte }

// Freeze asks the room to save its match after the next tick, and to hold still from then on. It does not wait.
func (r *Room) Freeze() { r.freezing.Store(true) }

// keep runs at the end of each tick, once the players have it.
func (r *Room) keep() {
	s := &r.saving
	switch {
	case !s.on || r.end != nil:
	case r.freezing.Load():
		if r.started {
			r.save()
		}
		if s.on {
			r.freeze()
		}
	case r.started:
		if s.dueIn--; s.dueIn <= 0 {
			r.save()
		}
	}
}

func (r *Room) save() {
	s := &r.saving
	if !s.on {
		return
	}
	added, err := r.seal()
	if err != nil {
		s.on, s.luggage = false, nil
		r.config.Keeper.Unsaved(err)
		return
	}
	s.saves, s.dueIn = s.saves+1, int(SaveInterval/r.config.Interval)
	r.config.Keeper.Saved(added)
	r.lighten()
	if r.config.Ledger.Lag() < carryAfter {
		s.luggage = nil
	} else if s.saves-s.packedAt >= carryEvery {
		r.pack()
	}
}

func (r *Room) seal() (_ checkpoint.Chain, err error) {
	defer func() {
		if cause := recover(); cause != nil { // saving changes nothing, so the match is sound
			err = fmt.Errorf("the game panicked: %v", cause)
		}
	}()
	b := scratch.Get().(*buffers)
	defer scratch.Put(b)
	if b.log, b.state, err = r.match.(Resumable).Save(b.log[:0], r.cover().append(b.state[:0])); err != nil {
		return checkpoint.Chain{}, err
	}
	return r.config.Ledger.Add(b.log, b.state)
}

// pack gives the players what the lobby lacks, unless some of them may have followed the match
// to another node. Whoever stayed behind could otherwise bring a past in which they played alone.
func (r *Room) pack() {
	s := &r.saving
	if !s.on {
		return
	}
	acknowledged := s.saves - r.config.Ledger.Lag()
	missed := func(s seat) bool { return s.lostAt > 0 && s.lostAt >= acknowledged }
	if !slices.ContainsFunc(r.seats, missed) || r.config.Keeper.Leased() {
		s.luggage, s.packedAt = r.config.Ledger.Luggage(), s.saves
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
