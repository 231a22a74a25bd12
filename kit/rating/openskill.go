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
	defaultBeta = 25.0 / 6
	// minShrink is the least share of a variance that one match leaves. Weng and Lin call it kappa.
	minShrink = 0.0001
)

// Rate returns each player's skill after a match, indexed like the sides and their Players.
//
// A side plays at the sum of its ratings, and its players share its change by
// their variances. A side without players is nobody's opponent.
func (o OpenSkill) Rate(sides []Side) [][]Skill {
	beta := cmp.Or(o.Beta, defaultBeta)
	var field []contender
	spread := 0.0
	for i, side := range sides {
		if len(side.Players) > 0 {
			rating, variance := side.totals()
			variance += float64(len(side.Players)) * o.Tau * o.Tau
			field = append(field, contender{side: i, rank: side.Rank, rating: rating, variance: variance})
			spread += variance + beta*beta
		}
	}
	spread = math.Sqrt(spread)
	for q := range field {
		contest(field, q, spread)
	}

	after := make([][]Skill, len(sides))
	for _, c := range field {
		for _, player := range sides[c.side].Players {
			variance := player.Deviation*player.Deviation + o.Tau*o.Tau
			player.Rating += variance / spread * c.surprise
			shrink := 1 - variance*math.Sqrt(c.variance)/(spread*spread*spread)*c.information
			player.Deviation = math.Sqrt(variance * max(shrink, minShrink))
			after[c.side] = append(after[c.side], player)
		}
	}
	return after
}

// contender is a side that has players.
type contender struct {
	side, rank            int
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
