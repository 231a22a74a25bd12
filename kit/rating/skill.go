package rating

// Skill is a rating together with how sure it is, as Glicko-2 and OpenSkill keep it.
type Skill struct {
	// Rating is the best guess. OpenSkill calls it mu.
	Rating float64
	// Deviation is the guess's standard deviation, above zero: Glicko's RD, OpenSkill's sigma.
	Deviation float64
	// Volatility is how erratic the player is. Only Glicko-2 uses it, and needs it above zero.
	Volatility float64
}

// Side is one team of a match that is rated by skill.
type Side struct {
	// Players holds each player's skill before the match.
	Players []Skill
	// Rank is the side's place: lower is better, and equal ranks are a draw.
	Rank int
}

// totals sums the players' ratings and their variances.
func (s Side) totals() (rating, variance float64) {
	for _, p := range s.Players {
		rating += p.Rating
		variance += p.Deviation * p.Deviation
	}
	return rating, variance
}
