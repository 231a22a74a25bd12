package playout_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	rate      = 10
	interval  = time.Second / rate
	lastFrame = 400
)

// chain is a game whose state depends on every input, and whose winner on its state.
type chain struct {
	frames int
	sum    uint32
}

func (c *chain) Step(frame game.Frame[uint16]) {
	c.frames++
	for _, in := range frame.Inputs() {
		c.sum = c.sum*31 + uint32(in)*uint32(c.frames)
	}
}

func (c *chain) Checksum() uint32 { return c.sum }

func (c *chain) Ranks() []int {
	if c.frames < lastFrame {
		return nil
	}
	return []int{1 + int(c.sum%2), 2 - int(c.sum%2)}
}

type clonedChain struct{ chain }

func (c *clonedChain) Clone() *clonedChain { return &clonedChain{c.chain} }

var (
	plain  = gamedef.Of(game.Lockstep("chain", func(game.Match) *chain { return &chain{} }))
	cloned = gamedef.Of(game.Lockstep("chain", func(game.Match) *clonedChain { return &clonedChain{} }))
	start  = wire.Start{Mode: wire.Relay, Game: "chain", LogicVersion: 1, FrameRate: rate, ChecksumEvery: 3, Seats: []wire.Seat{{}, {Team: 1}}}
)

// table is seat 0's client, and a room that judges all that it is told.
type table struct {
	*testing.T
	ledger playout.Ledger
	player *playout.Player
	told   playout.Told
	now    time.Duration

	frames []wire.Frame
	inputs [][]byte // seat 0's, of which those in no frame are waiting
	vote   []int
}

func newTable(t *testing.T, spec gamedef.Spec, predict bool) *table {
	b := &table{T: t, ledger: playout.NewLedger(0, wire.Welcome{}, wire.Snapshot{})}
	var err error
	b.player, err = playout.New(playout.Config{Spec: spec, Start: start, Uplink: b, Predict: predict})
	b.check(err)
	return b
}

func (b *table) Send(input []byte) error { return b.ledger.Send(input) }
func (b *table) Checksum(frame int, sum uint32) error {
	b.check(b.ledger.Checksum(frame, sum))
	return nil
}
func (b *table) Vote(ranks ...int) error { b.check(b.ledger.Vote(ranks)); return nil }

func (b *table) check(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func (b *table) truth(frames int) gamedef.Simulation {
	sim := plain.Rules.New(start)
	for _, frame := range b.frames[:frames] {
		sim.Step(frame)
	}
	return sim
}

func (b *table) logged() (inputs int) {
	for _, frame := range b.frames {
		inputs += len(frame.Events) - 1
	}
	return inputs
}

// tick hears the client, and closes a frame with an input of the other seat.
func (b *table) tick(other byte) {
	for _, data := range b.ledger.Untold(nil, &b.told) {
		switch m, _ := wire.Decode(data); m := m.(type) {
		case wire.Input:
			b.inputs = append(b.inputs, m.Data)
		case wire.Checksum:
			if int(m.Frame) > len(b.frames) || m.Sum != b.truth(int(m.Frame)).Checksum() {
				b.Fatalf("a wrong checksum of frame %d, with %d frames", m.Frame, len(b.frames))
			}
		case wire.Vote:
			if b.vote = m.Ranks; len(b.frames) < lastFrame || !slices.Equal(m.Ranks, b.truth(lastFrame).Ranks()) {
				b.Fatalf("a wrong vote, with %d frames", len(b.frames))
			}
		}
	}
	frame := wire.Frame{Number: uint32(len(b.frames) + 1), Events: []wire.Event{{Kind: wire.EventInput, Seat: 1, Data: []byte{0, other}}}}
	for _, input := range b.inputs[b.logged():] {
		frame.Events = append(frame.Events, wire.Event{Kind: wire.EventInput, Data: input})
	}
	b.frames, b.now = append(b.frames, frame), b.now+interval
	b.check(b.ledger.Receive(frame, b.now))
}

// restore takes frames back, after an outage.
func (b *table) restore(lost int) {
	b.frames, b.vote, b.now = b.frames[:max(0, len(b.frames)-lost)], nil, b.now+7*time.Second
	b.inputs = b.inputs[:b.logged()]
	b.told = playout.Told{Inputs: uint32(len(b.inputs))}
	if !b.ledger.GoBack(wire.Welcome{Inputs: b.told.Inputs, Keep: uint32(len(b.frames))}) {
		b.Fatal("the ledger lacks frames")
	}
}

func (b *table) update() playout.View {
	b.player.Read(&b.ledger)
	return b.player.Update(b.now)
}

func TestAPlayerSpeaksOnlyForTheTimelineThatCounts(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			b := newTable(t, []gamedef.Spec{plain, cloned, cloned}[seed%3], seed%3 == 2)
			sent := 0
			for restores := 0; len(b.frames) < lastFrame+20; {
				if b.tick(byte(random.Uint32())); restores < 12 && (random.IntN(100) == 0 || len(b.frames) > lastFrame && random.IntN(8) == 0) {
					restores++
					b.restore([]int{0, 3, 20, 300}[random.IntN(4)])
				}
				if random.IntN(3) == 0 { // as if the restore came between the two halves of an update
					b.player.Update(b.now)
				} else if b.update(); sent < 200 && random.IntN(2) == 0 {
					b.check(b.player.Send(uint16(sent), b.now))
					sent++
				}
			}
			b.update()
			b.tick(0)
			if b.vote == nil || b.player.Confirmed().Checksum() != b.truth(lastFrame).Checksum() {
				t.Errorf("the player ended on another state, or with the vote %v", b.vote)
			}
			for i := range max(sent, len(b.inputs)) {
				if want, _ := plain.Rules.Encode(uint16(i)); len(b.inputs) != sent || !slices.Equal(b.inputs[i], want) {
					t.Fatalf("%d inputs were sent, and the room has %x", sent, b.inputs)
				}
			}
		})
	}
}

func TestThePaceIsFoundAgainAtOnceAfterARestore(t *testing.T) {
	for _, predict := range []bool{false, true} {
		b := newTable(t, cloned, predict)
		lead := func(ticks int) (lead float64) {
			for range ticks {
				b.tick(1)
				view := b.update()
				lead = float64(view.Frame-len(b.frames)) + view.Fraction
			}
			return lead
		}
		before := lead(100)
		b.restore(30)
		if after := lead(3); after < before-0.5 || after > before+0.5 {
			t.Errorf("with prediction %v, the view leads by %.1f frames, and by %.1f before", predict, after, before)
		}
	}
}

func TestInputsThatAreTooOldToSendAgainArePassedOver(t *testing.T) {
	b := newTable(t, plain, false)
	for i := range 300 {
		b.check(b.player.Send(uint16(i), b.now))
		b.tick(0)
	}
	b.restore(300)
	b.tick(0)
	if newest, _ := plain.Rules.Encode(uint16(299)); len(b.inputs) != wire.MaxPendingInputs || !slices.Equal(b.inputs[len(b.inputs)-1], newest) {
		t.Errorf("the room has %x", b.inputs)
	}
	b.check(b.player.Send(uint16(0), b.now))
}

func TestAMatchTooLongToKeepIsFetchedAgain(t *testing.T) {
	ledger := playout.NewLedger(0, wire.Welcome{}, wire.Snapshot{})
	events := slices.Repeat([]wire.Event{{Kind: wire.EventInput, Seat: 1, Data: make([]byte, wire.MaxInput)}}, 1024)
	for number := uint32(1); number <= 70; number++ {
		err := ledger.Receive(wire.Frame{Number: number, Events: events}, 0)
		if frame, _ := ledger.Next(); err != nil || frame.Number != number || len(frame.Events) != len(events) {
			t.Fatalf("frame %d came as %d: %v", number, frame.Number, err)
		}
	}
	if ledger.GoBack(wire.Welcome{Keep: 69}) || ledger.Received() != 0 {
		t.Errorf("the ledger went back by itself, to frame %d", ledger.Received())
	}
}

func TestAVoteStandsOnlyIfTheGamesEndDoes(t *testing.T) {
	for name, c := range map[string]struct {
		lost      int
		votesLate bool
		stands    bool
	}{
		"later frames are lost":                {lost: 3, stands: true},
		"the end is lost":                      {lost: 9},
		"the end is lost before it is stepped": {lost: 9, votesLate: true},
	} {
		b := newTable(t, cloned, false)
		for range lastFrame + 5 {
			b.tick(1)
		}
		if b.player.Read(&b.ledger); !c.votesLate {
			b.player.Update(b.now)
		}
		b.restore(c.lost)
		b.player.Update(b.now)
		b.update()
		if b.tick(2); (b.vote != nil) != c.stands {
			t.Errorf("%s, and the vote is %v", name, b.vote)
		}
	}
}
