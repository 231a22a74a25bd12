package game_test

import (
	"fmt"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

// Tug is a tug of war between two teams.
type Tug struct {
	Rope  int
	seats []game.Seat
}

// Pull is what a player sends.
type Pull struct{ Strength uint8 }

func NewTug(match game.Match) *Tug { return &Tug{seats: match.Seats} }

func (t *Tug) Step(frame game.Frame[Pull]) {
	for seat, pull := range frame.Inputs() {
		t.Rope += min(int(pull.Strength), 5) * (1 - 2*t.seats[seat].Team)
	}
}

func (t *Tug) Checksum() uint32 { return uint32(t.Rope) }

func (t *Tug) Ranks() []int {
	switch {
	case t.Rope >= 10:
		return []int{1, 2}
	case t.Rope <= -10:
		return []int{2, 1}
	}
	return nil
}

func ExampleLockstep() {
	tug := game.Lockstep("tug", NewTug, game.Teams(2, 2)) // a server is skirmish.Main(tug)

	match, _ := gametest.New[*Tug, Pull](tug, gametest.Options{})
	match.Players[2].Send(Pull{Strength: 5})
	match.Players[3].Send(Pull{Strength: 5})
	result, _ := match.Finish()
	fmt.Println(result.Ranks)
	// Output: [2 1]
}

func ExampleRanksByScore() {
	fmt.Println(game.RanksByScore([]int{7, 12, 12, 3}))
	// Output: [3 1 1 4]
}
