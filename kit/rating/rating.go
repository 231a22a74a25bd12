// Package rating turns the results of matches into changes of players' ratings,
// by Elo, Glicko-2 or OpenSkill. It stores nothing and never rounds.
package rating

// Team is one side of a match.
type Team struct {
	// Ratings holds each player's rating before the match.
	Ratings []float64
	// Rank is the team's place: lower is better, and equal ranks are a draw.
	Rank int
}

// Game is one result in a player's rating period.
type Game struct {
	// Opponent is the opponent's rating at the start of the period.
	Opponent float64
	// Score is Win, Draw, Loss or anything between.
	Score float64
}

// The scores of a game.
const (
	Loss = 0.0
	Draw = 0.5
	Win  = 1.0
)

func (t Team) mean() float64 {
	sum := 0.0
	for _, r := range t.Ratings {
		sum += r
	}
	return sum / float64(len(t.Ratings))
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
