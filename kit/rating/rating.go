// Package rating turns the results of matches into players' new ratings, by Elo, Glicko-2 or
// OpenSkill. All three have the same Rate method. It stores nothing and never rounds.
package rating

import "cmp"

// Skill is a rating together with how sure it is. Elo uses the rating alone.
type Skill struct {
	// Rating is the best guess. OpenSkill calls it mu.
	Rating float64
	// Deviation is the guess's standard deviation: Glicko's RD, OpenSkill's sigma. Zero means a newcomer's.
	Deviation float64
	// Volatility is how erratic the player is. Only Glicko-2 uses it. Zero means 0.06.
	Volatility float64
}

// Team is one side of a match.
type Team struct {
	// Players holds each player's skill before the match.
	Players []Skill
	// Rank is the team's place: lower is better, and equal ranks are a draw.
	Rank int
}

// Game is one result in a player's rating period.
type Game struct {
	// Opponent is the opponent's skill at the start of the period.
	Opponent Skill
	// Score is Win, Draw, Loss or anything between.
	Score float64
}

// The scores of a game.
const (
	Loss = 0.0
	Draw = 0.5
	Win  = 1.0
)

// totals sums the players' ratings and their variances, given a newcomer's deviation.
func (t Team) totals(newcomer float64) (rating, variance float64) {
	for _, p := range t.Players {
		deviation := cmp.Or(p.Deviation, newcomer)
		rating += p.Rating
		variance += deviation * deviation
	}
	return rating, variance
}

// score is what one rank makes against another.
func score(rank, other int) float64 {
	switch {
	case rank < other:
		return Win
	case rank > other:
		return Loss
	}
	return Draw
}
