package fixed

import (
	"fmt"
	"math"
	"testing"
)

func shuffled(r *Rand, n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	r.Shuffle(n, func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func TestDrawsAreUniform(t *testing.T) {
	r := NewRand(1)
	var seed uint64
	for name, c := range map[string]struct {
		outcomes int
		draw     func(r *Rand) any
	}{
		"die":     {6, func(r *Rand) any { return r.IntN(6) }},
		"shuffle": {24, func(r *Rand) any { return [4]int(shuffled(r, 4)) }},
		"angle":   {4, func(r *Rand) any { return r.Angle() / QuarterTurn }},
		"chance":  {2, func(r *Rand) any { return r.Chance(Half) }},
		// A plain remainder would favour the low thirds of these two.
		"large n":    {3, func(r *Rand) any { return r.IntN(3<<29) >> 29 }},
		"wide range": {3, func(r *Rand) any { return r.Range(Min, 1<<30) >> 30 }},
		"first draw of consecutive seeds": {16, func(*Rand) any {
			seed++
			fresh := NewRand(seed)
			return fresh.IntN(16)
		}},
	} {
		const draws = 24_000
		counts, generator := map[any]float64{}, r
		for range draws {
			counts[c.draw(&generator)]++
		}
		if len(counts) != c.outcomes {
			t.Errorf("%s: %d outcomes, want %d", name, len(counts), c.outcomes)
		}
		mean := draws / float64(c.outcomes)
		for outcome, count := range counts {
			if math.Abs(count-mean) > 4*math.Sqrt(mean) {
				t.Errorf("%s: %v came %v times, want about %v", name, outcome, count, mean)
			}
		}
	}
}

func TestEverySeedBitMatters(t *testing.T) {
	base := NewRand(0)
	first := base.Uint32()
	for bit := range 64 {
		if r := NewRand(1 << bit); r.Uint32() == first {
			t.Errorf("bit %d changes nothing", bit)
		}
	}
}

func TestCertainDraws(t *testing.T) {
	r := NewRand(2)
	if before := r; r.Range(One, One) != One || r.Range(One, 0) != One || r != before {
		t.Error("an empty range must return lo and draw nothing")
	}
	for range 4 * unit {
		if r.Chance(0) || !r.Chance(One) {
			t.Fatal("a certain chance failed")
		}
	}
}

func TestIntNPanicsOnAnEmptyRange(t *testing.T) {
	defer func() {
		if got, want := fmt.Sprint(recover()), "fixed: IntN(0): want 1 to 2147483647"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}()
	new(Rand).IntN(0)
}
