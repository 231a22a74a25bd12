// Package fixed is arithmetic that gives the same bits on every machine: numbers,
// vectors, angles, a random generator and a checksum for lockstep simulations.
//
// Floats will not do for those, since Go fuses multiply-adds on some processors
// and math.Sin differs between them. Every algorithm here is written down in
// docs/kit/fixed.md, and ports to JavaScript without BigInt. Its results are part
// of the API: changing one would break recorded matches.
package fixed

import (
	"math"
	"math/bits"
)

// Num is a number from -32768 to just under 32768, in steps of 1/65536.
//
// Add, subtract, negate and compare with Go's operators, which wrap on overflow.
// Use * and / only with a plain integer, as in speed*2 or 3*One/4; between two
// Nums use [Num.Mul] and [Num.Div]. Functions saturate at [Min] and [Max].
//
// A bare constant counts steps: five is 5*One, and Num(5) is 5/65536.
type Num int32

// Notable values.
const (
	One     Num = 1 << fractionBits
	Half    Num = One / 2
	Epsilon Num = 1 // one step
	Max     Num = math.MaxInt32
	Min     Num = math.MinInt32
	Pi      Num = 205887
)

const (
	fractionBits = 16
	unit         = 1 << fractionBits
)

// FromInt returns n as a Num, saturating.
func FromInt(n int) Num {
	return saturate(int64(min(max(n, -unit), unit)) * unit)
}

// Int returns a rounded toward zero.
func (a Num) Int() int { return int(a / One) }

// Floor returns the greatest integer that is at most a.
func (a Num) Floor() int { return int(a >> fractionBits) }

// Ceil returns the least integer that is at least a.
func (a Num) Ceil() int { return int((int64(a) + unit - 1) >> fractionBits) }

// Round returns the nearest integer, and rounds halves away from zero.
func (a Num) Round() int { return int(divideRounded(int64(a), unit)) }

// Float returns a exactly, for rendering. Keep the result out of the simulation.
func (a Num) Float() float64 { return float64(a) / unit }

// Abs returns the magnitude of a. That of [Min] is [Max].
func (a Num) Abs() Num { return saturate(abs(int64(a))) }

// Clamp returns a limited to the range from lo to hi, or hi if lo is above it.
func (a Num) Clamp(lo, hi Num) Num { return min(max(a, lo), hi) }

// Mul returns a × b, saturating. It rounds toward zero, so that mirrored players
// get mirrored results and friction brings things to rest.
func (a Num) Mul(b Num) Num { return saturate(product(a, b)) }

// Div returns a ÷ b, rounded toward zero and saturating. Dividing by zero gives
// [Max], [Min] or zero, by the sign of a.
func (a Num) Div(b Num) Num {
	switch {
	case b != 0:
		return saturate(int64(a) * unit / int64(b))
	case a > 0:
		return Max
	case a < 0:
		return Min
	}
	return 0
}

// Lerp returns the point a fraction t of the way from a to b, saturating. It is
// exactly a when t is zero and b when t is [One].
func (a Num) Lerp(b, t Num) Num {
	return saturate(int64(a) + (int64(b)-int64(a))*int64(t)/unit)
}

// Sqrt returns the square root of a, rounded down, or zero if a is negative.
func (a Num) Sqrt() Num { return Num(root(uint64(max(a, 0)) * unit)) }

// product is a × b in steps, before saturation.
func product(a, b Num) int64 { return int64(a) * int64(b) / unit }

func saturate(steps int64) Num { return Num(min(max(steps, int64(Min)), int64(Max))) }

func abs(n int64) int64 { return max(n, -n) }

// divideRounded divides by a positive d, and rounds halves away from zero.
func divideRounded(n, d int64) int64 {
	if n < 0 {
		return (n - d/2) / d
	}
	return (n + d/2) / d
}

// root returns the square root of n, rounded down. Newton's method starts above
// the root and falls until it reaches it.
func root(n uint64) int64 {
	if n == 0 {
		return 0
	}
	shift := bits.Len64(n) / 2
	r := (1<<shift + n>>shift) / 2
	for r*r > n {
		r = (r + n/r) / 2
	}
	return int64(r)
}
