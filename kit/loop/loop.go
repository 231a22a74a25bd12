// Package loop runs a game loop, for a server or a client: ticks at a chosen
// pace, input as it arrives between them, timers and rendering.
//
// Every callback runs on the goroutine that called Run, so game state needs no
// lock. A running loop allocates nothing.
package loop

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// Pacing is what a loop does with time, above all when it falls behind.
type Pacing int

const (
	// Sleep ticks, renders and sleeps out the rest of the interval. Time that a
	// slow tick loses stays lost, so the game slows down.
	Sleep Pacing = iota
	// CatchUp runs missed ticks back to back, up to MaxCatchUp of them, and skips
	// renders until it has. The game keeps its speed.
	CatchUp
	// Variable is Sleep, but each tick's Delta is the time since the last one.
	// With a zero Interval it runs as fast as it can.
	Variable
	// Interpolate ticks like CatchUp and renders freely in between, passing how
	// far the next tick has come.
	Interpolate
)

const (
	// DefaultMaxCatchUp absorbs a hiccup without letting a slow machine spiral.
	DefaultMaxCatchUp = 5
	// lateInputs is how many waiting inputs a loop with no spare time handles
	// between two ticks, so that neither can starve the other.
	lateInputs = 64
)

// Tick describes one step of the game.
type Tick struct {
	// Number counts the ticks that ran, from 1.
	Number uint64
	// Delta is the game time that this tick covers.
	Delta time.Duration
}

// Config describes a loop whose inputs have type T. Only Interval and Tick are required.
type Config[T any] struct {
	// Interval is the time between ticks. The first comes one Interval after Run.
	Interval time.Duration
	Pacing   Pacing
	Tick     func(Tick)
	// MaxCatchUp is how many missed ticks are made up; older ones are skipped.
	// Zero means DefaultMaxCatchUp.
	MaxCatchUp int

	// Input is called with each value from Inbox. Closing Inbox does not end the loop.
	Inbox <-chan T
	Input func(T)

	// Render draws a client's frame. Under Interpolate, fraction runs from 0 just
	// after a tick to 1 when the next is due: draw that far from the previous
	// state to the current one. Otherwise it is always 1.
	Render func(fraction float64)
	// RenderInterval is the least time between renders under Interpolate. Leave it
	// zero if Render itself waits for the display.
	RenderInterval time.Duration

	// Observe is told how long each tick took, and whether that exceeded Interval.
	Observe func(took time.Duration, overran bool)
	// Clock is the source of time. Nil means the system's.
	Clock Clock
}

// Stats counts what a loop has done.
type Stats struct {
	Ticks uint64
	// Overruns counts the ticks that took longer than the interval.
	Overruns uint64
	// Skipped counts the ticks that were due and never ran.
	Skipped uint64
}

// Loop is a game loop. Stats may be called from anywhere; its other methods only
// before Run or from its callbacks.
type Loop[T any] struct {
	config  Config[T]
	timers  timers
	stopped bool

	lastTick   time.Time
	nextTick   time.Time
	nextRender time.Time
	unrendered int // ticks since the last render

	ticks, overruns, skipped atomic.Uint64
}

// New checks the configuration and returns a loop that is ready to Run.
func New[T any](config Config[T]) (*Loop[T], error) {
	switch {
	case config.Pacing < Sleep || config.Pacing > Interpolate:
		return nil, fmt.Errorf("loop: unknown Pacing %d", config.Pacing)
	case config.Interval < 0 || config.Interval == 0 && config.Pacing != Variable:
		return nil, fmt.Errorf("loop: Interval is %v; it must be above zero, or zero with Variable pacing", config.Interval)
	case config.MaxCatchUp < 0:
		return nil, fmt.Errorf("loop: MaxCatchUp is %d; it must not be negative", config.MaxCatchUp)
	case config.RenderInterval < 0:
		return nil, fmt.Errorf("loop: RenderInterval is %v; it must not be negative", config.RenderInterval)
	case config.Tick == nil:
		return nil, errors.New("loop: Tick is nil")
	case (config.Inbox == nil) != (config.Input == nil):
		return nil, errors.New("loop: Inbox and Input must be set together")
	case config.Pacing == Interpolate && config.Render == nil:
		return nil, errors.New("loop: Interpolate pacing needs Render")
	}
	if config.MaxCatchUp == 0 {
		config.MaxCatchUp = DefaultMaxCatchUp
	}
	if config.Clock == nil {
		config.Clock = &systemClock{}
	}
	return &Loop[T]{config: config}, nil
}

// Run runs the loop until Stop, when it returns nil, or until ctx ends, when it
// returns ctx's error. A callback's panic passes through it.
func (l *Loop[T]) Run(ctx context.Context) error {
	if l.config.Clock == nil {
		return errors.New("loop: make a Loop with New")
	}
	now := l.config.Clock.Now()
	l.lastTick, l.nextRender, l.nextTick = now, now, now.Add(l.config.Interval)
	for l.running(ctx) {
		l.idle(ctx)
		now = l.config.Clock.Now()
		l.fireTimers(earlier(now, l.nextTick))
		if l.running(ctx) && !now.Before(l.nextTick) {
			l.tick()
		}
		if l.running(ctx) && l.config.Render != nil {
			l.render()
		}
	}
	if l.stopped {
		return nil
	}
	return ctx.Err()
}

// Stop ends the loop for good once the current callback returns.
func (l *Loop[T]) Stop() { l.stopped = true }

// Stats returns the counts so far.
func (l *Loop[T]) Stats() Stats {
	return Stats{Ticks: l.ticks.Load(), Overruns: l.overruns.Load(), Skipped: l.skipped.Load()}
}

func (l *Loop[T]) running(ctx context.Context) bool { return !l.stopped && ctx.Err() == nil }

// untilDue is the time to the next tick, timer or free render.
func (l *Loop[T]) untilDue() time.Duration {
	due := l.nextTick
	if l.config.Pacing == Interpolate {
		due = earlier(due, l.nextRender)
	}
	if len(l.timers.heap) > 0 {
		due = earlier(due, l.timers.heap[0].due)
	}
	return due.Sub(l.config.Clock.Now())
}

// idle handles input until something else is due.
func (l *Loop[T]) idle(ctx context.Context) {
	wait := l.untilDue()
	if wait <= 0 {
		for range lateInputs {
			if !l.running(ctx) || !l.poll() {
				break
			}
		}
		return
	}
	for ; wait > 0 && l.running(ctx); wait = l.untilDue() {
		if l.poll() { // first, because waiting moves a virtual clock
			continue
		}
		select {
		case input, open := <-l.config.Inbox:
			l.handle(input, open)
		case <-l.config.Clock.After(wait):
		case <-ctx.Done():
		}
	}
}

func (l *Loop[T]) poll() (handled bool) {
	select {
	case input, open := <-l.config.Inbox:
		l.handle(input, open)
		return true
	default:
		return false
	}
}

func (l *Loop[T]) handle(input T, open bool) {
	if open {
		l.config.Input(input)
	} else {
		l.config.Inbox = nil
	}
}

func (l *Loop[T]) catchesUp() bool {
	return l.config.Pacing == CatchUp || l.config.Pacing == Interpolate
}

func (l *Loop[T]) tick() {
	interval, start := l.config.Interval, l.config.Clock.Now()
	l.schedule(start)
	step := interval
	if l.config.Pacing == Variable {
		step = start.Sub(l.lastTick)
	}
	l.lastTick = start
	l.unrendered++
	l.config.Tick(Tick{Number: l.ticks.Add(1), Delta: step})

	end := l.config.Clock.Now()
	overran := interval > 0 && end.Sub(start) > interval
	if overran {
		l.overruns.Add(1)
	}
	if l.config.Observe != nil {
		l.config.Observe(end.Sub(start), overran)
	}
}

// schedule sets the time of the tick after the one that starts now. It counts
// from when this one was due, so that waking late does not add up to drift.
func (l *Loop[T]) schedule(now time.Time) {
	interval := l.config.Interval
	if interval == 0 {
		l.nextTick = now
		return
	}
	late := now.Sub(l.nextTick)
	missed := int64(late / interval)
	switch {
	case l.catchesUp():
		missed = max(0, missed-int64(l.config.MaxCatchUp))
		l.nextTick = l.nextTick.Add(time.Duration(missed+1) * interval)
	case late > interval/2: // too late to call it jitter: start afresh rather than hurry
		l.nextTick = now.Add(interval)
	default:
		l.nextTick = l.nextTick.Add(interval)
	}
	l.skipped.Add(uint64(missed))
}

func (l *Loop[T]) render() {
	now := l.config.Clock.Now()
	behind := l.catchesUp() && !now.Before(l.nextTick)
	if behind && l.unrendered <= l.config.MaxCatchUp {
		return
	}
	fraction := 1.0
	if l.config.Pacing == Interpolate {
		if now.Before(l.nextRender) {
			return
		}
		l.nextRender = now.Add(l.config.RenderInterval)
		fraction = min(1, 1-float64(l.nextTick.Sub(now))/float64(l.config.Interval))
	} else if l.unrendered == 0 {
		return
	}
	l.unrendered = 0
	l.config.Render(fraction)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
