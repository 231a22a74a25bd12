package gametest_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/gametest"
)

type match = gametest.Match[*Race, Stride]

// fataler is a testing.T or a rapid.T.
type fataler interface{ Fatal(...any) }

func race(t fataler, o gametest.Options, options ...game.Option) *match {
	m, err := gametest.New[*Race, Stride](game.Lockstep("race", NewRace, options...), o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func finish(t fataler, m *match) game.Result {
	result, err := m.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestCheatsAreCaughtInBothModes(t *testing.T) {
	alter := func(m *match) { m.Players[1].State().Runners[1].Distance += 50 }
	lie := func(m *match) {
		m.Players[1].Vote(append([]int{2, 1}, slices.Repeat([]int{2}, len(m.Players)-2)...)...)
	}
	trio, relayed := game.Teams(3, 1), game.Relayed()
	for _, c := range []struct {
		name    string
		options []game.Option
		cheat   func(*match)
		want    string
	}{
		{"verified, altered", nil, alter, "finished [1 2] [{1 desync 45}]"},
		{"verified, altered, every frame", []game.Option{game.ChecksumEvery(1)}, alter, "finished [1 2] [{1 desync 38}]"},
		{"verified, lie", nil, lie, "finished [1 2] [{1 false_result 0}]"},
		{"relay, altered", []game.Option{trio, relayed}, alter, "finished [1 2 2] [{1 desync 45}]"},
		{"relay, lie", []game.Option{trio, relayed}, lie, "finished [1 2 2] [{1 false_result 0}]"},
		{"relay duel, altered", []game.Option{relayed}, alter, "void [] [{0 no_majority 45} {1 no_majority 45}]"},
		{"relay duel, lie", []game.Option{relayed}, lie, "void [] [{0 no_majority 0} {1 no_majority 0}]"},
		{"relay, honest", []game.Option{relayed}, func(*match) {}, "finished [1 2] []"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := race(t, gametest.Options{}, c.options...)
			m.Players[0].Send(Stride{Pace: 3})
			m.Run(2500 * time.Millisecond)
			c.cheat(m)
			r := finish(t, m)
			if got := fmt.Sprintf("%s %v %v", r.Outcome, r.Ranks, r.Flags); got != c.want {
				t.Fatalf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestARestartRepairsADesyncAndTheNextIsToldToo(t *testing.T) {
	m := race(t, gametest.Options{})
	p := m.Players[1]
	m.Run(time.Second)
	p.Restart() // the snapshot that this takes is older than the desyncs, and serves again
	for round := range 2 {
		m.Run(100 * time.Millisecond)
		p.State().Runners[0].Distance++
		if m.Run(1400 * time.Millisecond); !p.Desynced() {
			t.Fatalf("desync %d was not told", round)
		}
		p.Restart()
		if m.Run(500 * time.Millisecond); p.Desynced() {
			t.Fatalf("desync %d outlived its repair", round)
		}
	}
}

// Whatever the link does, and however much was predicted wrongly, nobody is flagged,
// everyone ends on one state and the replay verifies.
func TestHonestPlayersAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		milliseconds := func(name string, most int) time.Duration {
			return time.Duration(rapid.IntRange(0, most).Draw(t, name)) * time.Millisecond
		}
		options := []game.Option{game.Teams(3, 1), rapid.SampledFrom([]game.Option{{}, game.Relayed(), game.StandIn(0)}).Draw(t, "kind")}
		m := race(t, gametest.Options{
			Seed: rapid.Uint64().Draw(t, "seed"), Predict: rapid.Bool().Draw(t, "predict"),
			RoundTrip: milliseconds("round trip", 300), Jitter: milliseconds("jitter", 200),
		}, options...)
		m.Autoplay()
		for range rapid.IntRange(0, 5).Draw(t, "outages") {
			p := m.Players[rapid.IntRange(0, 2).Draw(t, "seat")]
			m.Run(milliseconds("up", 1500))
			p.Disconnect()
			p.Send(Stride{Pace: 1})
			if m.Run(milliseconds("down", 1500)); rapid.Bool().Draw(t, "restart") {
				p.Restart()
			} else {
				p.Reconnect()
			}
		}
		if result := finish(t, m); result.Outcome != game.Finished || len(result.Flags) > 0 {
			t.Fatalf("result = %+v", result)
		}
		file, _ := m.Replay()
		sum, err := gametest.Verify(game.Lockstep("race", NewRace, options...), file)
		for seat, p := range m.Players {
			if view := p.View(); err != nil || view.Current.Checksum() != sum || view.Fraction != 1 {
				t.Fatalf("seat %d ends on %+v; the replay on %08x, %v", seat, view, sum, err)
			}
		}
	})
}

// drawn is where seat 0 sees itself.
func drawn(m *match) float64 {
	v := m.Players[0].View()
	from, to := v.Previous.Runners[0].Distance, v.Current.Runners[0].Distance
	return float64(from) + float64(to-from)*v.Fraction
}

func TestOwnInputShowsOnTheNextRenderedFrame(t *testing.T) {
	for phase := range 8 {
		for predict, within := range map[bool][2]int{true: {1, 1}, false: {9, 14}} {
			m := race(t, gametest.Options{RoundTrip: 150 * time.Millisecond, Predict: predict})
			m.Run(time.Duration(120+phase) * rendered)
			m.Players[0].Send(Stride{Pace: 1})
			renders := 0
			for ; drawn(m) == 0 && renders < 60; renders++ {
				m.Run(rendered)
			}
			if renders < within[0] || renders > within[1] {
				t.Errorf("with prediction %v, the input showed after %d renders, want %v", predict, renders, within)
			}
			for range 60 { // and no correction takes it back
				before := drawn(m)
				if m.Run(rendered); drawn(m)-before < 0.2 || drawn(m)-before > 0.3 {
					t.Fatalf("with prediction %v, one render went from %.2f to %.2f", predict, before, drawn(m))
				}
			}
		}
	}
}

func TestJitterDoesNotShow(t *testing.T) {
	m := race(t, gametest.Options{RoundTrip: 100 * time.Millisecond, Jitter: 120 * time.Millisecond})
	m.Players[0].Send(Stride{Pace: 1})
	m.Run(5 * time.Second)
	uneven := 0
	for range 600 {
		before := drawn(m)
		if m.Run(rendered); drawn(m)-before < 0.22 || drawn(m)-before > 0.28 {
			uneven++
		}
	}
	if uneven > 12 {
		t.Fatalf("%d of 600 renders moved by over 12%% more or less than a quarter of a frame", uneven)
	}
}

func TestARestartBeginsAtASnapshotIfThereIsOne(t *testing.T) {
	for from, option := range map[int]game.Option{1800: {}, 0: game.Relayed()} {
		m := race(t, gametest.Options{}, option)
		m.Run(2 * time.Minute)
		p := m.Players[0]
		if p.Restart(); p.View().Frame != from || p.View().Behind != 1800-from {
			t.Fatalf("the player begins at %+v, want frame %d", p.View(), from)
		}
		if m.Run(rendered); (p.View().Behind > 0) != (from == 0) {
			t.Fatalf("from frame %d, the player is %d behind", from, p.View().Behind)
		}
		if m.Run(5 * rendered); p.View().Frame < 1800 || p.View().Behind > 0 {
			t.Fatalf("from frame %d, the player is only at %+v", from, p.View())
		}
	}
}

// diary notes every event but inputs.
type diary struct {
	*Race
	kinds []game.EventKind
}

func (d *diary) Clone() *diary { return &diary{d.Race.Clone(), slices.Clone(d.kinds)} }

func (d *diary) Step(frame game.Frame[Stride]) {
	d.Race.Step(frame)
	for _, e := range frame.Events {
		if n := len(d.kinds); e.Seat == 0 && (n == 0 || d.kinds[n-1] != e.Kind) {
			d.kinds = append(d.kinds, e.Kind)
		}
	}
}

func TestTheBotStandsInUntilThePlayerReturns(t *testing.T) {
	start := func(m game.Match) *diary { return &diary{Race: NewRace(m)} }
	m, err := gametest.New[*diary, Stride](game.Lockstep("diary", start, game.StandIn(3*time.Second)), gametest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := m.Players[0]
	for _, step := range []func(){p.Disconnect, p.Reconnect, func() {}, func() { p.Send(Stride{}) }} {
		step()
		m.Run(2 * time.Second)
	}
	want := []game.EventKind{
		game.Away, game.BotIn, game.BotInput, game.Back, game.BotOut,
		game.BotIn, game.BotInput, game.BotOut, game.Input, // idle, then not
	}
	if got := m.Players[1].State(); !reflect.DeepEqual(got.kinds, want) || got.Runners[0].Distance == 0 {
		t.Fatalf("events = %v, want %v; runners = %v", got.kinds, want, got.Runners)
	}
}

func TestBotsDoNotPlayAnEmptyRoomToTheEnd(t *testing.T) {
	m := race(t, gametest.Options{}, game.StandIn(0))
	m.Players[0].Disconnect()
	m.Players[1].Disconnect()
	if result := finish(t, m); result.Outcome != game.Void {
		t.Fatalf("result = %+v", result)
	}
}

func TestSurrenderAndRepeatability(t *testing.T) {
	var files [2][]byte
	for i := range files {
		m := race(t, gametest.Options{Seed: 7, Jitter: 90 * time.Millisecond})
		m.Autoplay()
		m.Run(3 * time.Second)
		m.Players[0].Surrender()
		if result := finish(t, m); fmt.Sprint(result.Ranks, result.Forfeited) != "[2 1] [0]" {
			t.Fatalf("result = %+v", result)
		}
		files[i], _ = m.Replay()
	}
	if _, err := gametest.Verify(game.Lockstep("race", NewRace), files[0]); err != nil || !bytes.Equal(files[0], files[1]) {
		t.Fatalf("the replays differ, or %v", err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	plain := game.Lockstep("bare", func(game.Match) *bare { return &bare{} })
	attempt := func(d game.Definition, o gametest.Options) error {
		m, err := gametest.New[*bare, []byte](d, o)
		if err == nil {
			m.Players[1].Send(make([]byte, 1025))
			_, err = m.Finish()
		}
		return err
	}
	for want, err := range map[string]error{
		"has no simulation":     attempt(game.Relay("relay"), gametest.Options{}),
		"[*gametest_test.Race":  attempt(game.Lockstep("race", NewRace), gametest.Options{}),
		"needs a Clone method":  attempt(plain, gametest.Options{Predict: true}),
		"logic version 2":       attempt(plain, gametest.Options{LogicVersion: 2}),
		"round trip of -1ns":    attempt(plain, gametest.Options{RoundTrip: -1}),
		"no seat is on team 1":  attempt(plain, gametest.Options{Seats: make([]game.Seat, 3)}),
		"is on team -1":         attempt(plain, gametest.Options{Seats: []game.Seat{{Team: -1}}}),
		"give one or the other": attempt(plain, gametest.Options{Seats: make([]game.Seat, 2), Teams: 2}),
		"1 teams of 1":          attempt(plain, gametest.Options{Teams: 1}),
		"no seat is on team 0":  attempt(plain, gametest.Options{Seats: []game.Seat{{Team: 5}}}),
		"limit of 1024":         attempt(plain, gametest.Options{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}
