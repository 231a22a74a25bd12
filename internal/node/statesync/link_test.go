package statesync

import (
	"bytes"
	"testing"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// fountain replaces all of its entities each tick.
type fountain struct{}

func (fountain) Tick(t *game.Tick[push]) {
	for id := range game.All[push](t) {
		t.Remove(id)
	}
	for range 500 {
		game.Spawn(t.World, game.Nobody, push{})
	}
}

func TestAClientThatNeverAcknowledgesIsNotOwedRemovalsForEver(t *testing.T) {
	spec := gamedef.Of(game.StateSync("fountain", func(*game.World) fountain { return fountain{} }, game.Spawns[push](), game.FrameRate(4)))
	m := New(spec, protocol.Create{Seats: []protocol.Seat{{}, {Team: 1}}}, func(err error) { t.Error(err) })
	m.Start()
	if _, err := m.Connect(wire.Join{Lossy: true}); err != nil {
		t.Fatal(err)
	}
	var last []byte
	for range 25 * 4 {
		m.Tick()
		m.Feed(0, func(message []byte) bool { last = message; return true })
	}
	if !bytes.Equal(last, swamped) {
		t.Errorf("after 25 s it is still sent messages of type %02x", last[0])
	}
}
