package scene

import (
	"reflect"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// Whole matches are tested in gametest, whose node is never late.

func TestTheClockRecoversFromANodeThatLostTime(t *testing.T) {
	const rate, tick = 20, time.Second / 20
	types, err := schema.New(reflect.TypeFor[struct{}](), nil, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	s, source, now := New(types, wire.Start{FrameRate: rate}, -1), replica.NewSource(rate), time.Duration(0)
	viewer := source.NewViewer(replica.Recorded, 0)
	s.Connect(func(wire.Message) {}, false)
	run := func(seconds int, stalled bool) {
		for range seconds * rate {
			if now += tick; !stalled {
				source.Advance()
				viewer.Update(replica.View{}, 0, func(packet []byte) bool { return s.Receive(wire.Update{Data: packet}, now) == nil })
			}
			before := s.Moment()
			if s.Update(now); s.Moment() < before {
				t.Fatalf("after %v the scene went back from %v to %v", now, before, s.Moment())
			}
		}
	}
	run(5, false)
	run(3, true)
	run(6, false)
	if behind := float64(source.Tick()) - s.Moment(); behind < 1.9 || behind > 2.1 {
		t.Errorf("the scene is %v ticks behind, and interpolation needs two", behind)
	}
}
