package rating

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func team(rank int, ratings ...float64) Team {
	t := Team{Rank: rank}
	for _, rating := range ratings {
		t.Players = append(t.Players, Skill{Rating: rating})
	}
	return t
}

// changes is what a match adds to each player's rating.
func changes(elo Elo, teams []Team) (added []float64) {
	for i, players := range elo.Rate(teams) {
		for p, after := range players {
			added = append(added, after.Rating-teams[i].Players[p].Rating)
		}
	}
	return added
}

func TestChanges(t *testing.T) {
	for _, c := range []struct {
		name  string
		elo   Elo
		teams []Team
		want  []float64
	}{
		{"a draw costs the favourite", Elo{}, []Team{team(1, 1613), team(1, 1573)}, []float64{-1.83, 1.83}},
		{"an upset", Elo{}, []Team{team(2, 1900), team(1, 1500)}, []float64{-29.09, 29.09}},
		{"a master from exactly 2400", Elo{}, []Team{team(1, 2400, 2399), team(2, 2399.5)}, []float64{8, 16, -16}},
		{"own settings", Elo{K: 40, MasterK: 10, MasterFrom: 1600}, []Team{team(1, 1600, 1400), team(2, 1500)}, []float64{5, 20, -20}},
		{"K alone keeps the other defaults", Elo{K: 20}, []Team{team(1, 2500, 1500), team(2, 2000)}, []float64{8, 10, -10}},
		{"four ranks with a tie", Elo{}, []Team{team(1, 1500), team(2, 1500), team(2, 1500), team(9, 1500)}, []float64{16, 0, 0, -16}},
		{"an empty team", Elo{}, []Team{team(1), team(2, 1500), team(3, 1500)}, []float64{16, -16}},
		{"no opponent", Elo{}, []Team{team(1, 1500)}, []float64{0}},
		{"a vast gap", Elo{}, []Team{team(1, -1e6), team(2, 1e6)}, []float64{32, -16}},
		{"no teams", Elo{}, nil, nil},
	} {
		got := changes(c.elo, c.teams)
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 0.005 }) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestEqualTeamsTradePointsAndMoveAtMostK(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		teams, size := make([]Team, 2+random.IntN(8)), 1+random.IntN(5)
		for i := range teams {
			teams[i].Rank = 1 + random.IntN(len(teams))
			for range size {
				teams[i].Players = append(teams[i].Players, Skill{Rating: random.Float64() * defaultMasterFrom})
			}
		}
		sum := 0.0
		for _, change := range changes(Elo{}, teams) {
			if sum += change; math.Abs(change) > defaultK {
				t.Fatalf("%v moves a rating by %v", teams, change)
			}
		}
		if !(math.Abs(sum) < 1e-9) {
			t.Fatalf("%v makes %v points", teams, sum)
		}
	}
}
