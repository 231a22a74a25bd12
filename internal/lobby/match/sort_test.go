package match

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOrderAgreesWithAComparisonSort(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var s sorter
	for name, draw := range map[string]func() float64{
		"equal":           func() float64 { return 1500 },
		"few values":      func() float64 { return float64(random.IntN(5) - 2) },
		"normal":          func() float64 { return 1500 + 300*random.NormFloat64() },
		"every magnitude": func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000) },
		"nested clusters": func() float64 { return 1 + math.Ldexp(random.Float64(), -random.IntN(60)) },
	} {
		for _, n := range []int{0, 1, insertionMax, insertionMax + 1, 300, 5000} {
			tickets := make([]Ticket, n)
			for i := range tickets {
				tickets[i] = Ticket{Rating: draw(), Since: int64(random.Uint64())}
			}
			var got []Ticket
			for _, e := range s.order(0, n,
				func(i int32) uint64 { return floatKey(tickets[i].Rating) },
				func(i int32) uint64 { return intKey(tickets[i].Since) },
			) {
				got = append(got, tickets[e.index])
			}
			slices.SortFunc(tickets, func(a, b Ticket) int { return cmp.Or(cmp.Compare(a.Rating, b.Rating), byAge(a, b)) })
			if !slices.Equal(got, tickets) {
				t.Errorf("%d ratings, %s: out of order", n, name)
			}
		}
	}
}
