package rating_test

import (
	"fmt"

	"github.com/skirmish/skirmish/kit/rating"
)

func ExampleElo_Rate() {
	var elo rating.Elo
	after := elo.Rate([]rating.Team{
		{Players: []rating.Skill{{Rating: 2450}, {Rating: 2150}}, Rank: 1}, // a master and a friend
		{Players: []rating.Skill{{Rating: 2300}, {Rating: 2300}}, Rank: 2},
	})
	fmt.Println(after[0][0].Rating, after[0][1].Rating, after[1][0].Rating)
	// Output: 2458 2166 2284
}

func ExampleElo_Expected() {
	fmt.Printf("%.3f\n", rating.Elo{}.Expected(1900, 1500))
	// Output: 0.909
}

func ExampleElo_Period() {
	var elo rating.Elo
	player := rating.Skill{Rating: 1613}
	fmt.Printf("%.2f\n", elo.Period(player, rating.Game{Opponent: rating.Skill{Rating: 1573}, Score: rating.Draw}).Rating)
	fmt.Printf("%.2f\n", elo.Period(player,
		rating.Game{Opponent: rating.Skill{Rating: 1609}, Score: rating.Loss},
		rating.Game{Opponent: rating.Skill{Rating: 1477}, Score: rating.Draw},
		rating.Game{Opponent: rating.Skill{Rating: 1388}, Score: rating.Win},
		rating.Game{Opponent: rating.Skill{Rating: 1586}, Score: rating.Win},
		rating.Game{Opponent: rating.Skill{Rating: 1720}, Score: rating.Loss},
	).Rating)
	// Output:
	// 1611.17
	// 1601.27
}

func ExampleGlicko2_Period() {
	after := rating.Glicko2{}.Period(rating.Skill{Rating: 1500, Deviation: 200, Volatility: 0.06},
		rating.Game{Opponent: rating.Skill{Rating: 1400, Deviation: 30}, Score: rating.Win},
		rating.Game{Opponent: rating.Skill{Rating: 1550, Deviation: 100}, Score: rating.Loss},
		rating.Game{Opponent: rating.Skill{Rating: 1700, Deviation: 300}, Score: rating.Loss},
	)
	fmt.Printf("%.2f %.2f %.6f\n", after.Rating, after.Deviation, after.Volatility)
	// Output: 1464.05 151.52 0.059996
}

func ExampleOpenSkill_Rate() {
	newcomer := []rating.Skill{{Rating: 25, Deviation: 25.0 / 3}}
	after := rating.OpenSkill{}.Rate([]rating.Team{{Players: newcomer, Rank: 1}, {Players: newcomer, Rank: 2}})
	fmt.Printf("%.6f %.6f\n", after[0][0].Rating, after[0][0].Deviation)
	// Output: 27.635231 8.065506
}
