package fixed

import "math"

// Angle is a direction in 65536ths of a turn, from the X axis toward the Y axis.
// Add and subtract with Go's operators: overflow is exactly a whole turn.
type Angle uint16

// Right and straight angles, which are exact.
const (
	QuarterTurn Angle = turn / 4
	HalfTurn    Angle = turn / 2
)

const turn = 1 << 16

// Magnitudes of the coefficients of two odd polynomials, highest power first.
var (
	// The Taylor series of sin(x·π/2), times 2³⁰.
	sineTerms = [...]int64{3864, 172272, 5026995, 85569306, 693598668, 1686629713}
	// A Chebyshev fit of atan(x) from 0 to 1, in steps of Angle, times 2¹².
	arctangentTerms = [...]int64{560967, 2417684, 5145904, 8345759, 14224870, 42722609}
)

// Degrees returns the angle nearest to n degrees, which may be negative.
func Degrees(n int) Angle { return Angle(divideRounded(int64(n%360)*turn, 360)) }

// Radians returns a from 0 up to 2π, for rendering. Keep the result out of the simulation.
func (a Angle) Radians() float64 { return float64(a) * (2 * math.Pi / turn) }

// To returns the shortest turn from a to b, in steps from -32768 to 32767.
func (a Angle) To(b Angle) int { return int(int16(b - a)) }

// Toward returns a turned the short way toward b, by at most limit.
func (a Angle) Toward(b, limit Angle) Angle {
	return a + Angle(min(max(a.To(b), -int(limit)), int(limit)))
}

// Vec returns the vector of length one that points along a.
func (a Angle) Vec() Vec { return Vec{a.Cos(), a.Sin()} }

// Cos returns the cosine of a, within 0.51 steps.
func (a Angle) Cos() Num { return (a + QuarterTurn).Sin() }

// Sin returns the sine of a, within 0.51 steps.
func (a Angle) Sin() Num {
	x := a % HalfTurn
	x = min(x, HalfTurn-x)
	sine := Num((polynomial(&sineTerms, int64(x)<<6) + 1<<13) >> 14)
	if a >= HalfTurn {
		return -sine
	}
	return sine
}

// Atan2 returns the direction of the vector (x, y), within 0.6 steps, or zero if both are zero.
func Atan2(y, x Num) Angle {
	if x == 0 && y == 0 {
		return 0
	}
	across, up := abs(int64(x)), abs(int64(y))
	slope := min(across, up) << 20 / max(across, up)
	a := Angle((polynomial(&arctangentTerms, slope) + 1<<11) >> 12)
	if up > across {
		a = QuarterTurn - a
	}
	if x < 0 {
		a = HalfTurn - a
	}
	if y < 0 {
		a = -a
	}
	return a
}

// polynomial sums terms of alternating sign at x/2²⁰, which is from 0 to 1. No
// value on the way is negative or reaches 2⁵³, so JavaScript's numbers hold them.
func polynomial(terms *[6]int64, x int64) int64 {
	var sum int64
	for _, term := range terms {
		sum = term - (sum*x>>20)*x>>20
	}
	return sum * x >> 20
}
