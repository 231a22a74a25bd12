package trend

import (
	"math"
	"slices"
)

// maxBands is about how many bands a histogram has at most.
const maxBands = 24

// Spread sums up some values by nearest-rank percentiles.
type Spread struct {
	Min    float64 `json:"min"`
	P10    float64 `json:"p10"`
	Median float64 `json:"median"`
	P90    float64 `json:"p90"`
	Max    float64 `json:"max"`
}

// spreadOf sorts values. It returns nil if there are none.
func spreadOf(values []float64) *Spread {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	at := func(percent int) float64 { return values[(len(values)*percent+99)/100-1] }
	return &Spread{Min: values[0], P10: at(10), Median: at(50), P90: at(90), Max: at(100)}
}

// Waits sums up the players' waits in seconds, or is nil without players.
func Waits(players []Player) *Spread {
	seconds := make([]float64, len(players))
	for i, p := range players {
		seconds[i] = max(p.Waited, 0).Seconds()
	}
	return spreadOf(seconds)
}

func ratings(groups ...[]Player) (values []float64) {
	for _, players := range groups {
		for _, p := range players {
			values = append(values, p.Rating)
		}
	}
	return values
}

// Band counts the players whose rating is From or more, and below To.
type Band struct {
	From    float64 `json:"from"`
	To      float64 `json:"to"`
	Waiting int     `json:"waiting"`
	Matched int     `json:"matched" doc:"Among the queue's last 1,000"`
}

// Histogram sorts the players into bands of one round width, whatever the scale of the ratings.
func Histogram(waiting, matched []Player) []Band {
	all := ratings(waiting, matched)
	if len(all) == 0 {
		return []Band{}
	}
	low, high := slices.Min(all), slices.Max(all)
	width := roundUp(max((high-low)/maxBands, math.Abs(high)/500, 0.1))
	first := math.Floor(low / width)
	index := func(rating float64) int { return int(math.Floor(rating/width) - first) }
	bands := make([]Band, index(high)+1)
	for i := range bands {
		bands[i] = Band{From: (first + float64(i)) * width, To: (first + float64(i+1)) * width}
	}
	for _, p := range waiting {
		bands[index(p.Rating)].Waiting++
	}
	for _, p := range matched {
		bands[index(p.Rating)].Matched++
	}
	return bands
}

// roundUp returns the next of 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if x <= factor*unit {
			return factor * unit
		}
	}
	return 10 * unit
}
