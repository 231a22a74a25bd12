package event_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/kit/event"
)

// trace is a bus whose handlers write down their calls.
type trace struct {
	event.Bus
	t     *testing.T
	calls []string
}

func (tr *trace) note(name string) func(string) {
	return func(e string) { tr.calls = append(tr.calls, name+e) }
}

func (tr *trace) expect(e, want string) {
	tr.t.Helper()
	tr.calls = nil
	if err := event.Publish(&tr.Bus, e); err != nil {
		tr.t.Fatal(err)
	}
	if got := strings.Join(tr.calls, " "); got != want {
		tr.t.Errorf("calls were %q, want %q", got, want)
	}
}

func TestOrderIsPriorityThenAge(t *testing.T) {
	tr := &trace{t: t}
	tr.expect("", "")
	event.Subscribe(tr, tr.note("e"), event.Priority(-1))
	b := event.Subscribe(tr, tr.note("b"))
	event.Subscribe(tr, tr.note("c"))
	event.Subscribe(tr, tr.note("a"), event.Priority(5))
	event.Subscribe(tr, tr.note("d"))
	event.Subscribe(tr, func(int) { t.Error("called for another type") })
	tr.expect("", "a b c d e")
	b.Unsubscribe()
	b.Unsubscribe()
	tr.expect("", "a c d e")
}

func TestChangesFromInsideAHandler(t *testing.T) {
	tr := &trace{t: t}
	var doomed *event.Subscription
	event.Subscribe(tr, tr.note("first"))
	event.Subscribe(tr, func(string) {
		event.Subscribe(tr, tr.note("early"), event.Priority(1))
		event.Subscribe(tr, tr.note("late"))
		doomed.Unsubscribe()
		_ = event.Publish(&tr.Bus, "2")
	}, event.Once())
	doomed = event.Subscribe(tr, tr.note("doomed"))
	event.Subscribe(tr, tr.note("last"))
	tr.expect("1", "first1 early2 first2 last2 late2 last1")
	tr.expect("3", "early3 first3 last3 late3")
}

func TestScopes(t *testing.T) {
	tr := &trace{t: t}
	hero := event.NewScope(tr)
	buff, aura := event.NewScope(hero), event.NewScope(hero)
	event.Subscribe(hero, func(e string) {
		if e == "!" {
			hero.Close()
		}
	})
	event.Subscribe(hero, tr.note("hero"))
	event.Subscribe(buff, tr.note("buff"))
	event.Subscribe(aura, tr.note("aura"))
	event.Subscribe(tr, tr.note("world"))
	tr.expect("", "hero buff aura world")
	buff.Close()
	tr.expect("", "hero aura world")
	tr.expect("!", "world!")
	event.Subscribe(aura, tr.note("ghost")).Unsubscribe()
	event.Subscribe(event.NewScope(hero), tr.note("ghost"))
	hero.Close()
	tr.expect("", "world")
}

func TestRunawayChainStopsWhole(t *testing.T) {
	for limit, want := range map[int]int{0: event.DefaultMaxDepth, 3: 3} {
		tr := &trace{t: t, Bus: event.Bus{MaxDepth: limit}}
		event.Subscribe(tr, tr.note("ok"))
		calls := 0
		for range 2 { // left to branch, this would take 2^64 calls
			event.Subscribe(tr, func(n int) {
				calls++
				_ = event.Publish(&tr.Bus, n)
				_ = event.Publish(&tr.Bus, n)
			})
		}
		if err := event.Publish(&tr.Bus, 1); !errors.Is(err, event.ErrTooDeep) || !strings.Contains(err.Error(), "int") || calls != want {
			t.Errorf("%d calls, %v; want %d", calls, err, want)
		}
		tr.expect("", "ok")
	}
}

func TestBusSurvivesAPanic(t *testing.T) {
	tr := &trace{t: t, Bus: event.Bus{MaxDepth: 1}}
	event.Subscribe(tr, tr.note("ok"))
	event.Subscribe(tr, func(int) { panic("bug") })
	defer func() {
		if recover() != "bug" {
			t.Error("the panic was swallowed")
		}
		tr.expect("", "ok")
	}()
	_ = event.Publish(&tr.Bus, 1)
}

func TestPublishDoesNotAllocate(t *testing.T) {
	type hit struct{ from, to, amount int }
	var bus event.Bus
	total := 0
	event.Subscribe(&bus, func(h hit) { total += h.amount })
	if n := testing.AllocsPerRun(100, func() { _ = event.Publish(&bus, hit{1, 2, 3}) }); n != 0 || total == 0 {
		t.Errorf("%v allocations, total %d", n, total)
	}
}
