package fixed

import "math/bits"

// Vec is a point or a direction in the plane.
type Vec struct{ X, Y Num }

// V returns the vector with these whole coordinates, saturating.
func V(x, y int) Vec { return Vec{FromInt(x), FromInt(y)} }

// Add returns v + w. It wraps, as + does.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v − w. It wraps, as - does.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Neg returns −v. It wraps, as - does.
func (v Vec) Neg() Vec { return Vec{-v.X, -v.Y} }

// Mul returns v with each coordinate multiplied by k.
func (v Vec) Mul(k Num) Vec { return Vec{v.X.Mul(k), v.Y.Mul(k)} }

// Div returns v with each coordinate divided by k.
func (v Vec) Div(k Num) Vec { return Vec{v.X.Div(k), v.Y.Div(k)} }

// Lerp returns the point a fraction t of the way from v to w.
func (v Vec) Lerp(w Vec, t Num) Vec { return Vec{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t)} }

// Dot returns the dot product. Only the sum saturates, so it keeps its sign.
// v.Dot(v) saturates beyond a length of 181: compare distances with [Vec.Dist].
func (v Vec) Dot(w Vec) Num { return saturate(product(v.X, w.X) + product(v.Y, w.Y)) }

// Cross returns v.X×w.Y − v.Y×w.X. Only the difference saturates.
func (v Vec) Cross(w Vec) Num { return saturate(product(v.X, w.Y) - product(v.Y, w.X)) }

// Len returns the length of v, rounded down, or [Max] if it is longer than that.
func (v Vec) Len() Num { return saturate(hypot(int64(v.X), int64(v.Y))) }

// Dist returns the distance from v to w, rounded down, or [Max] if it is further
// than that. It is right even where v.Sub(w) wraps.
func (v Vec) Dist(w Vec) Num {
	return Vec{saturate(int64(v.X) - int64(w.X)), saturate(int64(v.Y) - int64(w.Y))}.Len()
}

// Normalize returns the vector of length one that points the way v does, however
// short or long v is. The zero vector stays zero.
func (v Vec) Normalize() Vec {
	if v == (Vec{}) {
		return v
	}
	// Stretch a short vector first, so that rounding its length costs nothing.
	x, y := int64(v.X), int64(v.Y)
	shift := max(0, bits.LeadingZeros32(uint32(abs(x)|abs(y)))-1)
	x, y = x<<shift, y<<shift
	length := hypot(x, y)
	return Vec{Num(divideRounded(x*unit, length)), Num(divideRounded(y*unit, length))}
}

// Limit returns v, shortened to about the given length if it is longer. A
// negative length counts as zero.
func (v Vec) Limit(length Num) Vec {
	if hypot(int64(v.X), int64(v.Y)) <= int64(length) {
		return v
	}
	return v.Normalize().Mul(max(length, 0))
}

// Rotate returns v turned by a, from the X axis toward the Y axis. Rounding adds
// up: keep a heading as an [Angle], and rotate the original each time.
func (v Vec) Rotate(a Angle) Vec {
	sin, cos := a.Sin(), a.Cos()
	return Vec{v.Dot(Vec{cos, -sin}), v.Dot(Vec{sin, cos})}
}

// Angle returns the direction of v, or zero for the zero vector.
func (v Vec) Angle() Angle { return Atan2(v.Y, v.X) }

// String returns v as "(1.5, -2)".
func (v Vec) String() string { return "(" + v.X.String() + ", " + v.Y.String() + ")" }

// hypot takes coordinates within ±2³¹, whose squares sum to at most 2⁶³.
func hypot(x, y int64) int64 { return root(uint64(x*x) + uint64(y*y)) }
