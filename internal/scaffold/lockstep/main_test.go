package main

import (
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/gametest"
)

// Bots play a match, which is then run again in several ways. Keep this test: it finds most desyncs.
func TestSync(t *testing.T) {
	if err := gametest.CheckSync(t, definition, gametest.Options{}); err != nil {
		t.Fatal(err)
	}
}

// A whole match takes a moment, in virtual time.
func TestTheBombWinsEvenAfterACrash(t *testing.T) {
	match, err := gametest.New[*floor, Turn](definition, gametest.Options{RoundTrip: 100 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	match.Players[1].Send(Turn{DX: -1, DY: -1})
	match.Run(1500 * time.Millisecond)
	if tile := match.Players[0].State().tiles[size/2*size+size/2+2]; tile != 2 {
		t.Errorf("a tile beside the first bomb is %d, want the paint of team 1", tile)
	}

	if err := match.Crash(time.Second); err != nil { // the server dies, and loses that much play
		t.Fatal(err)
	}
	result, err := match.Finish()
	if err != nil || !slices.Equal(result.Ranks, []int{2, 1}) {
		t.Errorf("the result is %+v, %v; want team 1 to win", result, err)
	}
}
