package config

import "fmt"

// The rating systems.
const (
	Elo       = "elo"
	Glicko2   = "glicko2"
	OpenSkill = "openskill"
)

// OpenSkillInitial is a newcomer's rating under OpenSkill, unless a queue says otherwise.
const OpenSkillInitial = 25

// MaxRating bounds ratings that people set, in both directions.
const MaxRating = 1_000_000

const (
	maxK         = 10_000
	maxDeviation = 10_000
	maxTau       = 10 // of Glicko-2, whose author advises 0.3 to 1.2
	// minSpread is the least deviation, volatility or luck. Less would vanish when squared twice.
	minSpread = 0.0001
)

// Rating is a queue's rating system. The keys of other systems are zero. Each room stores a copy, as JSON.
type Rating struct {
	System     string  `json:"system" yaml:"system"`
	Initial    float64 `json:"initial" yaml:"initial"`
	K          float64 `json:"k,omitempty" yaml:"k"`
	MasterK    float64 `json:"master_k,omitempty" yaml:"master_k"`
	MasterFrom float64 `json:"master_from,omitempty" yaml:"master_from"`
	Deviation  float64 `json:"deviation,omitempty" yaml:"deviation"`
	Volatility float64 `json:"volatility,omitempty" yaml:"volatility"`
	Tau        float64 `json:"tau,omitempty" yaml:"tau"`
	Beta       float64 `json:"beta,omitempty" yaml:"beta"`
}

// UseRating gives the queue a system's defaults, and a window on that system's scale.
func (q *Queue) UseRating(system string) {
	q.Window.Initial, q.Window.Step, q.Window.Max = 100, 50, 400
	switch system {
	case Glicko2:
		q.Rating = Rating{System: system, Initial: 1500, Deviation: 350, Volatility: 0.06, Tau: 0.5}
	case OpenSkill:
		q.Rating = Rating{System: system, Initial: OpenSkillInitial, Deviation: 25.0 / 3, Beta: 25.0 / 6, Tau: 25.0 / 300}
		// Between settled players, a lead of 14 gives the odds of 400 in Elo.
		q.Window.Initial, q.Window.Step, q.Window.Max = 3.5, 1.75, 14
	default:
		q.Rating = Rating{System: system, Initial: 1500, K: 32, MasterK: 16, MasterFrom: 2400}
	}
}

// Ladder is the name under which a queue's ratings are kept. Systems that share
// a scale share a ladder, so numbers on different scales never meet.
func (r Rating) Ladder(queue string) string {
	if r.System == OpenSkill {
		return queue + "/" + OpenSkill // no queue's name has a slash
	}
	return queue
}

func (r Rating) check(fail checker) {
	if r.System != Elo && r.System != Glicko2 && r.System != OpenSkill {
		fail("rating.system", fmt.Sprintf("%s is not a rating system; use %s, %s or %s", quote(r.System), Elo, Glicko2, OpenSkill))
		return
	}
	uses := func(key string, value float64, used bool) bool {
		if !used && value != 0 {
			fail(key, "means nothing to "+r.System+"; remove it, or set rating.system")
		}
		return used
	}
	fail.number("rating.initial", r.Initial, -MaxRating, MaxRating)
	if uses("rating.k", r.K, r.System == Elo) {
		fail.positive("rating.k", r.K, maxK)
	}
	if uses("rating.master_k", r.MasterK, r.System == Elo) {
		fail.positive("rating.master_k", r.MasterK, maxK)
	}
	if uses("rating.master_from", r.MasterFrom, r.System == Elo) {
		fail.positive("rating.master_from", r.MasterFrom, MaxRating)
	}
	if uses("rating.deviation", r.Deviation, r.System != Elo) {
		fail.number("rating.deviation", r.Deviation, minSpread, maxDeviation)
	}
	if uses("rating.volatility", r.Volatility, r.System == Glicko2) {
		fail.number("rating.volatility", r.Volatility, minSpread, 1)
	}
	if uses("rating.beta", r.Beta, r.System == OpenSkill) {
		fail.number("rating.beta", r.Beta, minSpread, maxDeviation)
	}
	if r.System == OpenSkill {
		fail.number("rating.tau", r.Tau, 0, maxDeviation)
	} else if uses("rating.tau", r.Tau, r.System == Glicko2) {
		fail.number("rating.tau", r.Tau, minSpread, maxTau)
	}
}
