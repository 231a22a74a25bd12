package session

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// maxSplitParts bounds the unreliable messages being put together, at 35 KiB beside the receive buffer.
// The large messages of one tick overtake each other, so there is room for several.
const maxSplitParts = 2 * wire.MaxParts

// splits puts unreliable messages together from their pieces.
type splits struct {
	open  []splitMessage // by number
	parts int            // that those have, arrived or not
	floor uint64         // messages below this have been given up
}

type splitMessage struct {
	number  uint64
	channel wire.Channel
	parts   [][]byte
	missing int
}

// add takes a piece with a copy of its data, and returns the message if that completes it.
func (s *splits) add(f *wire.Frame, data []byte) (whole []byte, kept bool) {
	if f.Number < s.floor {
		return nil, false
	}
	i, found := slices.BinarySearchFunc(s.open, f.Number, func(m splitMessage, n uint64) int { return cmp.Compare(m.number, n) })
	if !found {
		s.open = slices.Insert(s.open, i, splitMessage{f.Number, f.Channel, make([][]byte, f.Parts), int(f.Parts)})
		for s.parts += int(f.Parts); s.parts > maxSplitParts; i-- {
			s.floor = s.open[0].number + 1
			s.remove(0)
		}
		if i < 0 {
			return nil, false
		}
	}
	m := &s.open[i]
	if m.channel != f.Channel || len(m.parts) != int(f.Parts) || m.parts[f.Part] != nil {
		return nil, false
	}
	m.parts[f.Part] = data
	if m.missing--; m.missing == 0 {
		whole = bytes.Join(m.parts, nil)
		s.remove(i)
	}
	return whole, true
}

func (s *splits) remove(i int) {
	s.parts -= len(s.open[i].parts)
	s.open = slices.Delete(s.open, i, i+1)
}
