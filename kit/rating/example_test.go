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
