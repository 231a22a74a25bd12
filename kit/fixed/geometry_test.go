package fixed

import (
	"math"
	"math/big"
	"testing"
)

func TestLengthsAreExact(t *testing.T) {
	length := func(x, y *big.Int) *big.Int {
		sum := new(big.Int).Add(times(x, x), times(y, y))
		return sum.Sqrt(sum)
	}
	forMany(t, func(a, b, c, d Num) {
		v, w := Vec{a, b}, Vec{c, d}
		wantExact(t, "Len", v.Len(), length(wide(a), wide(b)), v)
		wantExact(t, "Dist", v.Dist(w), length(minus(a, c), minus(b, d)), v, w)
	})
}

func TestProductsSaturateOnlyAtTheEnd(t *testing.T) {
	forMany(t, func(a, b, c, d Num) {
		v, w := Vec{a, b}, Vec{c, d}
		dot, _ := new(big.Int).Add(times(wide(a), wide(c)), times(wide(b), wide(d))).Float64()
		cross, _ := new(big.Int).Sub(times(wide(a), wide(d)), times(wide(b), wide(c))).Float64()
		wantNear(t, "Dot", v.Dot(w), dot/unit/unit, 2, v, w)
		wantNear(t, "Cross", v.Cross(w), cross/unit/unit, 2, v, w)
	})
}

func TestDirectionsAtEveryScale(t *testing.T) {
	forMany(t, func(a, b, c, d Num) {
		v, x, y := Vec{a, b}, a.Float(), b.Float()
		length := math.Hypot(x, y)
		if length == 0 {
			return
		}
		near := func(name string, got Vec, wantX, wantY, bound float64, arg any) {
			wantNear(t, name+".X", got.X, wantX, bound, v, arg)
			wantNear(t, name+".Y", got.Y, wantY, bound, v, arg)
		}
		near("Normalize", v.Normalize(), x/length, y/length, 0.51, nil)

		limit := c.Abs()
		scale := min(1, limit.Float()/length)
		near("Limit", v.Limit(limit), x*scale, y*scale, 1+0.51*limit.Float(), limit)

		sin, cos := math.Sincos(Angle(d).Radians())
		near("Rotate", v.Rotate(Angle(d)), x*cos-y*sin, x*sin+y*cos, 2+0.51*(math.Abs(x)+math.Abs(y)), Angle(d))
		checkAtan2(t, b, a)
	})
}

func TestEveryAngle(t *testing.T) {
	for i := 0; i < turn && !t.Failed(); i++ {
		a := Angle(i)
		wantNear(t, "Sin", a.Sin(), math.Sin(a.Radians()), 0.51, a)
		wantNear(t, "Cos", a.Cos(), math.Cos(a.Radians()), 0.51, a)
		if got := a.Vec().Angle(); got != a {
			t.Errorf("angle %d comes back from its vector as %d", a, got)
		}
	}
}

func TestAtan2AcrossAnOctant(t *testing.T) {
	const x = 1<<20 + 7
	for y := Num(0); y <= x && !t.Failed(); y += 3 {
		checkAtan2(t, y, x)
	}
}

func checkAtan2(t *testing.T, y, x Num) {
	off := math.Remainder(Atan2(y, x).Radians()-math.Atan2(y.Float(), x.Float()), 2*math.Pi)
	if steps := math.Abs(off) / Angle(1).Radians(); steps > 0.6 {
		t.Errorf("Atan2(%v, %v) is off by %.3f steps", y, x, steps)
	}
}
