// Package alias draws weighted choices in constant time, by the alias method.
//
// A [Sampler] draws indexes and a [Table] draws items. Both are immutable and
// safe for concurrent use; the randomness is the caller's. Tables are built and
// drawn from with integers alone, so integer weights are honoured exactly and
// one generator gives the same draws on every platform.
package alias

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
)

// maxDraws ends the rejection loop when a generator is stuck. A working one is
// rejected less than half of the time, so it never gets there.
const maxDraws = 128

// Sampler draws indexes into a list of weights.
//
// It has a column for each weight, as high as their sum. A column belongs to
// its own index below its keep, and to its alias from there up.
type Sampler struct {
	// heads hold each column's alias under the leading bits of its keep. They
	// decide nearly every draw, and are small enough to stay in the cache.
	heads                []uint32
	keeps                []uint64
	aliasBits, keepShift uint8

	columns, height span
	cells           span // columns times height, or 0 if that is too many for one word
}

// span is a range from 0 to size, for drawing without bias by Lemire's method.
type span struct{ size, reject uint64 }

func newSpan(size uint64) span { return span{size, -size % size} }

// word returns a word whose product with the size has a uniform high half.
func (s span) word(src rand.Source) (word uint64) {
	for range maxDraws {
		if word = src.Uint64(); word*s.size >= s.reject {
			break
		}
	}
	return word
}

// New returns a sampler that draws each index in proportion to its weight.
// An index of weight zero is never drawn. It is an error if there is no
// weight above zero, if one is negative, NaN or infinite, or if their sum
// overflows a uint64 (for floats, a float64).
func New[W Weight](weights []W) (*Sampler, error) {
	whole, total, err := wholeWeights(weights)
	if err != nil {
		return nil, err
	}
	s := &Sampler{columns: newSpan(uint64(len(whole))), height: newSpan(total)}
	if overflow, cells := bits.Mul64(s.columns.size, total); overflow == 0 {
		s.cells = newSpan(cells)
	}
	s.keeps, s.heads = pack(whole, total)
	s.aliasBits = uint8(bits.Len(uint(len(whole) - 1)))
	s.keepShift = uint8(max(0, bits.Len64(total)-(32-int(s.aliasBits))))
	for i, keep := range s.keeps {
		s.heads[i] |= uint32(keep>>s.keepShift) << s.aliasBits
	}
	return s, nil
}

// pack is Vose's method. Each weight is scaled by their number, in 128 bits, so
// that together they fill the columns without a remainder.
func pack(weights []uint64, height uint64) (keeps []uint64, aliases []uint32) {
	keeps, aliases = make([]uint64, len(weights)), make([]uint32, len(weights))
	high := make([]uint64, len(weights)) // keeps holds the low half
	var short, tall []int
	sortIn := func(i int) {
		if high[i] == 0 && keeps[i] < height {
			short = append(short, i)
		} else {
			tall = append(tall, i)
		}
	}
	for i, w := range weights {
		high[i], keeps[i] = bits.Mul64(w, uint64(len(weights)))
		aliases[i] = uint32(i)
		sortIn(i)
	}
	for len(short) > 0 {
		taker, giver := short[len(short)-1], tall[len(tall)-1]
		short, tall = short[:len(short)-1], tall[:len(tall)-1]
		aliases[taker] = uint32(giver)
		var borrow uint64
		keeps[giver], borrow = bits.Sub64(keeps[giver], height-keeps[taker], 0)
		high[giver] -= borrow
		sortIn(giver)
	}
	return keeps, aliases
}

// Draw returns an index. src may be a [*rand.Rand] or any other generator of 64 uniform bits.
func (s *Sampler) Draw(src rand.Source) int {
	var column, word uint64
	if s.cells.size != 0 { // one word picks both the column and the level in it
		column, word = bits.Mul64(s.cells.word(src), s.columns.size)
	} else {
		if s.keeps == nil {
			panic("alias: nothing to draw; make a Sampler with New, and a Table with NewTable")
		}
		column, _ = bits.Mul64(s.columns.word(src), s.columns.size)
		word = s.height.word(src)
	}
	level, _ := bits.Mul64(word, s.height.size)
	ours, keep := level>>s.keepShift, uint64(s.heads[column]>>s.aliasBits)
	if ours == keep {
		ours, keep = level, s.keeps[column]
	}
	// Without a branch here, draws from a large table wait for memory side by side.
	_, kept := bits.Sub64(ours, keep, 0)
	alias := s.alias(column)
	return int(alias ^ (alias^column)&-kept)
}

func (s *Sampler) alias(column uint64) uint64 { return uint64(s.heads[column]) & (1<<s.aliasBits - 1) }

// Len returns the number of weights.
func (s *Sampler) Len() int { return len(s.keeps) }

// Probabilities returns the exact chance of each index, read back from the
// table that Draw uses: the drop rates to publish.
func (s *Sampler) Probabilities() []*big.Rat {
	areas := make([]big.Int, len(s.keeps))
	var part big.Int
	for i, keep := range s.keeps {
		alias := s.alias(uint64(i))
		areas[i].Add(&areas[i], part.SetUint64(keep))
		areas[alias].Add(&areas[alias], part.SetUint64(s.height.size-keep))
	}
	whole := new(big.Int).Mul(part.SetUint64(s.height.size), big.NewInt(int64(len(areas))))
	chances := make([]*big.Rat, len(areas))
	for i := range areas {
		chances[i] = new(big.Rat).SetFrac(&areas[i], whole)
	}
	return chances
}
