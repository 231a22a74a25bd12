package rating

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type rater interface{ Rate([]Team) [][]Skill }

var newcomers = map[rater]Skill{
	Glicko2{}:                  {1500, 350, 0.06},
	OpenSkill{}:                {25, 25.0 / 3, 0},
	OpenSkill{Tau: 25.0 / 300}: {25, 25.0 / 3, 0},
}

func side(rank int, players ...Skill) Team { return Team{Players: players, Rank: rank} }

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestGlickmansExample(t *testing.T) {
	got := Glicko2{Tau: 0.5}.Period(Skill{1500, 200, 0.06},
		Game{Skill{1400, 30, 0}, Win}, Game{Skill{1550, 100, 0}, Loss}, Game{Skill{1700, 300, 0}, Loss})
	near(t, "the rating", got.Rating, 1464.05, 0.005)
	near(t, "the deviation", got.Deviation, 151.52, 0.005)
	near(t, "the volatility", got.Volatility, 0.059996, 5e-7)
}

func TestAnIdlePeriodOnlyWidensTheDeviation(t *testing.T) {
	got := Glicko2{}.Period(Skill{1600, 200, 0.06})
	near(t, "the deviation", got.Deviation, math.Hypot(200, 0.06*173.7178), 1e-4)
	if capped := (Glicko2{}).Period(Skill{1600, 350, 0.06}); got.Rating != 1600 || capped != (Skill{1600, 350, 0.06}) {
		t.Errorf("got %v and %v", got, capped)
	}
}

func TestAGlickoDuelIsAPeriodOfOneGame(t *testing.T) {
	a, b := Skill{1400, 80, 0.06}, Skill{1700, 200, 0.05}
	got, want := Glicko2{}.Rate([]Team{side(1, a), side(2, b)}), Glicko2{}.Period(a, Game{b, Win})
	if got[0][0] != want || want.Volatility <= a.Volatility {
		t.Errorf("the upset gives %v, and the period %v", got[0][0], want)
	}
}

func TestOpenSkillsReferenceValues(t *testing.T) {
	fresh := newcomers[OpenSkill{}]
	duel := OpenSkill{}.Rate([]Team{side(1, fresh), side(2, fresh)})
	near(t, "the winner's rating", duel[0][0].Rating, 27.635231, 5e-7)
	near(t, "the winner's deviation", duel[0][0].Deviation, 8.065506, 5e-7)
	three := OpenSkill{}.Rate([]Team{side(3, fresh), side(1, fresh), side(2, fresh)})
	for i, want := range []float64{21.413904, 27.868877, 25.717219} {
		near(t, "a rating among three", three[i][0].Rating, want, 5e-7)
	}
}

func TestTeamsDrawsAndEmptySides(t *testing.T) {
	for system, fresh := range newcomers {
		sure, strong := fresh, fresh
		sure.Deviation /= 4
		strong.Rating *= 1.2

		won := system.Rate([]Team{side(1, fresh, sure), side(2, fresh, fresh)})
		if !(won[0][0].Rating > won[0][1].Rating && won[0][1].Rating > fresh.Rating && won[1][0].Rating < fresh.Rating) {
			t.Errorf("%#v: the less sure winner should gain most: %v", system, won)
		}
		level := system.Rate([]Team{side(1, fresh), side(1, fresh), side(1, fresh)})[0][0]
		near(t, "a rating after a draw of equals", level.Rating, fresh.Rating, 1e-9)
		drawn := system.Rate([]Team{side(1, strong), side(1, fresh)})
		if !(level.Deviation < fresh.Deviation && drawn[0][0].Rating < strong.Rating && drawn[1][0].Rating > fresh.Rating) {
			t.Errorf("%#v: draws give %v and %v", system, level, drawn)
		}
		with, without := system.Rate([]Team{side(1), side(4, fresh), side(9, strong)}), system.Rate([]Team{side(1, fresh), side(2, strong)})
		if !slices.Equal(slices.Concat(with...), slices.Concat(without...)) {
			t.Errorf("%#v: an empty side changes %v into %v", system, without, with)
		}
		if alone := system.Rate([]Team{side(1, fresh)}); alone[0][0].Rating != fresh.Rating || len(system.Rate(nil)) != 0 {
			t.Errorf("%#v: no opponent gives %v", system, alone)
		}
	}
}

func TestABetterPlaceNeverCostsAndSkillsStayFinite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for system, fresh := range newcomers {
		for round := range 2000 {
			sides, reach := make([]Team, 2+random.IntN(8)), []float64{fresh.Rating, 2e6}[round%2]
			for i := range sides {
				sides[i].Rank = 2 + random.IntN(len(sides))
				for range 1 + random.IntN(4) {
					sides[i].Players = append(sides[i].Players, Skill{reach * (random.Float64() - 0.5), fresh.Deviation * (0.01 + random.Float64()), 0.06})
				}
			}
			played := system.Rate(sides)
			for _, s := range slices.Concat(played...) {
				if !(math.Abs(s.Rating) < 2e6 && s.Deviation > 0 && s.Deviation < 2*fresh.Deviation && s.Volatility > 0) {
					t.Fatalf("%#v: %v gives %v", system, sides, s)
				}
			}
			sides[0].Rank = 1
			if won := system.Rate(sides)[0][0]; won.Rating < max(played[0][0].Rating, sides[0].Players[0].Rating)-1e-6 {
				t.Fatalf("%#v: winning %v gives %v, and less gives %v", system, sides, won, played[0][0])
			}
		}
	}
}

func TestAZeroDeviationOrVolatilityIsANewcomers(t *testing.T) {
	for system, fresh := range newcomers {
		bare := Skill{Rating: fresh.Rating}
		got, want := system.Rate([]Team{side(1, bare), side(2, bare)}), system.Rate([]Team{side(1, fresh), side(2, fresh)})
		if !slices.Equal(slices.Concat(got...), slices.Concat(want...)) {
			t.Errorf("%T gives %v, want %v", system, got, want)
		}
	}
}
