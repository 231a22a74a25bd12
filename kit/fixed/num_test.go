package fixed

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var edges = []Num{0, 1, -1, Half, -Half, One, -One, One + 1, 181 * One, 182 * One, Max, -Max, Min}

// anyNum draws a number of any magnitude, and often an edge.
func anyNum(r *rand.Rand) Num {
	if r.IntN(5) == 0 {
		return edges[r.IntN(len(edges))]
	}
	return Num(r.Uint32()) >> r.IntN(32)
}

// forMany calls check with seeded numbers until the test fails.
func forMany(t *testing.T, check func(a, b, c, d Num)) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < 20_000 && !t.Failed(); i++ {
		check(anyNum(r), anyNum(r), anyNum(r), anyNum(r))
	}
}

func wide(a Num) *big.Int { return big.NewInt(int64(a)) }

func times(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }

func minus(a, b Num) *big.Int { return new(big.Int).Sub(wide(a), wide(b)) }

func over(a *big.Int, b Num) *big.Int { return new(big.Int).Quo(a, wide(b)) }

// wantExact checks got against an unbounded result, saturated.
func wantExact(t *testing.T, name string, got Num, want *big.Int, args ...any) {
	t.Helper()
	if want.Cmp(wide(Max)) > 0 {
		want = wide(Max)
	} else if want.Cmp(wide(Min)) < 0 {
		want = wide(Min)
	}
	if wide(got).Cmp(want) != 0 {
		t.Errorf("%s%v = %d steps, want %d", name, args, got, want)
	}
}

// wantNear checks got against a float, saturated, within a bound in steps.
func wantNear(t *testing.T, name string, got Num, want, bound float64, args ...any) {
	t.Helper()
	want = min(max(want, Min.Float()), Max.Float())
	if off := math.Abs(got.Float()-want) * unit; off > bound {
		t.Errorf("%s%v = %v, want %v: off by %.3f steps, over %.3f", name, args, got, want, off, bound)
	}
}

func TestArithmeticIsExact(t *testing.T) {
	forMany(t, func(a, b, c, _ Num) {
		wantExact(t, "Mul", a.Mul(b), over(times(wide(a), wide(b)), One), a, b)
		if b != 0 {
			wantExact(t, "Div", a.Div(b), over(times(wide(a), wide(One)), b), a, b)
		}
		moved := over(times(minus(b, a), wide(c)), One)
		wantExact(t, "Lerp", a.Lerp(b, c), moved.Add(moved, wide(a)), a, b, c)
		wantExact(t, "Abs", a.Abs(), new(big.Int).Abs(wide(a)), a)
		wantExact(t, "FromInt", FromInt(int(a)), times(wide(a), wide(One)), int(a))
		if a >= 0 {
			wantExact(t, "Sqrt", a.Sqrt(), new(big.Int).Sqrt(times(wide(a), wide(One))), a)
		}
	})
}

func TestRoundingAgreesWithFloats(t *testing.T) {
	forMany(t, func(a, _, _, _ Num) {
		f := a.Float()
		got := [...]int{a.Int(), a.Floor(), a.Ceil(), a.Round()}
		if want := [...]int{int(f), int(math.Floor(f)), int(math.Ceil(f)), int(math.Round(f))}; got != want {
			t.Errorf("Int, Floor, Ceil and Round of %v = %v, want %v", a, got, want)
		}
	})
}

func TestRootAroundPerfectSquares(t *testing.T) {
	forMany(t, func(a, _, _, _ Num) {
		r := abs(int64(a))*1414/1000 + 1 // up to the longest vector
		square := uint64(r * r)
		if root(square-1) != r-1 || root(square) != r || root(square+uint64(2*r)) != r {
			t.Errorf("root is wrong around %d squared", r)
		}
	})
}

func TestEdgeCases(t *testing.T) {
	for name, c := range map[string]struct{ got, want any }{
		"positive by zero": {Epsilon.Div(0), Max},
		"negative by zero": {(-Epsilon).Div(0), Min},
		"zero by zero":     {Num(0).Div(0), Num(0)},
		"negative root":    {(-One).Sqrt(), Num(0)},
		"greatest int":     {FromInt(math.MaxInt), Max},
		"least int":        {FromInt(math.MinInt), Min},
		"clamp up":         {Min.Clamp(-One, One), -One},
		"clamp down":       {Max.Clamp(-One, One), One},
		"pi":               {Pi, MustParse("3.14159265358979")},
		"normalize zero":   {Vec{}.Normalize(), Vec{}},
		"angle of zero":    {Vec{}.Angle(), Angle(0)},
		"negative limit":   {V(3, 4).Limit(-One), Vec{}},
		"sum wraps":        {Vec{Max, 0}.Add(Vec{1, 1}), Vec{Min, 1}},
		"negative degrees": {Degrees(-450), 3 * QuarterTurn},
		"turn across zero": {Degrees(350).Toward(Degrees(90), Degrees(10)), Angle(0)},
		"turn back":        {Angle(5).Toward(Degrees(270), 5), Angle(0)},
		"turn arrives":     {Degrees(10).Toward(Degrees(350), QuarterTurn), Degrees(350)},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestSimulatingAllocatesNothing(t *testing.T) {
	v, data := V(3, 4), []byte("bytes")
	allocations := testing.AllocsPerRun(100, func() {
		r := NewRand(7)
		v = v.Rotate(r.Angle()).Normalize().Mul(r.Range(One, 9*One).Sqrt().Div(Pi)).Limit(MustParse("1.25"))
		order := [...]int{1, 2, 3}
		r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		var h Hash
		h.Angle(v.Angle())
		h.Rand(r)
		h.Text("text")
		h.Bytes(data)
		v.X += v.Dist(V(1, 1)).Lerp(Num(h.Sum()%9), Half)
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want none", allocations)
	}
}
