package statesync

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// Honest clients are tested in gametest. These are not.

type push struct{ Force float32 }

type noise struct{ Words [2000]uint32 }

// counter counts what reaches it.
type counter struct {
	*game.World
	inputs, commands int
}

func (c *counter) Tick(t *game.Tick[push]) {
	for range t.Inputs() {
		c.inputs++
	}
	for _, n := range game.All[noise](t) {
		for i := range n.Words {
			n.Words[i] = rand.Uint32()
		}
	}
}

func (c *counter) push(int, push) error { c.commands++; return nil }

func start(t *testing.T, delayMS int64) (*Match, *counter) {
	spec := gamedef.Of(game.StateSync("counter", func(w *game.World) *counter { return &counter{World: w} },
		game.Spawns[noise](), game.Emits[push](), game.Accepts((*counter).push)))
	create := protocol.Create{Seats: []protocol.Seat{{}, {Team: 1}}, Spectators: protocol.Spectators{DelayMS: delayMS}}
	m := New(spec, create, func(err error) { t.Error(err) })
	m.Start()
	for seat := range 2 {
		if _, err := m.Connect(wire.Join{Seat: seat}); err != nil {
			t.Fatal(err)
		}
	}
	return m, m.Game().(*counter)
}

func steer(m *Match, first uint32, count int, force float32) wire.Steer {
	s := replica.Steer{First: first}
	for range count {
		s.Inputs = append(s.Inputs, replica.Input{Row: schema.Row{math.Float32bits(force)}})
	}
	var w bitio.Writer
	s.Write(&w, m.spec.State.Schema.Input)
	return wire.Steer{Data: w.Bytes()}
}

func TestBadInputNeverReachesTheGame(t *testing.T) {
	m, c := start(t, 0)
	nan := float32(math.NaN())
	var w bitio.Writer
	m.spec.State.Schema.Commands[0].WriteDelta(&w, nil, schema.Row{math.Float32bits(nan)}, schema.Owner)
	for want, message := range map[string]wire.Message{
		"push.Force is not a finite": steer(m, 1, 1, nan),
		"too many inputs":            steer(m, 1, replica.MaxRepeats+1, 1),
		"cut short":                  wire.Steer{Data: steer(m, 1, 1, 1).Data[:8]},
		"is not a finite number":     wire.Command{Data: w.Bytes()},
		"is of kind 1":               wire.Command{Kind: 1, Data: []byte{0}},
		"900 bytes are not a push":   wire.Command{Data: make([]byte, 900)},
		"only steers, commands":      wire.Vote{Ranks: []int{1, 2}},
	} {
		refusal, _ := errors.AsType[wire.Refusal](m.Receive(0, message))
		if refusal.Code != wire.Malformed || !strings.Contains(refusal.Reason, want) {
			t.Errorf("got %+v, want %q in it", refusal, want)
		}
	}
	if m.Tick(); c.inputs+c.commands > 0 || m.End() != nil {
		t.Errorf("the game got %d inputs and %d commands", c.inputs, c.commands)
	}
}

func TestSendingFasterOrReconnectingGainsNothing(t *testing.T) {
	m, c := start(t, 0)
	for range 200 {
		_, _ = m.Connect(wire.Join{})
		for i := range uint32(5) {
			if err := errors.Join(m.Receive(0, steer(m, 1+8*i, 8, 1)), m.Receive(0, wire.Command{Data: []byte{0}})); err != nil {
				t.Fatal(err)
			}
		}
		m.Tick()
	}
	if c.inputs < 200 || c.inputs > 200+burst(20) || c.commands < 10*CommandRate || c.commands > 11*CommandRate {
		t.Errorf("in 10 s the game got %d inputs and %d commands", c.inputs, c.commands)
	}
	var err error
	for sent := 0; err == nil && sent < 100; sent++ {
		err = m.Receive(0, wire.Command{Data: []byte{0}})
	}
	if refusal, _ := errors.AsType[wire.Refusal](err); refusal.Code != wire.Flooded {
		t.Errorf("a flood of commands got %v", err)
	}
}

func TestAClientThatTakesNoEventsIsToldToStartAgain(t *testing.T) {
	m, c := start(t, 0)
	for range 3 * MaxBacklog {
		c.Emit(game.ToSeat(0), push{})
	}
	m.Tick()
	var got []wire.Message
	m.Feed(0, func(b []byte) bool {
		message, _ := wire.Decode(b)
		got = append(got, message)
		return true
	})
	if refusal, _ := got[0].(wire.Refusal); len(got) != 1 || refusal.Code != wire.Flooded {
		t.Errorf("the client got %d messages, the first %+v", len(got), got[0])
	}
}

func TestASpectatorStaysBehindAndStartsAtAKeyframe(t *testing.T) {
	m, _ := start(t, 3000)
	for range 500 {
		m.Tick()
	}
	feed, _ := m.Watch(wire.Join{})
	mirror, updates := replica.NewMirror(m.spec.State.Schema.Entities, 20), 0
	watch := func(b []byte) bool {
		if message, _ := wire.Decode(b); b[0] == (wire.Update{Sure: true}).Append(nil)[0] {
			updates++
			return mirror.Apply(message.(wire.Update).Data) == nil
		}
		return true
	}
	if feed(watch) || mirror.Latest().Tick != 440 || updates != 40 {
		t.Fatalf("the spectator is at tick %d after %d updates", mirror.Latest().Tick, updates)
	}
	_ = m.Receive(0, wire.Leave{})
	for range 60 {
		m.Tick()
	}
	if !feed(watch) || mirror.Latest().Tick != 500 || m.End() == nil {
		t.Errorf("once the delay has passed the spectator is at tick %d", mirror.Latest().Tick)
	}
}

func TestALongRecordingKeepsItsEnd(t *testing.T) {
	m, c := start(t, 0)
	for range 16 {
		game.Spawn(c.World, game.Nobody, noise{})
	}
	for range 200 {
		m.Tick()
	}
	played, err := m.Record().Play()
	if err != nil || played.First == 1 || played.Last != 200 || played.Entities != 16 || m.tape.size > MaxTape {
		t.Errorf("%d bytes hold %+v, %v", m.tape.size, played, err)
	}
}
