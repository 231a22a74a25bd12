package gametest_test

import (
	"time"

	"encoding/json"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/fixed"
)

// Race is a whole game: the first team to run 300 paces wins.
type Race struct {
	Rand    fixed.Rand
	Runners []Runner
	Result  []int
	teams   int
}

type Runner struct{ Team, Pace, Distance int }

type Stride struct{ Pace uint8 }

func NewRace(match game.Match) *Race {
	r := &Race{Rand: fixed.NewRand(match.Seed), teams: match.Teams}
	for _, seat := range match.Seats {
		r.Runners = append(r.Runners, Runner{Team: seat.Team})
	}
	return r
}

func (r *Race) Step(frame game.Frame[Stride]) {
	for seat, in := range frame.Inputs() {
		r.Runners[seat].Pace = min(int(in.Pace), 3)
	}
	for i := range r.Runners {
		runner := &r.Runners[i]
		if runner.Distance += runner.Pace; runner.Distance >= 300 && r.Result == nil {
			for range r.teams {
				r.Result = append(r.Result, 2)
			}
			r.Result[runner.Team] = 1
		}
	}
}

func (r *Race) Ranks() []int { return r.Result }

func (r *Race) Checksum() uint32 {
	var h fixed.Hash
	h.Rand(r.Rand)
	for _, runner := range r.Runners {
		h.Int(runner.Distance)
	}
	return h.Sum()
}

func (r *Race) Snapshot() ([]byte, error) { return json.Marshal(r) }
func (r *Race) Restore(b []byte) error    { return json.Unmarshal(b, r) }

func (r *Race) Clone() *Race {
	clone := *r
	clone.Runners = append([]Runner(nil), r.Runners...)
	return &clone
}

func (r *Race) Bot(_ int, rng *fixed.Rand) (Stride, bool) {
	return Stride{Pace: uint8(rng.IntN(3))}, true
}

// rendered is the time between a fake player's views.
const rendered = time.Second / 60
