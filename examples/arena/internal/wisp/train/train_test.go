package main

import (
	"testing"

	"github.com/skirmish/skirmish/examples/arena/internal/wisp"
)

func TestTheCommittedNetworkBeatsRandomPlay(t *testing.T) {
	trained := play(modelPilot(wisp.Trained), freshSeeds, 100).fitness()
	if random := max(play(randomPilot(), freshSeeds, 100).fitness(), playUntrained(100).fitness()); trained < 10*random {
		t.Errorf("%.1f stings a duel, against %.1f; if its flight has changed, train it again with go generate", trained, random)
	}
}

func TestTrainingLearns(t *testing.T) {
	before, after := play(train(0, 2).pilot(), freshSeeds, 100).fitness(), play(train(6, 2).pilot(), freshSeeds, 100).fitness()
	if after < 1.1*before {
		t.Errorf("%.1f stings a duel before, and %.1f after", before, after)
	}
}
