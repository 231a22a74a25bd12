package aoi

import (
	"fmt"
	"math"
)

// maxCoordinate keeps the square of any distance finite.
const maxCoordinate = 1e150

type point struct{ x, y float64 }

// distance2 is the squared distance. The conversions forbid fused
// multiplication, so that every platform draws the same edge.
func (p point) distance2(q point) float64 {
	dx, dy := p.x-q.x, p.y-q.y
	return float64(dx*dx) + float64(dy*dy)
}

// stride is the distance along the axis on which it is longer.
func (p point) stride(q point) float64 { return larger(math.Abs(p.x-q.x), math.Abs(p.y-q.y)) }

// larger is max without its care for NaN, which costs.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// body is where an entity is and how far it sees.
type body struct {
	point
	radius float64
}

// nowhere is the body of an absent entity: every comparison with it is false.
var nowhere = body{point: point{math.NaN(), math.NaN()}}

func (b body) present() bool     { return !math.IsNaN(b.x) }
func (b body) sees(p point) bool { return b.distance2(p) <= b.radius*b.radius }

func (b body) valid() bool {
	return math.Abs(b.x) <= maxCoordinate && math.Abs(b.y) <= maxCoordinate && b.radius >= 0
}

func invalid(id any, b body) error {
	return fmt.Errorf("%w: entity %v at (%v, %v) with radius %v; coordinates must be within ±%v and the radius 0 or more",
		ErrInvalid, id, b.x, b.y, b.radius, maxCoordinate)
}

// padded widens a search by more than sees can gain from rounding and underflow.
func padded(distance float64) float64 { return float64(distance*(1+1e-12)) + 1e-160 }

type box struct{ low, high point }

func (b *box) include(p point) {
	b.low.x, b.low.y = min(b.low.x, p.x), min(b.low.y, p.y)
	b.high.x, b.high.y = max(b.high.x, p.x), max(b.high.y, p.y)
}

// grown returns a box that holds everything within distance of b.
func (b box) grown(distance float64) box {
	d := padded(distance)
	return box{point{b.low.x - d, b.low.y - d}, point{b.high.x + d, b.high.y + d}}
}

func (b *box) holds(p point) bool {
	return p.x >= b.low.x && p.x <= b.high.x && p.y >= b.low.y && p.y <= b.high.y
}

// one turns a condition into a number, without a branch to mispredict.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
