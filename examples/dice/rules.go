package main

import (
	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/kit/fixed"
)

const goal = 100

// table is the whole game. Each client computes its own, from the seed and the frames.
type table struct {
	seats  []game.Seat
	scores []int // by team
	dice   fixed.Rand
	over   bool
}

func newTable(match game.Match) *table {
	return &table{seats: match.Seats, scores: make([]int, match.Teams), dice: fixed.NewRand(match.Seed)}
}

// step plays one frame. An input is one byte: how many dice to throw.
func (t *table) step(frame client.Frame) {
	for seat, input := range frame.Inputs() {
		if len(input) != 1 || input[0] > 3 { // nobody has checked it
			continue
		}
		team := t.seats[seat].Team
		t.scores[team] += t.throw(input[0])
		t.over = t.over || t.scores[team] >= goal
	}
}

// throw returns the sum of that many dice, or nothing if one of them shows a 1.
func (t *table) throw(count byte) (sum int) {
	for range count {
		face := 1 + t.dice.IntN(6)
		if face == 1 {
			return 0
		}
		sum += face
	}
	return sum
}

func (t *table) checksum() uint32 {
	var hash fixed.Hash
	for _, score := range t.scores {
		hash.Int(score)
	}
	hash.Rand(t.dice)
	return hash.Sum()
}
