package trend

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
)

func TestASampleCoversWhoWaitsAndWhoWasMatchedSinceTheLast(t *testing.T) {
	r := NewRecorder("q")
	r.Matched("removed", Player{})
	for i := 1; i <= 10; i++ {
		r.Matched("q", Player{Rating: float64(100 * i), Waited: time.Duration(i) * time.Second})
	}
	r.Record(time.Unix(5, 0), map[string][]Player{"q": {{Rating: 2000, Waited: time.Minute}}})
	r.Record(time.Unix(10, 0), nil)
	want := []Sample{
		{time.Unix(5, 0), 1, 10, &Spread{60, 60, 60, 60, 60}, &Spread{1, 1, 5, 9, 10}, &Spread{100, 200, 600, 1000, 2000}},
		{At: time.Unix(10, 0)},
	}
	if got := r.History("q", MaxSamples); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	r := NewRecorder("q")
	for i := range 3 * MaxSamples {
		r.Record(time.Unix(int64(i), 0), nil)
	}
	for range 3 * maxRecent {
		r.Matched("q", Player{})
	}
	r.Record(time.Unix(3*MaxSamples, 0), nil)
	history := r.History("q", 10*MaxSamples)
	if len(history) != MaxSamples || history[MaxSamples-1].Matched != 3*maxRecent || len(r.Recent("q")) != maxRecent {
		t.Errorf("%d samples ending in %+v, and %d players", len(history), history[len(history)-1], len(r.Recent("q")))
	}
}

func TestAHistogramHoldsEveryoneInFewBandsAtAnyScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, scale := range []struct{ centre, width float64 }{{1500, 0}, {0, 0}, {1500, 900}, {25, 12}, {-40, 3}, {0, 2e6}} {
		players := make([]Player, 300)
		for i := range players {
			players[i].Rating = scale.centre + scale.width*(random.Float64()-0.5)
		}
		bands, matched := Histogram(players[:100], players[100:]), 0
		for _, band := range bands {
			inside := 0
			for _, p := range players[:100] {
				if band.From <= p.Rating && p.Rating < band.To {
					inside++
				}
			}
			if matched += band.Matched; inside != band.Waiting {
				t.Errorf("%+v: %+v holds %d", scale, band, inside)
			}
		}
		if matched != 200 || len(bands) > maxBands+1 {
			t.Errorf("%+v: %d matched in %d bands", scale, matched, len(bands))
		}
	}
}
