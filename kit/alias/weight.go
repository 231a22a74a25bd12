package alias

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// floatBits is the size of the sum that float weights are scaled to. It is finer
// than a float64, yet so far below a uint64 that a word is seldom rejected.
const floatBits = 56

// maxWeights is how many indexes fit in a column's head.
const maxWeights = math.MaxInt32

// Weight is any integer or float type.
type Weight interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// wholeWeights checks the weights and returns them as integers, with their sum.
func wholeWeights[W Weight](weights []W) (whole []uint64, total uint64, err error) {
	if len(weights) == 0 {
		return nil, 0, errors.New("alias: there are no weights")
	}
	if len(weights) > maxWeights {
		return nil, 0, fmt.Errorf("alias: there are %d weights, over the limit of %d", len(weights), maxWeights)
	}
	var sum float64
	for i, w := range weights {
		if f := float64(w); f < 0 || math.IsNaN(f) || math.IsInf(f, 0) {
			return nil, 0, fmt.Errorf("alias: weight %d is %v; it must be finite and not negative", i, w)
		}
		if sum += float64(w); math.IsInf(sum, 0) {
			return nil, 0, fmt.Errorf("alias: the sum overflows a float64 at weight %d (%v)", i, w)
		}
	}
	if sum == 0 {
		return nil, 0, fmt.Errorf("alias: all %d weights are zero", len(weights))
	}
	_, exponent := math.Frexp(sum)
	isFloat := W(1)/2 != 0
	whole = make([]uint64, len(weights))
	for i, w := range weights {
		if !isFloat {
			whole[i] = uint64(w)
		} else if w > 0 { // however small, it can be drawn
			whole[i] = max(1, uint64(math.Round(math.Ldexp(float64(w), floatBits-exponent))))
		}
		var carry uint64
		if total, carry = bits.Add64(total, whole[i], 0); carry != 0 {
			return nil, 0, fmt.Errorf("alias: the sum overflows a uint64 at weight %d (%v)", i, w)
		}
	}
	return whole, total, nil
}
