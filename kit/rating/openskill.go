package rating

import (
	"cmp"
	"math"
)

// OpenSkill is Weng and Lin's Bayesian system with the Plackett-Luce model. On
// its usual scale a newcomer has a rating of 25 and a deviation of 25/3.
type OpenSkill struct {
	// Beta is how much luck there is in one performance. Zero means 25/6.
	Beta float64
	// Tau is added to each deviation, in quadrature, before a match, so that a
	// veteran's rating can still move. Zero adds nothing; 25/300 is usual.
	Tau float64
}

const (
	defaultBeta  = 25.0 / 6
	defaultSigma = 25.0 / 3
	// minShrink is the least share of a variance that one match leaves. Weng and Lin call it kappa.
	minShrink = 0.0001
)

// Rate returns each player's skill after a match, indexed like the teams and their Players.
//
// A team plays at the sum of its ratings, and its players share its change by
// their variances. A team without players is nobody's opponent.
func (o OpenSkill) Rate(teams []Team) [][]Skill {
	beta := cmp.Or(o.Beta, defaultBeta)
	var field []contender
	spread := 0.0
	for i, team := range teams {
		if len(team.Players) > 0 {
			rating, variance := team.totals(defaultSigma)
			variance += float64(len(team.Players)) * o.Tau * o.Tau
			field = append(field, contender{team: i, rank: team.Rank, rating: rating, variance: variance})
			spread += variance + beta*beta
		}
	}
	spread = math.Sqrt(spread)
	for q := range field {
		contest(field, q, spread)
	}

	after := make([][]Skill, len(teams))
	for _, c := range field {
		for _, player := range teams[c.team].Players {
			deviation := cmp.Or(player.Deviation, defaultSigma)
			variance := deviation*deviation + o.Tau*o.Tau
			player.Rating += variance / spread * c.surprise
			shrink := 1 - variance*math.Sqrt(c.variance)/(spread*spread*spread)*c.information
			player.Deviation = math.Sqrt(variance * max(shrink, minShrink))
			after[c.team] = append(after[c.team], player)
		}
	}
	return after
}

// contender is a team that has players.
type contender struct {
	team, rank            int
	rating, variance      float64
	surprise, information float64
}

// contest accounts for one place: field[q] took it from all who did no better. Those who tie share it.
func contest(field []contender, q int, spread float64) {
	place, strongest, ties := field[q].rank, field[q].rating, 0.0
	for _, c := range field {
		if c.rank >= place {
			strongest = max(strongest, c.rating)
		}
		if c.rank == place {
			ties++
		}
	}
	// Measured from the strongest, no strength overflows.
	strength := func(c contender) float64 { return math.Exp((c.rating - strongest) / spread) }
	total := 0.0
	for _, c := range field {
		if c.rank >= place {
			total += strength(c)
		}
	}
	for i := range field {
		if c := &field[i]; c.rank >= place {
			chance := strength(*c) / total
			c.surprise -= chance / ties
			c.information += chance * (1 - chance) / ties
		}
	}
	field[q].surprise += 1 / ties
}
