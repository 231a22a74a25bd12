package loop_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/kit/loop"
)

const ms = time.Millisecond

// rig is a loop on a virtual clock that writes down what happens, and when.
type rig struct {
	*loop.Loop[int]
	clock loop.VirtualClock
	notes []string
}

func (r *rig) note(what string) {
	r.notes = append(r.notes, fmt.Sprint(what, r.clock.Elapsed().Milliseconds()))
}

// newRig makes ticks that take that many milliseconds each; the loop stops with the last.
func newRig(t *testing.T, config loop.Config[int], work ...int) *rig {
	r := &rig{}
	config.Clock = &r.clock
	config.Tick = func(tick loop.Tick) {
		if tick.Delta != config.Interval {
			r.note(fmt.Sprint(tick.Delta, ":t"))
		} else {
			r.note("t")
		}
		r.clock.Advance(time.Duration(work[tick.Number-1]) * ms)
		if int(tick.Number) == len(work) {
			r.Stop()
		}
	}
	r.Loop = mustNew(t, config)
	return r
}

func mustNew(t *testing.T, config loop.Config[int]) *loop.Loop[int] {
	l, err := loop.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func (r *rig) expect(t *testing.T, want string) {
	t.Helper()
	if err := r.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(r.notes, " "); got != want {
		t.Fatalf("\n got %s\nwant %s", got, want)
	}
}

func TestPacings(t *testing.T) {
	type work = []int
	for _, c := range []struct {
		name     string
		pacing   loop.Pacing
		interval time.Duration
		work     work
		want     string
		stats    loop.Stats
	}{
		{"sleep loses the time", loop.Sleep, 10 * ms, work{3, 35, 0, 0}, "t10 r13 t20 r55 t55 r55 t65", loop.Stats{Ticks: 4, Overruns: 1, Skipped: 2}},
		{"catch-up skips renders", loop.CatchUp, 10 * ms, work{25, 0, 0, 0}, "t10 t35 t35 r35 t40", loop.Stats{Ticks: 4, Overruns: 1}},
		{"catch-up is capped", loop.CatchUp, 10 * ms, work{100, 0, 0, 0, 0}, "t10 t110 t110 r110 t110 r110 t120", loop.Stats{Ticks: 5, Overruns: 1, Skipped: 7}},
		{"a slow machine still renders", loop.CatchUp, 10 * ms, work{20, 20, 20, 0}, "t10 t30 t50 r70 t70", loop.Stats{Ticks: 4, Overruns: 3, Skipped: 1}},
		{"variable passes the elapsed time", loop.Variable, 10 * ms, work{25, 0, 0}, "t10 r35 25ms:t35 r35 t45", loop.Stats{Ticks: 3, Overruns: 1, Skipped: 1}},
		{"a free rate never waits", loop.Variable, 0, work{3, 7, 0}, "t0 r3 3ms:t3 r10 7ms:t10", loop.Stats{Ticks: 3}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var r *rig
			var observed uint64
			r = newRig(t, loop.Config[int]{
				Interval: c.interval, Pacing: c.pacing, MaxCatchUp: 2,
				Render: func(float64) { r.note("r") },
				Observe: func(_ time.Duration, overran bool) {
					if overran {
						observed++
					}
				},
			}, c.work...)
			r.expect(t, c.want)
			if r.Stats() != c.stats || observed != c.stats.Overruns {
				t.Fatalf("stats = %+v with %d overruns observed, want %+v", r.Stats(), observed, c.stats)
			}
		})
	}
}

func TestFreeRenderingGetsTheFraction(t *testing.T) {
	var r *rig
	r = newRig(t, loop.Config[int]{Interval: 10 * ms, Pacing: loop.Interpolate, Render: func(fraction float64) {
		r.note(fmt.Sprintf("%.1f@", fraction))
		r.clock.Advance(4 * ms)
	}}, 0, 0)
	r.expect(t, "0.0@0 0.4@4 0.8@8 t12 0.2@12 0.6@16 t20")
}

func TestAFloodOfInputCannotStarveTheTick(t *testing.T) {
	inbox := make(chan int, 1)
	inbox <- 0
	var r *rig
	r = newRig(t, loop.Config[int]{Interval: 10 * ms, Inbox: inbox, Input: func(int) {
		r.clock.Advance(ms)
		inbox <- 0
	}}, 0, 0, 0)
	r.expect(t, "t10 t20 t30")
}

func TestSlowTicksCannotStarveInput(t *testing.T) {
	inbox := make(chan int, 1)
	var r *rig
	r = newRig(t, loop.Config[int]{Interval: 10 * ms, Pacing: loop.CatchUp, Inbox: inbox, Input: func(int) { r.note("i") }}, 30, 30)
	r.After(10*ms, func() {
		inbox <- 0
		close(inbox)
	})
	r.expect(t, "t10 i40 t40")
}

func TestTimersRunInAFixedOrder(t *testing.T) {
	r := newRig(t, loop.Config[int]{Interval: 10 * ms, Pacing: loop.CatchUp}, 0, 25, 0, 0, 0)
	r.After(10*ms, func() { r.note("a") })
	r.Every(10*ms, func() { r.note("every") })
	r.After(10*ms, func() { r.note("b") })
	r.After(35*ms, func() { r.note("late") })
	cancelled := r.After(7*ms, func() { r.note("cancelled") })
	r.After(5*ms, func() { r.note(fmt.Sprint(cancelled.Stop(), cancelled.Stop())) })
	var once *loop.Timer
	once = r.Every(3*ms, func() { r.note(fmt.Sprint(once.Stop())) })
	r.expect(t, "true3 true false5 a10 every10 b10 t10 every20 t20 every45 t45 late45 t45 every50 t50")
}

func TestATimerThatRenewsItselfCannotStarveTheTick(t *testing.T) {
	r := newRig(t, loop.Config[int]{Interval: 10 * ms}, 0)
	var again func()
	again = func() { r.After(0, again) }
	r.After(10*ms, again)
	r.expect(t, "t10")
}

func TestOnTheSystemClockInputIsHandledAsItArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, inbox := time.Now(), make(chan int)
		var handled time.Duration
		l := mustNew(t, loop.Config[int]{Interval: time.Second, Tick: func(loop.Tick) {}, Inbox: inbox, Input: func(int) { handled = time.Since(start) }})
		time.AfterFunc(1300*ms, func() { inbox <- 1 })
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour+ms)
		defer cancel()
		if err := l.Run(ctx); !errors.Is(err, context.DeadlineExceeded) || handled != 1300*ms || l.Stats().Ticks != 3600 {
			t.Fatalf("error %v, input at %v, %+v", err, handled, l.Stats())
		}
	})
}

func TestARunningLoopDoesNotAllocate(t *testing.T) {
	const ticks = 500
	inbox := make(chan int, 1)
	var before, after runtime.MemStats
	var l *loop.Loop[int]
	l = mustNew(t, loop.Config[int]{Interval: 100 * time.Microsecond, Inbox: inbox, Input: func(int) {}, Render: func(float64) {}, Tick: func(tick loop.Tick) {
		switch tick.Number {
		case 10:
			runtime.ReadMemStats(&before)
		case 10 + ticks:
			runtime.ReadMemStats(&after)
			l.Stop()
		}
		if len(inbox) == 0 {
			inbox <- 1000
		}
	}})
	l.Every(200*time.Microsecond, func() {})
	if err := l.Run(t.Context()); err != nil || after.Mallocs-before.Mallocs > ticks/10 { // the runtime makes a few itself
		t.Fatalf("%d allocations in %d ticks, error %v", after.Mallocs-before.Mallocs, ticks, err)
	}
}

func TestBadConfigurationsAreNamed(t *testing.T) {
	tick := func(loop.Tick) {}
	for want, config := range map[string]loop.Config[int]{
		"Interval is 0s":       {Tick: tick},
		"Tick is nil":          {Interval: ms},
		"unknown Pacing 9":     {Interval: ms, Tick: tick, Pacing: 9},
		"MaxCatchUp is -1":     {Interval: ms, Tick: tick, MaxCatchUp: -1},
		"RenderInterval is -1": {Interval: ms, Tick: tick, RenderInterval: -1},
		"set together":         {Interval: ms, Tick: tick, Input: func(int) {}},
		"needs Render":         {Interval: ms, Tick: tick, Pacing: loop.Interpolate},
	} {
		if _, err := loop.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}
