package rating

import (
	"cmp"
	"math"
)

// Elo is the Elo rating system. A field left at zero takes its default.
type Elo struct {
	// K is the most that one game moves a rating. The default is 32.
	K float64
	// MasterK replaces K for masters. The default is 16.
	MasterK float64
	// MasterFrom is the lowest rating of a master. The default is 2400.
	MasterFrom float64
}

const (
	defaultK          = 32
	defaultMasterK    = 16
	defaultMasterFrom = 2400
	// tenfoldLead is the lead in rating at which the odds are ten to one.
	tenfoldLead = 400
)

// Expected is the score, from 0 to 1, that a player is expected to make against an opponent.
func (Elo) Expected(rating, opponent float64) float64 {
	return 1 / (1 + math.Pow(10, (opponent-rating)/tenfoldLead))
}

// Period is a player's skill after games that are all judged from the
// rating at their start, as in a tournament. Their order does not matter.
func (e Elo) Period(player Skill, games ...Game) Skill {
	surprise := 0.0
	for _, g := range games {
		surprise += g.Score - e.Expected(player.Rating, g.Opponent.Rating)
	}
	player.Rating += e.k(player.Rating) * surprise
	return player
}

// Rate returns each player's skill after a match, indexed like the teams and their Players.
//
// A team plays at its mean rating, and each player uses their own K. A team's
// result is the average over its opponents, so a match moves a rating by at most
// K however many teams play. A team without players is nobody's opponent.
func (e Elo) Rate(teams []Team) [][]Skill {
	means := make([]float64, len(teams))
	for i, team := range teams {
		total, _ := team.totals(0)
		means[i] = total / float64(len(team.Players))
	}
	after := make([][]Skill, len(teams))
	for i, team := range teams {
		surprise, opponents := 0.0, 0
		for j, other := range teams {
			if j != i && len(other.Players) > 0 {
				surprise += score(team.Rank, other.Rank) - e.Expected(means[i], means[j])
				opponents++
			}
		}
		for _, player := range team.Players {
			player.Rating += e.k(player.Rating) * surprise / float64(max(opponents, 1))
			after[i] = append(after[i], player)
		}
	}
	return after
}

func (e Elo) k(rating float64) float64 {
	if rating >= cmp.Or(e.MasterFrom, defaultMasterFrom) {
		return cmp.Or(e.MasterK, defaultMasterK)
	}
	return cmp.Or(e.K, defaultK)
}
