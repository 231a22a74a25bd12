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
type Sampler struct {
	columns []column
	height  uint64 // of each column: the sum of the weights
	cells   uint64 // columns times height, or 0 if that overflows
}

// column belongs to its own index below keep, and to alias from there up.
type column struct {
	keep  uint64
	alias int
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
	s := &Sampler{columns: pack(whole, total), height: total}
	if overflow, cells := bits.Mul64(uint64(len(whole)), total); overflow == 0 {
		s.cells = cells
	}
	return s, nil
}

// pack is Vose's method. Each weight is scaled by their number, in 128 bits, so
// that together they fill the columns without a remainder.
func pack(weights []uint64, height uint64) []column {
	columns := make([]column, len(weights))
	high := make([]uint64, len(weights)) // keep holds the low half
	var short, tall []int
	sortIn := func(i int) {
		if high[i] == 0 && columns[i].keep < height {
			short = append(short, i)
		} else {
			tall = append(tall, i)
		}
	}
	for i, w := range weights {
		high[i], columns[i].keep = bits.Mul64(w, uint64(len(weights)))
		columns[i].alias = i
		sortIn(i)
	}
	for len(short) > 0 {
		taker, giver := short[len(short)-1], tall[len(tall)-1]
		short, tall = short[:len(short)-1], tall[:len(tall)-1]
		columns[taker].alias = giver
		var borrow uint64
		columns[giver].keep, borrow = bits.Sub64(columns[giver].keep, height-columns[taker].keep, 0)
		high[giver] -= borrow
		sortIn(giver)
	}
	return columns
}

// Draw returns an index. src may be a [*rand.Rand] or any other generator of 64 uniform bits.
func (s *Sampler) Draw(src rand.Source) int {
	var index, level uint64
	if n := uint64(len(s.columns)); s.cells != 0 {
		word := unbiased(src, s.cells) // one word picks both
		index, word = bits.Mul64(word, n)
		level, _ = bits.Mul64(word, s.height)
	} else {
		index, _ = bits.Mul64(unbiased(src, n), n)
		level, _ = bits.Mul64(unbiased(src, s.height), s.height)
	}
	c := s.columns[index]
	// Without a branch, draws from a large table wait for memory side by side.
	_, kept := bits.Sub64(level, c.keep, 0)
	return c.alias ^ (c.alias^int(index))&-int(kept)
}

// unbiased returns a word whose product with n has a high half uniform below n (Lemire's method).
func unbiased(src rand.Source, n uint64) (word uint64) {
	for range maxDraws {
		word = src.Uint64()
		if low := word * n; low >= n || low >= -n%n {
			break
		}
	}
	return word
}

// Len returns the number of weights.
func (s *Sampler) Len() int { return len(s.columns) }

// Probabilities returns the exact chance of each index, read back from the
// table that Draw uses: the drop rates to publish.
func (s *Sampler) Probabilities() []*big.Rat {
	areas := make([]big.Int, len(s.columns))
	var part big.Int
	for i, c := range s.columns {
		areas[i].Add(&areas[i], part.SetUint64(c.keep))
		areas[c.alias].Add(&areas[c.alias], part.SetUint64(s.height-c.keep))
	}
	whole := new(big.Int).Mul(part.SetUint64(s.height), big.NewInt(int64(len(areas))))
	chances := make([]*big.Rat, len(areas))
	for i := range areas {
		chances[i] = new(big.Rat).SetFrac(&areas[i], whole)
	}
	return chances
}
