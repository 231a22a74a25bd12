// Package geo is the arena's plane geometry. Lengths are in metres, and y grows downwards.
package geo

import "math"

// Vec is a point or a direction.
type Vec struct{ X, Y float64 }

// Heading returns the direction of an angle in radians.
func Heading(angle float64) Vec { return Vec{math.Cos(angle), math.Sin(angle)} }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v, k times as long.
func (v Vec) Scale(k float64) Vec { return Vec{v.X * k, v.Y * k} }

// Dot returns the scalar product.
func (v Vec) Dot(w Vec) float64 { return v.X*w.X + v.Y*w.Y }

// Len returns the length.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance to w.
func (v Vec) Dist(w Vec) float64 { return v.Sub(w).Len() }

// Angle is the inverse of [Heading].
func (v Vec) Angle() float64 { return math.Atan2(v.Y, v.X) }

// Side returns v after a quarter turn.
func (v Vec) Side() Vec { return Vec{-v.Y, v.X} }

// Limit shortens v to a length, if it is longer.
func (v Vec) Limit(length float64) Vec {
	if l := v.Len(); l > length {
		return v.Scale(length / l)
	}
	return v
}

// Towards returns the direction to w, of length 1. From w itself, that is to the right.
func (v Vec) Towards(w Vec) Vec {
	if d := v.Dist(w); d > 0 {
		return w.Sub(v).Scale(1 / d)
	}
	return Vec{X: 1}
}

// Circle is a disc.
type Circle struct {
	Pos    Vec
	Radius float64
}

// Has reports whether a point is inside.
func (c Circle) Has(p Vec) bool { return c.Pos.Dist(p) < c.Radius }

// Ray returns how far a ray goes before it meets the circle, or +Inf. Its direction has length 1.
func (c Circle) Ray(from, direction Vec) float64 {
	centre := c.Pos.Sub(from)
	ahead, aside := centre.Dot(direction), centre.Dot(direction.Side())
	if ahead < 0 || math.Abs(aside) > c.Radius {
		return math.Inf(1)
	}
	return max(0, ahead-math.Sqrt(c.Radius*c.Radius-aside*aside))
}
