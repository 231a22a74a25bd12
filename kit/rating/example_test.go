package rating_test

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/rating"
)

func ExampleElo_Changes() {
	var elo rating.Elo
	changes := elo.Changes([]rating.Team{
		{Ratings: []float64{2450, 2150}, Rank: 1}, // a master and a friend
		{Ratings: []float64{2300, 2300}, Rank: 2},
	})
	fmt.Println(changes)
	// Output: [[8 16] [-16 -16]]
}

func ExampleElo_Expected() {
	fmt.Printf("%.3f\n", rating.Elo{}.Expected(1900, 1500))
	// Output: 0.909
}

func ExampleElo_Period() {
	var elo rating.Elo
	fmt.Printf("%.2f\n", elo.Period(1613, rating.Game{Opponent: 1573, Score: rating.Draw}))
	fmt.Printf("%.2f\n", elo.Period(1613,
		rating.Game{Opponent: 1609, Score: rating.Loss},
		rating.Game{Opponent: 1477, Score: rating.Draw},
		rating.Game{Opponent: 1388, Score: rating.Win},
		rating.Game{Opponent: 1586, Score: rating.Win},
		rating.Game{Opponent: 1720, Score: rating.Loss},
	))
	// Output:
	// 1611.17
	// 1601.27
}

func ExampleGlicko2_Period() {
	after := rating.Glicko2{}.Period(rating.Skill{Rating: 1500, Deviation: 200, Volatility: 0.06},
		rating.Encounter{Opponent: rating.Skill{Rating: 1400, Deviation: 30}, Score: rating.Win},
		rating.Encounter{Opponent: rating.Skill{Rating: 1550, Deviation: 100}, Score: rating.Loss},
		rating.Encounter{Opponent: rating.Skill{Rating: 1700, Deviation: 300}, Score: rating.Loss},
	)
	fmt.Printf("%.2f %.2f %.6f\n", after.Rating, after.Deviation, after.Volatility)
	// Output: 1464.05 151.52 0.059996
}

func ExampleOpenSkill_Rate() {
	newcomer := []rating.Skill{{Rating: 25, Deviation: 25.0 / 3}}
	after := rating.OpenSkill{}.Rate([]rating.Side{{Players: newcomer, Rank: 1}, {Players: newcomer, Rank: 2}})
	fmt.Printf("%.6f %.6f\n", after[0][0].Rating, after[0][0].Deviation)
	// Output: 27.635231 8.065506
}
