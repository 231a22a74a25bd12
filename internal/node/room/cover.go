package room

import (
	"math"

	"github.com/skirmish/skirmish/internal/node/saved"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// cover is the room's own part of a saved state. The match's follows it.
type cover struct {
	timeline []era
	left     []int // seats
	forfeits int
	joined   []string
	ended    bool
}

// era is an earlier epoch, and how many of its frames the match kept.
type era struct{ epoch, frames uint32 }

func (r *Room) cover() cover {
	c := cover{timeline: r.saving.timeline, forfeits: r.forfeits, ended: r.match.End() != nil}
	for i := range r.seats {
		if r.seats[i].left {
			c.left = append(c.left, i)
		}
	}
	if r.config.Recruiter != nil {
		c.joined = r.config.Keeper.Joined()
	}
	return c
}

func (c cover) append(b []byte) []byte {
	b = saved.Int(saved.Ints(saved.Bool(b, c.ended), c.left), c.forfeits, len(c.timeline))
	for _, e := range c.timeline {
		b = saved.Uint64(saved.Uint64(b, uint64(e.epoch)), uint64(e.frames))
	}
	b = saved.Int(b, len(c.joined))
	for _, id := range c.joined {
		b = saved.Bytes(b, id)
	}
	return b
}

// uncover splits a state. None gives the cover of a match that has just begun.
func uncover(state []byte, seats int) (c cover, rest []byte, err error) {
	if state == nil {
		return c, nil, nil
	}
	from := saved.NewReader(state)
	c.ended = from.Bool()
	for range from.Count() {
		c.left = append(c.left, from.Below(seats))
	}
	c.forfeits = from.Below(math.MaxInt32)
	for range from.Count() {
		c.timeline = append(c.timeline, era{uint32(from.Uint64()), uint32(from.Uint64())})
	}
	for range from.Count() {
		c.joined = append(c.joined, string(from.Bytes()))
	}
	rest = from.Rest()
	return c, rest, from.Close()
}

// rewind cuts a Join from another epoch back to the frames that are this timeline's too, and returns
// how many that is. An epoch that left no trace may have forked anywhere, so none of its frames is.
func (r *Room) rewind(join *wire.Join) (keep uint32) {
	if join.Epoch == r.saving.epoch {
		return 0
	}
	for _, e := range r.saving.timeline {
		if e.epoch == join.Epoch {
			keep = min(join.Frames, e.frames)
		}
	}
	join.Frames = keep
	return keep
}
