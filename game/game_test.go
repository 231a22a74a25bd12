package game_test

import (
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func ExampleRelay() {
	rts := game.Relay("rts", game.Teams(2, 3), game.FrameRate(20))
	fmt.Println(rts.Name())
	// Output: rts
}

func TestBadDefinitionsAreNamed(t *testing.T) {
	for want, games := range map[string][]game.Definition{
		"is empty":                          {{}},
		`"a b": a name`:                     {game.Relay("a b")},
		"frame rate is 0":                   {game.Relay("a", game.FrameRate(0))},
		"0 teams of 1":                      {game.Relay("a", game.Teams(0, 1))},
		"2 teams of 129":                    {game.Relay("a", game.Teams(2, 129))},
		"logic version is 0":                {game.Relay("a", game.LogicVersions(1, 0))},
		"match limit is 13h":                {game.Relay("a", game.MatchLimit(13*time.Hour))},
		"away limit is 0s":                  {game.Relay("a", game.AwayLimit(0))},
		"vote limit is -1s":                 {game.Relay("a", game.VoteLimit(-time.Second))},
		"70000 frames apart":                {game.Relay("a", game.ChecksumEvery(70000))},
		"this is a relay game":              {game.Relay("a", game.StandIn(0))},
		"it is a relay game":                {game.Relay("a", game.BotFill(time.Second))},
		"it has no Bot method":              {recording[int8](game.BotFill(time.Second))},
		"has no Bot method":                 {recording[int8](game.StandIn(0))},
		"is nil":                            {game.Lockstep[*recorder[bool]]("a", nil)},
		"is of kind int;":                   {recording[int]()},
		"aim.To[] is of kind float32":       {recording[aim]()},
		".x is not exported":                {recording[struct{ x int8 }]()},
		"has 2000 bytes":                    {recording[[2000]byte]()},
		"must be Clone() *game_test.misfit": {game.Lockstep("a", func(game.Match) *misfit { return nil })},
		"must be Report(seat int) any":      {game.Lockstep("a", func(game.Match) *misreporter { return nil })},
		"registered twice":                  {game.Relay("a"), game.Relay("a")},
	} {
		if _, err := gamedef.Specs(games); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}

type misreporter struct{ recorder[bool] }

func (*misreporter) Report(int) string { return "" }

type aim struct{ To [2]float32 }

type misfit struct{ recorder[bool] }

func (*misfit) Clone() any { return nil }

// recorder keeps the inputs that reach it.
type recorder[I any] struct{ inputs []I }

func (r *recorder[I]) Checksum() uint32 { return 0 }
func (r *recorder[I]) Ranks() []int     { return nil }
func (r *recorder[I]) Step(frame game.Frame[I]) {
	for _, in := range frame.Inputs() {
		r.inputs = append(r.inputs, in)
	}
}

func recording[I any](options ...game.Option) game.Definition {
	return game.Lockstep("a", func(game.Match) *recorder[I] { return &recorder[I]{} }, options...)
}

// travels checks an input's bytes, and that nothing else in its frame reaches the game.
func travels[I any](t *testing.T, input I, bytes string, malformed ...string) {
	t.Helper()
	rules := gamedef.Of(recording[I]()).Rules
	data, err := rules.Encode(input)
	events := []wire.Event{{Kind: wire.EventInput, Seat: 1, Data: data}, {Kind: 99}, {Kind: wire.EventAway}, {Kind: wire.EventInput, Data: data}}
	for _, bad := range malformed {
		events = append(events, wire.Event{Kind: wire.EventInput, Data: []byte(bad)})
	}
	sim := rules.New(wire.Start{Seats: []wire.Seat{{}}})
	sim.Step(wire.Frame{Number: 1, Events: events})
	if got := sim.State().(*recorder[I]).inputs; err != nil || string(data) != bytes || !reflect.DeepEqual(got, []I{input}) {
		t.Errorf("%v travels as %x and arrives as %v, %v", input, data, got, err)
	}
}

func TestInputsTravel(t *testing.T) {
	type move struct {
		To   [2]int16
		Fire bool
	}
	travels(t, move{[2]int16{258, -2}, true}, "\x01\x02\xff\xfe\x01", "", "1234", "123456")
	travels(t, []byte("any size"), "any size")
	travels(t, netip.AddrFrom4([4]byte{1, 2, 3, 4}), "\x01\x02\x03\x04", "123") // it marshals itself
}
