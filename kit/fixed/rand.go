package fixed

import (
	"fmt"
	"math"
	"math/bits"
)

// Rand is the SFC32 random generator. Keep it by value in the game's state: a copy
// goes on to draw the same numbers. Its fields are exported so that any encoder
// can put it in a snapshot. It is predictable, so never draw a secret from it.
// Make one with [NewRand]: the zero value begins by drawing 0, 1, 2.
type Rand struct{ A, B, C, Counter uint32 }

// warmUp is how many draws it takes for similar seeds to look unrelated.
const warmUp = 12

// NewRand returns the generator for a seed. Any seed will do, zero included.
func NewRand(seed uint64) Rand {
	r := Rand{B: uint32(seed), C: uint32(seed >> 32), Counter: 1}
	for range warmUp {
		r.Uint32()
	}
	return r
}

// Uint32 draws 32 bits.
func (r *Rand) Uint32() uint32 {
	out := r.A + r.B + r.Counter
	*r = Rand{r.B ^ r.B>>9, r.C * 9, bits.RotateLeft32(r.C, 21) + out, r.Counter + 1}
	return out
}

// IntN draws from 0 up to but not including n, without bias. It panics unless n is
// from 1 to 2³¹−1, which an int holds on every machine.
func (r *Rand) IntN(n int) int {
	if n < 1 || n > math.MaxInt32 {
		panic(fmt.Sprintf("fixed: IntN(%d): want 1 to %d", n, math.MaxInt32))
	}
	return int(r.below(uint32(n)))
}

// Range draws from lo up to but not including hi, without bias. If that range is
// empty it returns lo and draws nothing.
func (r *Rand) Range(lo, hi Num) Num {
	if hi <= lo {
		return lo
	}
	return lo + Num(r.below(uint32(hi-lo)))
}

// Chance reports true with probability p: never at zero, always at [One].
func (r *Rand) Chance(p Num) bool { return Num(r.below(unit)) < p }

// Angle draws a direction.
func (r *Rand) Angle() Angle { return Angle(r.below(turn)) }

// Shuffle puts n items in random order, without bias, by calling swap.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, r.IntN(i+1))
	}
}

// below rejects the 2³² mod n lowest draws, which leaves a multiple of n. That is
// always under half of them, so it takes fewer than two draws on average.
func (r *Rand) below(n uint32) uint32 {
	for surplus := -n % n; ; {
		if draw := r.Uint32(); draw >= surplus {
			return draw % n
		}
	}
}
