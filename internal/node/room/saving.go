package room

import (
	"fmt"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/node/checkpoint"
)

// SaveInterval is the most play between two saves, unless one tick is longer.
const SaveInterval = 500 * time.Millisecond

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
	carrying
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
		s.on, s.carrying = false, carrying{}
		r.config.Keeper.Unsaved(err)
		return
	}
	s.dueIn = int(SaveInterval / r.config.Interval)
	r.config.Keeper.Saved(added)
	r.lighten()
	r.topUp()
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
