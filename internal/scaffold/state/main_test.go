package main

import (
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/gametest"
)

// Bots play a match, which is restored before every tick. Keep this test: it names what Snapshot forgets.
func TestResume(t *testing.T) {
	if err := gametest.CheckResume(definition, gametest.Options{}); err != nil {
		t.Fatal(err)
	}
}

// A whole match takes a moment, in virtual time.
func TestTheBotBeatsAPlayerWhoStandsStill(t *testing.T) {
	match := start(t)
	match.Players[1].Autoplay(true)
	result, err := match.Finish()
	if err != nil || !slices.Equal(result.Ranks, []int{2, 1}) {
		t.Errorf("the result is %+v, %v; want team 1 to win", result, err)
	}
}

func TestADashBumpsARivalOffTheHill(t *testing.T) {
	match := start(t)
	attacker, rival := match.Players[0], match.Game.pucks[1] // a client, and the server's own entity
	rival.X = 0
	if err := attacker.Steer(Stick{X: 1}); err != nil {
		t.Fatal(err)
	}
	match.Run(600 * time.Millisecond)
	if first, second := attacker.Do(Dash{}), attacker.Do(Dash{}); first != nil || second == nil {
		t.Errorf("the answers are %v and %v; want the first dash alone to be accepted", first, second)
	}
	match.Run(500 * time.Millisecond)
	if rival.X < 2 {
		t.Errorf("the rival is at %.1f, still on the hill", rival.X)
	}
}

func start(t *testing.T) *gametest.StateMatch[*rink] {
	match, err := gametest.NewState[*rink](definition, gametest.Options{RoundTrip: 100 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	return match
}
