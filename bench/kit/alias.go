package kit

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/alias"
)

func sampling(r *report.Report) error {
	const size, draws = 1_000_000, 1_000_000
	rng := rand.New(rand.NewPCG(4, 5))
	whole, floats := make([]int, size), make([]float64, size)
	for i := range whole {
		whole[i] = 1 + rng.IntN(1000)
		floats[i] = float64(whole[i]) / 1000
	}
	fromWhole, err := alias.New(whole)
	if err != nil {
		return err
	}
	fromFloats, err := alias.New(floats)
	if err != nil {
		return err
	}
	source := rand.NewPCG(6, 7)
	theirs := distuv.NewCategorical(floats, source)

	var sums [3]int
	times := race(draws, func() {
		for range draws {
			sums[0] += fromWhole.Draw(source)
		}
	}, func() {
		for range draws {
			sums[1] += fromFloats.Draw(source)
		}
	}, func() {
		for range draws {
			sums[2] += int(theirs.Rand())
		}
	})
	for _, sum := range sums {
		if mean := float64(sum) / (draws * rounds); math.Abs(mean/size-0.5) > 0.01 {
			return fmt.Errorf("the mean draw is %v, far from the middle of %d", mean, size)
		}
	}
	r.Table("Weighted sampling: a million weights",
		[]string{"", "one draw"},
		[]string{"alias, integer weights", ns(times[0])},
		[]string{"alias, float weights", ns(times[1])},
		[]string{"gonum distuv.Categorical", ns(times[2])},
	)
	r.Ratio("alias_1m", max(times[0], times[1]), times[2], 0.2)
	return nil
}
