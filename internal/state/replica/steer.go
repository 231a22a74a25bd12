package replica

import (
	"errors"
	"math"

	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// MaxRepeats is the most inputs in one Steer. An input is lost only if that many packets in a row are.
const MaxRepeats = 8

// Moment is a time of the match, in 256ths of a tick.
type Moment uint32

// MomentAt converts from ticks.
func MomentAt(ticks float64) Moment { return Moment(min(max(ticks*256, 0), math.MaxUint32)) }

// Ticks converts to ticks.
func (m Moment) Ticks() float64 { return float64(m) / 256 }

// Steer is what a client sends each tick.
type Steer struct {
	Ack Ack
	// First is the number of the first input. A connection's inputs count from 1.
	First  uint32
	Inputs []Input
}

// Input is one tick of a player's controls, and the moment that they were looking at.
type Input struct {
	Seen Moment
	Row  schema.Row
}

// Write encodes the message.
func (s Steer) Write(w *bitio.Writer, layout *schema.Layout) {
	w.Wide(s.Ack.Newest + 1)
	w.Bits(s.Ack.Earlier, 32)
	w.Wide(s.First)
	w.Small(uint32(len(s.Inputs)))
	for _, input := range s.Inputs {
		w.Bits(uint32(input.Seen), 32)
		layout.WriteDelta(w, nil, input.Row, schema.Owner)
	}
}

// Read decodes a message into s, whose rows it uses again.
func (s *Steer) Read(data []byte, layout *schema.Layout) error {
	r := bitio.NewReader(data)
	s.Ack, s.First = Ack{Newest: r.Wide() - 1, Earlier: r.Bits(32)}, r.Wide()
	count := r.Small()
	if count > MaxRepeats || s.First > math.MaxInt32 {
		return errors.New("a steer has too many inputs")
	}
	if s.Inputs == nil {
		s.Inputs = make([]Input, MaxRepeats)
	}
	s.Inputs = s.Inputs[:count]
	for i := range s.Inputs {
		input := &s.Inputs[i]
		input.Seen, input.Row = Moment(r.Bits(32)), append(input.Row[:0], make(schema.Row, layout.Words())...)
		layout.ReadDelta(&r, input.Row)
	}
	if r.Failed() || !r.Done() {
		return errors.New("a steer is cut short or malformed")
	}
	return nil
}
