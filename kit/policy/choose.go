package policy

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/skirmish/skirmish/kit/policy/internal/graph"
)

// ErrNoAction means that the mask allows nothing.
var ErrNoAction = errors.New("policy: no action is allowed")

// Choose returns the index of an allowed action. A nil mask allows all.
//
// At temperature 0 it takes the highest logit, the first of equals, and rng may be nil.
// At 1 it draws as the network did in training. Above that it plays ever more at random.
// For a model with several groups of discrete actions, call it on each group's logits.
func Choose(logits []float32, allowed []bool, temperature float64, rng *rand.Rand) (int, error) {
	if err := checkTemperature(temperature, rng); err != nil {
		return 0, err
	}
	if allowed != nil && len(allowed) != len(logits) {
		return 0, fmt.Errorf("policy: the mask has %d entries, for %d actions", len(allowed), len(logits))
	}
	if at := graph.NotFinite(logits); at >= 0 {
		return 0, fmt.Errorf("policy: logit %d is %v", at, logits[at])
	}
	best := -1
	for i, logit := range logits {
		if (allowed == nil || allowed[i]) && (best < 0 || logit > logits[best]) {
			best = i
		}
	}
	if best < 0 {
		return 0, ErrNoAction
	}
	if temperature == 0 {
		return best, nil
	}
	weight := func(i int) float64 {
		if allowed != nil && !allowed[i] {
			return 0
		}
		return math.Exp((float64(logits[i]) - float64(logits[best])) / temperature)
	}
	total := 0.0
	for i := range logits {
		total += weight(i)
	}
	point := rng.Float64() * total
	for i := range logits {
		if point -= weight(i); point < 0 {
			return i, nil
		}
	}
	return best, nil // rounding left a little over
}

func checkTemperature(temperature float64, rng *rand.Rand) error {
	if !(0 <= temperature && temperature <= math.MaxFloat64) {
		return fmt.Errorf("policy: the temperature is %v; it must be finite, and 0 or more", temperature)
	}
	if temperature > 0 && rng == nil {
		return fmt.Errorf("policy: a temperature of %v needs a generator", temperature)
	}
	return nil
}
