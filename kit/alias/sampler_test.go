package alias_test

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/kit/alias"
)

func sampler[W alias.Weight](t *testing.T, weights ...W) *alias.Sampler {
	t.Helper()
	s, err := alias.New(weights)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// script is a generator that gives its words in turn, and then the last for ever.
type script []uint64

func (s *script) Uint64() uint64 {
	word := (*s)[0]
	if len(*s) > 1 {
		*s = (*s)[1:]
	}
	return word
}

func TestIntegerProbabilitiesAreExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		weights := make([]uint64, 1+rng.IntN(40))
		limit := max(2, math.MaxUint64/uint64(len(weights))>>(rng.IntN(2)*rng.IntN(64)))
		for i := range weights {
			weights[i] = rng.Uint64N(limit) * min(1, rng.Uint64N(4))
		}
		weights[rng.IntN(len(weights))]++
		var total uint64
		for _, w := range weights {
			total += w
		}
		for i, got := range sampler(t, weights...).Probabilities() {
			if want := new(big.Rat).SetFrac(new(big.Int).SetUint64(weights[i]), new(big.Int).SetUint64(total)); got.Cmp(want) != 0 {
				t.Fatalf("weights %v: index %d has %v, want %v", weights, i, got, want)
			}
		}
	}
}

func TestEveryCellOfTheTableDrawsItsShare(t *testing.T) {
	weights := []int{7, 0, 1, 12, 0, 3}
	s, cells := sampler(t, weights...), uint64(6*23)
	counts := make([]int, s.Len())
	for cell := range cells {
		middle, _ := bits.Div64(cell, 1<<63, cells)
		counts[s.Draw(&script{middle})]++
	}
	if want := []int{42, 0, 6, 72, 0, 18}; !slices.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}

// The leading bits of these levels tie with the column's, so its full value must decide.
func TestLargeWeightsSplitAtTheExactLevel(t *testing.T) {
	const light, total = 1<<50 + 12345, 1 << 60
	s := sampler[uint64](t, light, total-light)
	for level, want := range map[uint64]int{2*light - 1: 0, 2 * light: 1} {
		if got := s.Draw(&script{level << 3}); got != want {
			t.Errorf("level %d drew %d", level, got)
		}
	}
}

func TestDrawsFollowTheWeights(t *testing.T) {
	for name, s := range map[string]*alias.Sampler{
		"small":  sampler[uint8](t, 100, 0, 200, 250, 250),
		"huge":   sampler[uint64](t, 2<<59, 0, 4<<59, 5<<59, 5<<59),
		"floats": sampler(t, 0.2, 0, 0.4, 0.5, 0.5),
		"tiny":   sampler(t, 2e-320, 0, 4e-320, 5e-320, 5e-320),
	} {
		const draws = 160_000
		rng, counts := rand.NewPCG(3, 4), make([]float64, 5)
		for range draws {
			counts[s.Draw(rng)]++
		}
		for i, want := range []float64{20_000, 0, 40_000, 50_000, 50_000} {
			if math.Abs(counts[i]-want) > 4*math.Sqrt(want) {
				t.Errorf("%s: index %d was drawn %v times, want about %v", name, i, counts[i], want)
			}
		}
	}
}

// Replays depend on these sequences, on every platform and in every version.
func TestDrawsAreFixed(t *testing.T) {
	for want, s := range map[string]*alias.Sampler{
		"11221021313032332201230132203332": sampler(t, 1, 2, 3, 4),
		"12332321320323213222211311201233": sampler[uint64](t, 1<<60, 2<<60, 3<<60, 4<<60),
	} {
		rng, got := rand.NewPCG(5, 6), make([]byte, 32)
		for i := range got {
			got[i] = '0' + byte(s.Draw(rng))
		}
		if string(got) != want {
			t.Errorf("drew %s, want %s", got, want)
		}
	}
}

func TestEdgesOfTheGenerator(t *testing.T) {
	if got := sampler(t, 1, 1, 1).Draw(&script{0, math.MaxUint64}); got != 2 {
		t.Errorf("drew %d: the biased word 0 was not rejected", got)
	}
	for _, word := range []uint64{0, 1, 1 << 63, math.MaxUint64} {
		if got := sampler(t, 0, 3, 0).Draw(&script{word}); got != 1 {
			t.Errorf("a generator stuck at %d drew %d", word, got)
		}
	}
}

func TestSmallestFloatKeepsAChance(t *testing.T) {
	if p := sampler(t, 1e300, 1e-300, 0).Probabilities(); p[1].Sign() != 1 || p[2].Sign() != 0 {
		t.Errorf("got %v", p)
	}
}

func refusal[W alias.Weight](weights ...W) error {
	_, err := alias.NewTable(weights, func(w W) W { return w })
	return err
}

func TestBadWeights(t *testing.T) {
	for want, err := range map[string]error{
		"no weights":          refusal[int](),
		"all 2 weights":       refusal(0, 0),
		"weight 1 is -1":      refusal(1, -1),
		"weight 0 is -0.5":    refusal(-0.5),
		"weight 1 is NaN":     refusal(1, math.NaN()),
		"weight 0 is +Inf":    refusal(math.Inf(1)),
		"overflows a uint64":  refusal[uint64](math.MaxUint64, 1),
		"overflows a float64": refusal(math.MaxFloat64, math.MaxFloat64),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDrawDoesNotAllocate(t *testing.T) {
	s, rng := sampler(t, 1, 2), rand.New(rand.NewPCG(1, 2))
	if n := testing.AllocsPerRun(100, func() { s.Draw(rng) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
