package lockstep_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/kit/fixed"
)

// mill hashes all that it is sent, and ends at frame 150.
type mill struct {
	frames, sum uint32
	*quirks
}

type quirks struct {
	steps   int
	drift   uint32
	restore func() error
}

func (m *mill) Step(frame game.Frame[[]byte]) {
	m.frames, m.steps = m.frames+1, m.steps+1
	m.sum += 1 + m.drift
	for _, e := range frame.Events {
		m.sum = crc32.Update(m.sum*31+uint32(e.Kind)+uint32(e.Seat)<<4, crc32.IEEETable, e.Input)
	}
}

func (m *mill) Checksum() uint32          { return m.sum }
func (m *mill) Snapshot() ([]byte, error) { return fmt.Append(nil, m.frames, m.sum), nil }

func (m *mill) Ranks() []int {
	if m.frames < 150 {
		return nil
	}
	return []int{1 + int(m.sum%2), 1}
}

func (m *mill) Restore(snapshot []byte) error {
	if m.restore != nil {
		return m.restore()
	}
	_, err := fmt.Sscan(string(snapshot), &m.frames, &m.sum)
	return err
}

func (*mill) Bot(_ int, rng *fixed.Rand) ([]byte, bool) { return []byte{byte(rng.Uint32())}, true }

func milling(q *quirks) gamedef.Spec {
	return gamedef.Of(game.Lockstep("mill", func(game.Match) *mill { return &mill{quirks: q} },
		game.FrameRate(2), game.StandIn(3*time.Second), game.AwayLimit(10*time.Second)))
}

var (
	relay = gamedef.Of(game.Relay("relay", game.FrameRate(2), game.AwayLimit(10*time.Second), game.VoteLimit(10*time.Second)))
	seats = protocol.Create{Seed: 7, LogicVersion: 1, Seats: []protocol.Seat{{}, {}, {Team: 1}, {Team: 1}, {Team: 1}}}
)

// saver keeps what a match saves.
type saver struct {
	*lockstep.Match
	spec  gamedef.Spec
	logs  [][]byte
	state []byte
}

func begin(spec gamedef.Spec) *saver {
	s := &saver{Match: lockstep.New(spec, seats), spec: spec}
	s.Start()
	for seat := range seats.Seats {
		_, _ = s.Connect(wire.Join{Seat: seat})
	}
	return s
}

func (s *saver) save() {
	var log []byte
	log, s.state, _ = s.Save(nil, nil)
	s.logs = append(s.logs, log)
}

func (s *saver) restore() error {
	s.Match = lockstep.New(s.spec, seats)
	_, err := s.Restore(s.logs, s.state)
	return err
}

// Two matches get the same messages. One is restored again and again, where the other only loses its connections.
func TestARestoredMatchGoesOnAsIfNothingHadHappened(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := rapid.SampledFrom([]gamedef.Spec{relay, milling(&quirks{})}).Draw(t, "game")
		steady, shaken := begin(spec), begin(spec)
		both := func(f func(*saver) any) {
			if a, b := f(steady), f(shaken); !reflect.DeepEqual(a, b) {
				t.Fatalf("the steady match has\n%+v\nand the restored one\n%+v", a, b)
			}
		}
		for range 60 {
			seat, n := rapid.IntRange(0, 4).Draw(t, "seat"), rapid.IntRange(0, 99).Draw(t, "n")
			send := func(message wire.Message) {
				both(func(s *saver) any {
					s.Feed(seat, func([]byte) bool { return true })
					return s.Receive(seat, message)
				})
			}
			switch rapid.SampledFrom(strings.Fields("tick tick tick input input sum sum vote leave drop return save restore")).Draw(t, "step") {
			case "tick":
				for range 1 + n/5 {
					steady.Tick()
					shaken.Tick()
				}
			case "input":
				for range 3 {
					send(wire.Input{Data: make([]byte, 10*n)})
				}
			case "sum":
				send(wire.Checksum{Frame: uint32(len(steady.Record().Frames) / 40 * 40), Sum: uint32(n / 90)})
			case "vote":
				send(wire.Vote{Ranks: []int{1 + n/80, 2 - n/80}})
			case "leave":
				_ = steady.Receive(seat, wire.Leave{})
				shaken.Expel(seat)
			case "drop":
				steady.Disconnect(seat)
				shaken.Disconnect(seat)
			case "return":
				both(func(s *saver) any { welcome, _ := s.Connect(wire.Join{Seat: seat}); return welcome })
			case "save":
				shaken.save()
			case "restore":
				shaken.save()
				if err := shaken.restore(); err != nil {
					t.Fatal(err)
				}
				for seat := range seats.Seats {
					both(func(s *saver) any { welcome, _ := s.Connect(wire.Join{Seat: seat}); return welcome })
				}
			}
			both(func(s *saver) any { return fmt.Sprint(s.End(), s.Forfeits()) })
		}
		both(func(s *saver) any { r := s.Record(); return []any{r.Frames, r.Checksums} })
		if spec.Kind == gamedef.Verified {
			if _, err := shaken.Record().Verify(spec); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func played(q *quirks) *saver {
	s := begin(milling(q))
	for range 130 {
		s.Tick()
		s.save()
	}
	return s
}

func TestARestoreRunsOnlyTheFramesSinceASnapshot(t *testing.T) {
	for name, test := range map[string]struct {
		quirks quirks
		steps  int
		fault  string
	}{
		"a sound game":           {quirks{}, 10, "<nil>"},
		"a Restore that fails":   {quirks{restore: func() error { return errors.New("no") }}, 130, "<nil>"},
		"one that does nothing":  {quirks{restore: func() error { return nil }}, 130, "<nil>"},
		"one that panics":        {quirks{restore: func() error { panic("no") }}, 130, "<nil>"},
		"rules that are changed": {quirks{drift: 1}, 2, "frame 1 has another checksum"},
	} {
		var q quirks
		s := played(&q)
		q = test.quirks
		if err := s.restore(); q.steps != test.steps || !strings.Contains(fmt.Sprint(err), test.fault) {
			t.Errorf("%s: %d steps and %v", name, q.steps, err)
		}
	}
}

func FuzzRestore(f *testing.F) {
	s := begin(milling(&quirks{}))
	_ = s.Receive(0, wire.Input{Data: []byte("x")})
	s.Tick()
	s.save()
	f.Add(s.logs[0], s.state, true)
	f.Add(s.logs[0], s.state, false)
	f.Fuzz(func(t *testing.T, log, state []byte, relayed bool) {
		s := saver{spec: s.spec, logs: [][]byte{log}, state: state}
		if relayed {
			s.spec = relay
		}
		if s.restore() != nil {
			return
		}
		if s.save(); s.restore() != nil {
			t.Fatal("what it restored and saved cannot be restored")
		}
	})
}
