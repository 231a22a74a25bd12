package rating

import (
	"cmp"
	"math"
)

// Glicko2 is Mark Glickman's Glicko-2 system, on Elo's scale. A field left at zero takes its default.
type Glicko2 struct {
	// Tau limits how fast a volatility changes. The default is 0.5.
	Tau float64
	// MaxDeviation is a newcomer's deviation, and the most that one grows to. The default is 350.
	MaxDeviation float64
}

const (
	defaultGlickoTau  = 0.5
	defaultDeviation  = 350
	defaultVolatility = 0.06
	// glickoScale turns rating points into the natural logarithm of odds.
	glickoScale = tenfoldLead / math.Ln10
	// maxLogOdds keeps the variance of a foregone conclusion finite. It is a lead of 2,000 points.
	maxLogOdds = 5 * math.Ln10
	// maxVolatility stops a run of upsets from feeding on itself. Real players stay near 0.06.
	maxVolatility = 1
	// The search for a volatility needs about five steps.
	volatilityTolerance = 1e-6
	maxVolatilitySteps  = 100
)

// Period is a player's skill after one rating period. Without games, only the deviation grows.
func (g Glicko2) Period(player Skill, games ...Game) Skill {
	var seen evidence
	for _, game := range games {
		seen.add(player.Rating-game.Opponent.Rating, cmp.Or(game.Opponent.Deviation, g.maxDeviation()), game.Score, 1)
	}
	return g.update(player, seen)
}

// Rate treats a match as one rating period, and returns each player's skill
// after it, indexed like the teams and their Players.
//
// A team plays at its mean rating and mean variance, and each player moves by
// their own deviation. The games against all other teams together weigh as one.
// A team without players is nobody's opponent.
func (g Glicko2) Rate(teams []Team) [][]Skill {
	means, opponents := make([]Skill, len(teams)), -1.0
	for i, team := range teams {
		if n := float64(len(team.Players)); n > 0 {
			rating, variance := team.totals(g.maxDeviation())
			means[i] = Skill{Rating: rating / n, Deviation: math.Sqrt(variance / n)}
			opponents++
		}
	}
	after := make([][]Skill, len(teams))
	for i, team := range teams {
		var seen evidence
		for j, other := range teams {
			if j != i && len(other.Players) > 0 {
				seen.add(means[i].Rating-means[j].Rating, means[j].Deviation, score(team.Rank, other.Rank), 1/opponents)
			}
		}
		for _, player := range team.Players {
			after[i] = append(after[i], g.update(player, seen))
		}
	}
	return after
}

// evidence is what a period's games say. In Glickman's terms, information is 1/v and surprise is Δ/v.
type evidence struct{ information, surprise float64 }

func (e *evidence) add(lead, opponentDeviation, score, weight float64) {
	phi := opponentDeviation / glickoScale
	trust := 1 / math.Sqrt(1+3*phi*phi/(math.Pi*math.Pi))
	expected := 1 / (1 + math.Exp(-max(-maxLogOdds, min(trust*lead/glickoScale, maxLogOdds))))
	e.information += weight * trust * trust * expected * (1 - expected)
	e.surprise += weight * trust * (score - expected)
}

func (g Glicko2) update(player Skill, seen evidence) Skill {
	phi := cmp.Or(player.Deviation, g.maxDeviation()) / glickoScale
	player.Volatility = cmp.Or(player.Volatility, defaultVolatility)
	if seen.information > 0 {
		player.Volatility = min(g.volatility(phi, player.Volatility, seen), maxVolatility)
	}
	variance := 1 / (1/(phi*phi+player.Volatility*player.Volatility) + seen.information)
	player.Rating += glickoScale * variance * seen.surprise
	player.Deviation = min(glickoScale*math.Sqrt(variance), g.maxDeviation())
	return player
}

func (g Glicko2) maxDeviation() float64 { return cmp.Or(g.MaxDeviation, defaultDeviation) }

// volatility finds the root of Glickman's f, over the logarithm of the squared volatility, by the Illinois method.
func (g Glicko2) volatility(phi, before float64, seen evidence) float64 {
	tau, start := cmp.Or(g.Tau, defaultGlickoTau), math.Log(before*before)
	delta, spread := seen.surprise/seen.information, phi*phi+1/seen.information
	f := func(x float64) float64 {
		total := spread + math.Exp(x)
		return math.Exp(x)*(delta*delta-total)/(2*total*total) - (x-start)/(tau*tau)
	}
	a, b := start, start-tau
	if delta*delta > spread {
		b = math.Log(delta*delta - spread)
	} else {
		for step := 0; f(b) < 0 && step < maxVolatilitySteps; step++ {
			b -= tau
		}
	}
	fa, fb := f(a), f(b)
	for step := 0; math.Abs(b-a) > volatilityTolerance && step < maxVolatilitySteps; step++ {
		c := a + (a-b)*fa/(fb-fa)
		fc := f(c)
		if fc*fb <= 0 {
			a, fa = b, fb
		} else {
			fa /= 2
		}
		b, fb = c, fc
	}
	return math.Exp(a / 2)
}
