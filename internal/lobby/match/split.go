package match

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
)

const (
	// exactTeamSize is the largest size at which every split into two teams is
	// tried: 462 of them, and nearly four times as many for each player more.
	exactTeamSize = 6
	// minGain keeps rounding errors from passing for a better split.
	minGain = 1e-9
)

// lineups lists, for each team size, the ways to fill one of two teams, as sets of
// seats. Seat 0 is in none, which leaves out mirror images.
var lineups = func() (bySize [exactTeamSize + 1][]uint16) {
	for set := uint16(0); set < 1<<(2*exactTeamSize); set += 2 {
		if size := bits.OnesCount16(set); size <= exactTeamSize && bits.Len16(set) <= 2*size {
			bySize[size] = append(bySize[size], set)
		}
	}
	return bySize
}()

// splitter divides groups into teams.
type splitter struct {
	totals []float64 // each team's sum of ratings
}

func (s *splitter) split(g []Seat, q *config.Queue) {
	sortByFallingRating(g)
	switch {
	case q.Split == config.Snake || q.TeamSize == 1:
		snake(g, q.Teams)
	case q.Teams == 2 && q.TeamSize <= exactTeamSize:
		bestOfTwo(g)
	default:
		snake(g, q.Teams)
		s.trade(g, q.Teams)
	}
}

// sortByFallingRating sorts by insertion, as groups are small. Equal ratings are
// already oldest first, and stay so.
func sortByFallingRating(g []Seat) {
	for i := 1; i < len(g); i++ {
		seat, j := g[i], i
		for ; j > 0 && g[j-1].Rating < seat.Rating; j-- {
			g[j] = g[j-1]
		}
		g[j] = seat
	}
}

// snake deals the seats to the teams forwards, then backwards, and so on.
func snake(g []Seat, teams int) {
	for i := range g {
		turn := i % (2 * teams)
		g[i].Team = int32(min(turn, 2*teams-1-turn))
	}
}

// bestOfTwo tries every split into two teams and takes the most even.
func bestOfTwo(g []Seat) {
	// The sum of any set of seats is one look-up for each half of the group.
	size := len(g) / 2
	var front, back [1 << exactTeamSize]float64
	for set := uint(1); set < 1<<size; set++ {
		seat, rest := bits.TrailingZeros(set), set&(set-1)
		front[set], back[set] = front[rest]+g[seat].Rating, back[rest]+g[size+seat].Rating
	}
	all := uint16(1)<<size - 1
	even := (front[all] + back[all]) / 2
	best, least := lineups[size][0], math.Inf(1)
	for _, set := range lineups[size] {
		if off := math.Abs(front[set&all] + back[set>>size] - even); off < least {
			best, least = set, off
		}
	}
	for i := range g {
		g[i].Team = int32(best >> i & 1)
	}
}

// trade evens out a split by swapping players, at most once for each seat. A swap
// takes a player from the strongest or the weakest team and leaves both teams
// between their old totals, so the spread never grows.
func (s *splitter) trade(g []Seat, teams int) {
	s.totals = resize(s.totals, teams)
	clear(s.totals)
	for _, seat := range g {
		s.totals[seat.Team] += seat.Rating
	}
	for range g {
		a, b := s.bestSwap(g)
		if a == nil {
			return
		}
		s.totals[a.Team] -= a.Rating - b.Rating
		s.totals[b.Team] += a.Rating - b.Rating
		a.Team, b.Team = b.Team, a.Team
	}
}

// bestSwap returns the pair whose swap lowers the variance of the totals most, if any does.
func (s *splitter) bestSwap(g []Seat) (a, b *Seat) {
	weakest, strongest := int32(slices.Index(s.totals, slices.Min(s.totals))), int32(slices.Index(s.totals, slices.Max(s.totals)))
	best := minGain
	for i, out := range g {
		if out.Team != weakest && out.Team != strongest {
			continue
		}
		for j, in := range g {
			moved, lead := out.Rating-in.Rating, s.totals[out.Team]-s.totals[in.Team]
			if gain := moved * (lead - moved); gain > best {
				a, b, best = &g[i], &g[j], gain
			}
		}
	}
	return a, b
}
