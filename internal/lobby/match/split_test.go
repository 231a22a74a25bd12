package match

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skirmish/skirmish/internal/config"
)

// splitOf passes one room's worth of ratings, which must all fit, through the matcher.
func splitOf(t *testing.T, ratings []float64, teams int, split config.Split) Group {
	t.Helper()
	q := queue(teams, len(ratings)/teams)
	q.Split = split
	var tickets []Ticket
	for i, rating := range ratings {
		tickets = append(tickets, ticket(int64(i+1), rating, 99))
	}
	groups := new(Matcher).Pass(Snapshot{Tickets: tickets}, q, now, Unlimited())
	if len(groups) != 1 {
		t.Fatalf("%v made %d groups", ratings, len(groups))
	}
	checkGroups(t, groups, tickets, q)
	return groups[0]
}

// spread is the strongest team's total less the weakest's.
func spread(g Group, teams int) float64 {
	totals := make([]float64, teams)
	for _, seat := range g.Seats {
		totals[seat.Team] += seat.Rating
	}
	return slices.Max(totals) - slices.Min(totals)
}

// randomRatings are quarters, so that their sums are exact.
func randomRatings(random *rand.Rand, n int) []float64 {
	ratings := make([]float64, n)
	for i := range ratings {
		ratings[i] = 1300 + float64(random.IntN(1600))/4
	}
	return ratings
}

func TestSnakeDraftsByFallingRating(t *testing.T) {
	for teams, want := range map[int][]int{2: {0, 1, 1, 0, 0, 1}, 3: {0, 1, 2, 2, 1, 0}, 6: {0, 1, 2, 3, 4, 5}} {
		for i, seat := range splitOf(t, []float64{30, 10, 60, 40, 20, 50}, teams, config.Snake).Seats {
			if seat.Rating != float64(60-10*i) || int(seat.Team) != want[i] {
				t.Errorf("%d teams: seat %d is %v, want team %d", teams, i, seat, want[i])
			}
		}
	}
}

func TestBalancedIsTheBestSplitForTwoTeamsOfUpToSix(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for i := range 300 {
		size := 1 + i%6
		ratings := randomRatings(random, 2*size)
		best := math.Inf(1)
		for set := range uint(1) << len(ratings) {
			if bits.OnesCount(set) != size {
				continue
			}
			lead := 0.0
			for seat, rating := range ratings {
				lead += rating * (float64(set>>seat&1)*2 - 1)
			}
			best = min(best, math.Abs(lead))
		}
		if got := spread(splitOf(t, ratings, 2, config.Balanced), 2); got != best {
			t.Fatalf("%v: the teams are %v apart, and could be %v", ratings, got, best)
		}
	}
}

func TestBalancedIsNeverWorseThanSnakeAndMostlyBetter(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, shape := range [][2]int{{2, 7}, {2, 128}, {3, 3}, {4, 5}, {25, 4}, {8, 2}} {
		teams, balancedSum, snakeSum := shape[0], 0.0, 0.0
		for range 30 {
			ratings := randomRatings(random, teams*shape[1])
			balanced, snake := spread(splitOf(t, ratings, teams, config.Balanced), teams), spread(splitOf(t, ratings, teams, config.Snake), teams)
			if balanced > snake {
				t.Fatalf("%v in %d teams: balanced is %v apart, snake %v", ratings, teams, balanced, snake)
			}
			balancedSum, snakeSum = balancedSum+balanced, snakeSum+snake
		}
		// For pairs, snake is the best split already.
		if shape[1] > 2 && balancedSum > snakeSum/2 {
			t.Errorf("%v: balanced is %v apart in all, snake %v", shape, balancedSum, snakeSum)
		}
	}
}
