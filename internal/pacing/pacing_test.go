package pacing

import (
	"testing"
	"time"
)

// Whole players are tested in gametest, which connects them to a node.

const ms = time.Millisecond

func TestTheBufferGrowsWithJitterAndShrinksAgain(t *testing.T) {
	timing, frame := New(10, 0), 0
	for _, spell := range []struct {
		name   string
		frames int
		late   func(i int) time.Duration
		want   time.Duration
	}{
		{"steady", 40, func(int) time.Duration { return 0 }, 0},
		{"jitter", 40, func(i int) time.Duration { return time.Duration(i%4) * 30 * ms }, 90 * ms},
		{"one late frame", 40, func(i int) time.Duration { return time.Duration(i/39) * 80 * ms }, 0},
		{"an outage of 3 s", 31, func(i int) time.Duration { return time.Duration(30-i) * 100 * ms }, 0},
	} {
		for i := range spell.frames {
			frame++
			timing.Arrived(frame, timing.due(frame)+75*ms+spell.late(i))
		}
		if least, delay := timing.spread(); least != 75*ms || delay != spell.want {
			t.Errorf("%s: frames take %v and are held for %v, want %v", spell.name, least, delay, spell.want)
		}
	}
}

func TestEchoesFindTheRoundTrip(t *testing.T) {
	const oneWay = 75 * ms
	for _, guess := range []time.Duration{0, 900 * ms} {
		timing := New(15, guess)
		timing.Arrived(1, timing.due(1)+oneWay)
		for i := range 60 {
			sent := time.Duration(i) * 113 * ms
			timing.Echoed(sent, int((sent+oneWay)/timing.due(1))+1)
		}
		if (timing.roundTrip - 2*oneWay).Abs() > 10*ms {
			t.Errorf("from a guess of %v the round trip became %v", guess, timing.roundTrip)
		}
	}
}
