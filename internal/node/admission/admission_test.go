package admission

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skirmish/skirmish/internal/protocol"
)

// script is a machine and its clock.
type script struct {
	*Machine
	t   *testing.T
	now time.Duration
}

func testConfig() Config {
	return Config{
		Start: 7, URL: "http://node", Instance: "i", Starts: 3,
		MaxRooms: 2, JoinTimeout: 5 * time.Second,
		Games: protocol.Games{{Name: "relay", LogicVersions: []int{1}}},
		Entry: protocol.Entry{WebSocket: "ws://node/v1/play"},
	}
}

func newScript(t *testing.T, outbox ...Report) *script {
	return &script{Machine: New(testConfig(), outbox), t: t}
}

func creation(id, stamp string) protocol.Create {
	return protocol.Create{RoomID: "room-" + id, Stamp: stamp, Game: "relay", LogicVersion: 1,
		Seats: []protocol.Seat{{PlayerID: "ann"}, {PlayerID: "bob", Team: 1}, {PlayerID: "cy", Team: 2}}}
}

func (s *script) stamp() string { return s.Capacity(s.now).Stamp }

// create sends a create with a fresh stamp and expects that refusal, or none.
func (s *script) create(id string, refusal protocol.Code) {
	s.t.Helper()
	s.want(s.Create(s.now, id, creation(id, s.stamp())).Refusal, refusal)
}

func (s *script) start(id string) {
	s.t.Helper()
	s.create(id, "")
	s.want([]bool{s.Join(id, 0), s.Join(id, 1), s.Join(id, 2)}, []bool{false, false, true})
}

// beats answers that many heartbeats, a second apart, and returns the reports that they cause.
func (s *script) beats(count int, active ...string) (reports []Report) {
	for range count {
		s.now += time.Second
		reports = append(reports, s.Leased(s.now, s.Heartbeat(), protocol.Lease{LeaseMS: 15_000, Active: active}).Reports...)
	}
	return reports
}

func (s *script) exists(id string, state protocol.Existence) {
	s.t.Helper()
	s.want(s.Confirm(s.now, id).State, state)
}

func (s *script) want(got, want any) {
	s.t.Helper()
	if !reflect.DeepEqual(got, want) {
		s.t.Fatalf("at %v: got %+v, want %+v", s.now, got, want)
	}
}

var won = protocol.Result{Outcome: protocol.Finished, Ranks: []int{1, 2, 3}}

func TestARepeatedCreateOpensOneRoomWhateverHasChanged(t *testing.T) {
	s := newScript(t)
	create, entry := creation("a", s.stamp()), testConfig().Entry
	s.want(s.Create(s.now, "a", create), Admission{Entry: entry, Open: true})
	s.create("b", "")
	s.Drain()
	s.now += time.Hour
	s.want(s.Create(s.now, "a", create), Admission{Entry: entry})
	s.want(s.Confirm(s.now, "a"), protocol.Confirmation{State: protocol.Created, Entry: entry})
	s.want(s.Capacity(s.now).ActiveRooms, 2)
}

func TestACreateThatArrivesAfterAbsentMakesNoTwin(t *testing.T) {
	s := newScript(t)
	delayed := creation("a", s.stamp())
	s.exists("a", protocol.Absent)
	s.now += StampLife
	s.want(s.Create(s.now, "a", delayed).Refusal, protocol.CodeFenced)
	s.now++
	s.want(s.Create(s.now, "a", delayed).Refusal, protocol.CodeStaleStamp)
}

func TestEveryRefusalIsAFence(t *testing.T) {
	s := newScript(t)
	other := creation("version", s.stamp())
	other.LogicVersion = 2
	s.want(s.Create(s.now, "version", other).Refusal, protocol.CodeUnsupported)
	s.want(s.Create(s.now, "stamp", creation("stamp", "junk")).Refusal, protocol.CodeStaleStamp)
	s.create("a", "")
	s.create("b", "")
	s.create("full", protocol.CodeFull)
	s.Cancel(s.now, "a")
	for _, id := range []string{"version", "stamp", "full"} {
		s.create(id, protocol.CodeFenced)
	}
	s.create("c", "")
	s.Leased(s.now, s.Heartbeat(), protocol.Lease{Drain: true})
	s.want(s.Capacity(s.now).Accepting, false)
	s.create("draining", protocol.CodeDraining)
	s.create("draining", protocol.CodeFenced)
}

func TestEveryCloseIsAFence(t *testing.T) {
	s := newScript(t)
	s.want(s.Cancel(s.now, "unknown"), false)
	s.create("cancelled", "")
	s.want(s.Cancel(s.now, "cancelled"), true)
	s.create("dropped", "")
	s.want(s.Leased(s.now, s.Heartbeat(), protocol.Lease{Drop: []string{"dropped", "other"}}).Close, []string{"dropped"})
	s.start("finished")
	s.Finish(s.now, "finished", won)
	s.Answered(s.now, "finished", 200, "")
	for _, id := range []string{"unknown", "cancelled", "dropped", "finished"} {
		s.create(id, protocol.CodeFenced)
		s.exists(id, protocol.Absent)
	}
}

func TestStampsOfAnotherStartOrOfTheFutureAreStale(t *testing.T) {
	s := newScript(t)
	config := testConfig()
	config.Start++
	for i, stamp := range []string{New(config, nil).Capacity(0).Stamp, s.Capacity(time.Second).Stamp, "", "7", "7.-1"} {
		id := fmt.Sprint(i)
		s.want(s.Create(s.now, id, creation(id, stamp)).Refusal, protocol.CodeStaleStamp)
	}
}

func TestALeaseCannotUndoALocalDrain(t *testing.T) {
	s := newScript(t)
	s.Drain()
	s.beats(1)
	s.want(s.Heartbeat().Body.Phase, protocol.Draining)
	s.create("a", protocol.CodeDraining)
}

func TestAnAllocationCalledAbsentNeverRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := testConfig()
		config.MaxFences = rapid.IntRange(1, 6).Draw(t, "fences")
		m := New(config, nil)
		var now time.Duration
		stamps, gone := map[string]string{}, map[string]bool{}
		attempt := func(t *rapid.T) string {
			id := fmt.Sprint(rapid.IntRange(0, 11).Draw(t, "id"))
			if stamps[id] == "" {
				stamps[id] = m.Capacity(now).Stamp
			}
			return id
		}
		t.Repeat(map[string]func(*rapid.T){
			"wait": func(t *rapid.T) {
				now += rapid.SampledFrom([]time.Duration{1, time.Second, StampLife - 1, StampLife}).Draw(t, "time")
			},
			"create": func(t *rapid.T) {
				id := attempt(t)
				if m.Create(now, id, creation(id, stamps[id])).Refusal != "" {
					gone[id] = true
				}
			},
			"confirm": func(t *rapid.T) {
				if id := attempt(t); m.Confirm(now, id).State == protocol.Absent {
					gone[id] = true
				}
			},
			"cancel": func(t *rapid.T) {
				id := attempt(t)
				m.Cancel(now, id)
				gone[id] = true
			},
			"": func(t *rapid.T) {
				for _, id := range m.Running() {
					if gone[id] {
						t.Fatalf("%s runs", id)
					}
				}
				if len(m.fences.ids) > config.MaxFences || len(m.rooms) > config.MaxRooms {
					t.Fatalf("%d fences and %d rooms", len(m.fences.ids), len(m.rooms))
				}
			},
		})
	})
}

func TestAResultIsHeldUntilADefiniteAnswer(t *testing.T) {
	first := newScript(t)
	first.start("a")
	report, _ := first.Finish(0, "a", won)
	first.want(report, Report{RoomID: "room-a", Result: protocol.Result{AllocationID: "a", Outcome: protocol.Finished, Ranks: won.Ranks}})
	_, again := first.Finish(0, "a", protocol.Result{Outcome: protocol.Void})
	first.want(again, false)

	restarted := newScript(t, report)
	for s, status := range map[*script]int{first: 200, restarted: 409} {
		s.now += time.Hour
		s.want(s.Cancel(s.now, "a"), false)
		s.want(s.Leased(s.now, s.Heartbeat(), protocol.Lease{Drop: []string{"a"}}), Effects{})
		for _, vague := range []int{0, 204, 401, 404, 409, 422, 503} {
			s.want(s.Answered(s.now, "a", vague, ""), false)
		}
		s.exists("a", protocol.Created)
		s.want(s.Heartbeat().Body, protocol.Heartbeat{URL: "http://node", Instance: "i", Starts: 3, Allocations: []string{"a"}})
		s.want(s.Reports(), []Report{report})
		s.want(s.Capacity(s.now).ActiveRooms, 0)

		s.want(s.Answered(s.now, "a", status, protocol.CodeStaleAllocation), true)
		s.want(s.Heartbeat().Body.Allocations, []string{})
		s.exists("a", protocol.Absent)
	}
}

func TestTheJoinDeadlineBlamesThoseWhoAreNotThere(t *testing.T) {
	s := newScript(t)
	s.create("a", "")
	s.Join("a", 0)
	s.Join("a", 1)
	s.Disconnect("a", 1)
	s.want(s.Join("a", 2), false)
	s.want(len(s.beats(5, "a")), 0)
	reports := s.beats(1, "a")
	s.want(reports[0].Result.Outcome, protocol.NoShow)
	s.want(reports[0].Result.Absent, []string{"bob"})
	s.want(s.Join("a", 1), false)
	s.exists("a", protocol.Created)
}

func TestTheJoinDeadlineStandsStill(t *testing.T) {
	for name, interrupt := range map[string]func(*script){
		"while the room is not active": func(s *script) { s.beats(100) },
		"through a lobby outage":       func(s *script) { s.BeatFailed(s.Heartbeat()) },
		"through a pause":              func(s *script) { s.now += time.Minute },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			s.create("a", "")
			s.want(len(s.beats(5, "a")), 0) // four seconds of five are spent
			interrupt(s)
			s.want(len(s.beats(1, "a")), 0)
			s.want(len(s.beats(1, "a")), 1)
		})
	}
}

func TestAStartedMatchHasNoJoinDeadlineAndOutlivesTheLease(t *testing.T) {
	s := newScript(t)
	s.start("a")
	s.Disconnect("a", 0)
	s.want(len(s.beats(100, "a")), 0)
	s.want(s.Registered(s.now), true)
	s.now += time.Hour
	s.BeatFailed(s.Heartbeat())
	s.want(s.Registered(s.now), false)
	s.want(s.Running(), []string{"a"})
}

func TestALateRepeatedOrForeignLeaseIsIgnored(t *testing.T) {
	s := newScript(t)
	config := testConfig()
	config.Start++
	s.Leased(0, New(config, nil).Heartbeat(), protocol.Lease{Drain: true})
	s.want(s.Draining(), false)
	old, recent := s.Heartbeat(), s.Heartbeat()
	s.Leased(0, recent, protocol.Lease{})
	s.Leased(0, recent, protocol.Lease{Drain: true})
	s.Leased(0, old, protocol.Lease{Drain: true})
	s.want(s.Draining(), false)
}

func TestALeaverIsRepeatedUntilAHeartbeatThatCarriesThemIsAnswered(t *testing.T) {
	s := newScript(t)
	s.start("a")
	s.Leave(0, "a", 1)
	s.Leave(0, "a", 1)
	s.BeatFailed(s.Heartbeat())
	beat := s.Heartbeat()
	s.want(beat.Body.Left, []protocol.Leaver{{AllocationID: "a", PlayerID: "bob"}})
	s.Leave(0, "a", 2)
	s.Leased(0, beat, protocol.Lease{LeaseMS: 15_000})
	s.want(s.Heartbeat().Body.Left, []protocol.Leaver{{AllocationID: "a", PlayerID: "cy"}})
	s.want(s.NextBeat(), firstRetry)
	s.beats(1)
	s.want(len(s.Heartbeat().Body.Left), 0)
	s.want(s.NextBeat(), BeatInterval)
}

func TestLeavingBeforeTheStartIsANoShowAtOnce(t *testing.T) {
	s := newScript(t)
	s.create("a", "")
	s.Join("a", 1)
	report, ended := s.Leave(0, "a", 1)
	s.want([]any{ended, report.Result.Outcome, report.Result.Absent}, []any{true, protocol.NoShow, []string{"bob"}})
}

func TestHeartbeatsFitTheLeaseAndBackOff(t *testing.T) {
	s := newScript(t)
	s.Leased(0, s.Heartbeat(), protocol.Lease{LeaseMS: 1200})
	s.want(s.BeatTimeout(), 600*time.Millisecond)
	for _, ms := range []int{300, 50, 100, 200, 300, 300} {
		s.want(s.NextBeat(), time.Duration(ms)*time.Millisecond)
		s.BeatFailed(s.Heartbeat())
	}
	s.want(RetryAfter(1_000_000), maxRetry)
}

func TestShutdownVoidsEveryRoomInOrder(t *testing.T) {
	s := newScript(t)
	s.start("b")
	s.create("a", "")
	reports := s.Shutdown(0)
	s.want(reports, s.Reports())
	s.want([]any{len(reports), reports[1].Result.Outcome}, []any{2, protocol.Void})
	s.create("c", protocol.CodeDraining)
}

func TestANodeHoldsNoMoreThanAHeartbeatCanList(t *testing.T) {
	outbox := make([]Report, protocol.MaxNodeRooms)
	for i := range outbox {
		outbox[i].Result.AllocationID = fmt.Sprint(i)
	}
	s := newScript(t, outbox...)
	s.want(s.Capacity(0).Accepting, false)
	s.create("a", protocol.CodeFull)
}

func TestADrainIsReportedAtOnce(t *testing.T) {
	s := newScript(t)
	earlier := s.Heartbeat()
	s.Drain()
	s.Leased(0, earlier, protocol.Lease{LeaseMS: 15_000})
	s.want(s.NextBeat(), firstRetry)
	s.beats(1)
	s.want(s.NextBeat(), BeatInterval)
}
