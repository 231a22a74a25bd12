package fsm_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/fsm"
)

type (
	diary   struct{ lines []string }
	builder = fsm.Builder[string, string, *diary]
	machine = fsm.Machine[string, string, *diary]
)

func newBuilder() *builder { return fsm.New[string, string, *diary]("a") }

func note(line string) func(*machine) {
	return func(m *machine) { m.Self.lines = append(m.Self.lines, line) }
}

func fire(event string) func(*machine) { return func(m *machine) { _, _ = m.Fire(event) } }

func when(open *bool) func(*machine) bool { return func(*machine) bool { return *open } }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(b *builder) *machine { return must(must(b.Build()).Start(&diary{})) }

// expect checks the state and what was noted since the last check.
func expect(t *testing.T, m *machine, state, lines string) {
	t.Helper()
	if got := strings.Join(m.Self.lines, " "); m.State() != state || got != lines {
		t.Fatalf("in %q after %q, want %q after %q", m.State(), got, state, lines)
	}
	m.Self.lines = nil
}

func update(t *testing.T, m *machine, dt time.Duration) {
	t.Helper()
	if err := m.Update(dt); err != nil {
		t.Fatal(err)
	}
}

func TestActionsRunInOrderAndQueueTheirEvents(t *testing.T) {
	b := newBuilder()
	b.OnChange(func(m *machine, from, to string) { note(from + ">" + to)(m) })
	b.State("a").OnEnter(note("+a")).OnExit(fire("first")).OnExit(note("-a")).On("go", "b").Do(note("do"))
	b.State("b").OnEnter(fire("second")).OnEnter(note("+b")).On("first", "c")
	b.State("c").Handle("second", note("second"))
	m := start(b)
	expect(t, m, "a", "+a")
	if must(m.Fire("unknown")) || !must(m.Fire("go")) {
		t.Fatal("Fire misreports what was handled")
	}
	expect(t, m, "c", "-a do a>b +b b>c second")
}

func TestQueuedEventsKeepTheirPayloads(t *testing.T) {
	b := newBuilder()
	say := func(m *machine) { note(m.Payload().(string))(m) }
	b.State("a").Handle("outer", func(m *machine) { _, _ = m.FireWith("inner", "two") }).Do(say)
	b.State("a").Handle("inner", say)
	m := start(b)
	must(m.FireWith("outer", "one"))
	expect(t, m, "a", "one two")
	if m.Payload() != nil {
		t.Fatal("the payload outlived its event")
	}
}

func TestGuardsAndAnyState(t *testing.T) {
	var shielded bool
	b := newBuilder()
	b.State("a").Handle("hit", note("blocked")).If("shielded", when(&shielded))
	b.FromAny("hit", "hurt", "dead")
	b.FromAny("kill", "dead")
	b.State("hurt").OnEnter(note("ouch"))
	m := start(b)
	shielded = true
	must(m.Fire("hit"))
	expect(t, m, "a", "blocked")
	shielded = false
	must(m.Fire("hit"))
	must(m.Fire("hit"))
	expect(t, m, "hurt", "ouch")
	must(m.Fire("kill"))
	if m.State() != "dead" || m.Can("hit") {
		t.Fatal("an excepted state took the transition")
	}
}

func TestDataAndTimeSurviveHandleButNotReentry(t *testing.T) {
	b := newBuilder()
	count, other := fsm.NewData[int](b.State("a")), fsm.NewData[string](b.State("b"))
	b.State("a").Handle("add", func(m *machine) { *count.Of(m)++ })
	b.State("a").On("again", "a")
	b.State("a").On("go", "b")
	m, neighbour := start(b), start(b)
	update(t, m, time.Second)
	must(m.Fire("add"))
	if *count.Of(m) != 1 || m.Elapsed() != time.Second || *count.Of(neighbour) != 0 || other.Of(m) != nil {
		t.Fatalf("count %d after %v", *count.Of(m), m.Elapsed())
	}
	must(m.Fire("again"))
	if *count.Of(m) != 0 || m.Elapsed() != 0 {
		t.Fatalf("count %d and %v after entering again", *count.Of(m), m.Elapsed())
	}
}

func TestTimeoutsKeepTheirPeriodAtAnyTickRate(t *testing.T) {
	b := newBuilder()
	b.State("a").After(30*time.Millisecond, "b")
	b.State("b").AfterFunc(func(*machine) time.Duration { return 70 * time.Millisecond }, "a")
	m, rng := start(b), rand.New(rand.NewPCG(1, 2))
	var now time.Duration
	for range 2000 {
		dt := time.Duration(rng.IntN(250)) * time.Millisecond
		now += dt
		update(t, m, dt)
		if inA := now%(100*time.Millisecond) < 30*time.Millisecond; inA != (m.State() == "a") {
			t.Fatalf("in %s at %v", m.State(), now)
		}
	}
}

func TestGuardedTimeoutWaitsAndEarliestWins(t *testing.T) {
	var ready bool
	b := newBuilder()
	b.State("a").After(time.Minute, "late")
	b.State("a").After(time.Second, "b").If("ready", when(&ready))
	m := start(b)
	update(t, m, 2*time.Second)
	expect(t, m, "a", "")
	ready = true
	update(t, m, time.Hour)
	if m.State() != "b" || m.Elapsed() != 0 {
		t.Fatalf("in %s for %v", m.State(), m.Elapsed())
	}
}

func TestUpdateEventsComeBeforeTimeouts(t *testing.T) {
	b := newBuilder()
	b.State("a").OnUpdate(func(m *machine) { note(m.Delta().String())(m) }).OnUpdate(fire("go")).On("go", "b")
	b.State("a").After(time.Second, "c")
	m := start(b)
	update(t, m, time.Minute)
	expect(t, m, "b", "1m0s")
}

func TestLoopsStop(t *testing.T) {
	b := newBuilder()
	b.State("a").Handle("echo", fire("echo")).Do(fire("echo"))
	b.State("a").Handle("ping", note("pong"))
	b.State("a").After(time.Nanosecond, "a")
	m := start(b)
	if _, err := m.Fire("echo"); !errors.Is(err, fsm.ErrRunaway) {
		t.Fatalf("a loop of events: %v", err)
	}
	if err := m.Update(time.Hour); !errors.Is(err, fsm.ErrRunaway) {
		t.Fatalf("a loop of timeouts: %v", err)
	}
	must(m.Fire("ping"))
	expect(t, m, "a", "pong")
}

func TestMisuseLeavesTheMachineWorking(t *testing.T) {
	var nested error
	b := newBuilder()
	b.State("a").Handle("nest", func(m *machine) { nested = m.Update(0) })
	b.State("a").Handle("panic", fire("nest")).Do(func(*machine) { panic("bug") })
	m := start(b)
	func() {
		defer func() { _ = recover() }()
		_, _ = m.Fire("panic")
	}()
	if must(m.Fire("nest")); nested == nil || m.Update(-1) == nil {
		t.Fatal("a nested or backward update was accepted")
	}
}

func TestBuildReportsMistakes(t *testing.T) {
	yes := func(*machine) bool { return true }
	for want, describe := range map[string]func(*builder){
		"state a, go: duplicate":       func(b *builder) { b.State("a").On("go", "b"); b.State("a").Handle("go", nil) },
		"go if x: duplicate":           func(b *builder) { b.State("a").On("go", "b"); b.State("a").On("go", "a").If("x", yes) },
		"go if y: duplicate":           func(b *builder) { b.FromAny("go", "b").If("y", yes); b.FromAny("go", "c").If("y", yes) },
		"after 2ns: duplicate":         func(b *builder) { b.State("a").After(1, "b"); b.State("a").After(2, "c") },
		"after 3ns: duplicate":         func(b *builder) { b.State("a").After(3, "b"); b.State("a").After(2, "c") },
		"above zero":                   func(b *builder) { b.State("a").After(0, "b") },
		"guard is nil":                 func(b *builder) { b.State("a").On("go", "b").If("x", nil) },
		"state b is unreachable":       func(b *builder) { b.State("b").On("go", "a") },
		"state hidden is unreachable":  func(b *builder) { b.State("a").Handle("go", nil); b.FromAny("go", "hidden") },
		"state spared is unreachable ": func(b *builder) { b.FromAny("go", "spared", "a") },
	} {
		b := newBuilder()
		describe(b)
		if _, err := b.Build(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDefinitionIsSharedAndFrozen(t *testing.T) {
	b := newBuilder()
	edge := b.State("a").On("go", "b")
	def := must(b.Build())
	edge.If("never", func(*machine) bool { return false })
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if !must(must(def.Start(nil)).Fire("go")) {
				t.Error("a change to the builder reached the definition")
			}
		})
	}
	wg.Wait()
}

func TestTransitionsDoNotAllocate(t *testing.T) {
	b := newBuilder()
	fsm.NewData[[4]int](b.State("b"))
	b.State("a").On("go", "b")
	b.State("b").OnEnter(fire("on")).On("on", "c")
	b.State("c").After(time.Second, "a")
	m := start(b)
	if n := testing.AllocsPerRun(100, func() { must(m.Fire("go")); update(t, m, time.Second) }); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func TestMermaidKeepsTextAsText(t *testing.T) {
	b := newBuilder()
	b.State("a").On("x\n<b>;direction LR", `"好"`)
	got := must(b.Build()).Mermaid()
	for _, want := range []string{`state "#34;好#34;" as s1`, "s0 --> s1: x#10;#60;b#62;#59;direction#32;LR\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
