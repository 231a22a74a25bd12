package loop

import "time"

// Clock is one loop's source of time.
type Clock interface {
	Now() time.Time
	// After returns a channel that delivers once d has passed. A loop waits only
	// on the last one returned, so a clock may reuse it.
	After(d time.Duration) <-chan time.Time
}

type systemClock struct{ timer *time.Timer }

func (*systemClock) Now() time.Time { return time.Now() }

func (c *systemClock) After(d time.Duration) <-chan time.Time {
	if c.timer == nil {
		c.timer = time.NewTimer(d)
	} else {
		c.timer.Reset(d)
	}
	return c.timer.C
}

// VirtualClock is a Clock on which waiting takes no real time, for tests and
// simulations. The zero value is ready. Use it from the loop's goroutine only.
type VirtualClock struct {
	elapsed time.Duration
	ready   chan time.Time
}

// Now returns the Unix epoch plus Elapsed.
func (c *VirtualClock) Now() time.Time { return time.Unix(0, int64(c.elapsed)) }

// Elapsed is how far the clock has moved.
func (c *VirtualClock) Elapsed() time.Duration { return c.elapsed }

// Advance moves the clock, as if the caller had worked for that long.
func (c *VirtualClock) Advance(d time.Duration) { c.elapsed += d }

// After moves the clock by d and returns a channel that is ready.
func (c *VirtualClock) After(d time.Duration) <-chan time.Time {
	c.Advance(d)
	if c.ready == nil {
		c.ready = make(chan time.Time)
		close(c.ready)
	}
	return c.ready
}
