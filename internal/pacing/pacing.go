// Package pacing is a client's clock: from when a room's frames or ticks arrive, it tells
// which one to show now. It is pure.
package pacing

import (
	"slices"
	"time"
)

const (
	// MaxDelay is the most that the jitter buffer holds a frame back. A frame that
	// is later still met an outage, which no buffer should try to hide.
	MaxDelay = 500 * time.Millisecond
	// MaxLead is the longest round trip that prediction makes up for.
	MaxLead = time.Second
	// memory is how far back the buffer looks, and so how soon it shrinks after a bad spell.
	memory = 4 * time.Second
	// slew is by how much the game may run fast or slow to follow a new delay, unnoticed.
	slew = 0.1
)

// Timing learns from the network when each frame should be shown.
//
// A frame's offset is when it arrived less when it was due by its number. On a
// steady link all are equal; the least is that of a frame which nothing held up.
type Timing struct {
	rate    float64
	offsets []time.Duration // of the latest frames, as a ring
	next    int
	sorted  []time.Duration // empty while stale
	// latest is the last offset, and burst the first of those that came in one go with it.
	latest, burst time.Duration

	roundTrip time.Duration
}

// New starts from a first guess at the round trip.
func New(rate int, roundTrip time.Duration) Timing {
	size := rate * int(memory/time.Second)
	return Timing{rate: float64(rate), offsets: make([]time.Duration, 0, size), roundTrip: min(roundTrip, MaxLead)}
}

// due is when a frame closes, from the start of the match.
func (t *Timing) due(frame int) time.Duration {
	return time.Duration(float64(frame) / t.rate * float64(time.Second))
}

// Ready reports whether a frame has arrived, which the methods that give a position need.
func (t *Timing) Ready() bool { return len(t.offsets) > 0 }

// Forget drops what it has learnt of the frames' pace, after the match has stood still.
func (t *Timing) Forget() { t.offsets, t.next, t.sorted = t.offsets[:0], 0, t.sorted[:0] }

// Arrived notes when a frame came.
func (t *Timing) Arrived(frame int, at time.Duration) {
	offset := at - t.due(frame)
	if len(t.offsets) == 0 || offset > t.latest-t.due(1)/2 {
		t.burst = offset
	} else if t.burst-offset > MaxDelay { // a backlog says nothing about the link
		t.offsets, t.next = t.offsets[:0], 0
	}
	if len(t.offsets) < cap(t.offsets) {
		t.offsets = append(t.offsets, 0)
	}
	t.offsets[t.next], t.latest = offset, offset
	t.next, t.sorted = (t.next+1)%cap(t.offsets), t.sorted[:0]
}

// spread returns the least offset, and the delay beyond it within which 19 frames in
// 20 arrive. At least one frame must have.
func (t *Timing) spread() (least, delay time.Duration) {
	if len(t.sorted) == 0 {
		t.sorted = append(t.sorted, t.offsets...)
		slices.Sort(t.sorted)
	}
	least = t.sorted[0]
	timely, _ := slices.BinarySearch(t.sorted, least+MaxDelay+1)
	return least, t.sorted[timely*19/20] - least
}

// Buffered is the position that the jitter buffer aims at. Position 7.25 is a quarter of
// the way from the state after frame 7 to that after frame 8.
func (t *Timing) Buffered(now time.Duration) float64 {
	least, delay := t.spread()
	return (now-least-delay).Seconds()*t.rate - 1
}

// Predicted is the position at which the node will be when an input sent now reaches it.
func (t *Timing) Predicted(now time.Duration) float64 {
	least, _ := t.spread()
	return (now - least + t.roundTrip).Seconds() * t.rate
}

// Present is the position at which the node is now, if both ways take as long.
func (t *Timing) Present(now, roundTrip time.Duration) float64 {
	least, _ := t.spread()
	return (now - least + roundTrip/2).Seconds() * t.rate
}

// Echoed corrects the round trip by the frame in which an input came back. That tells
// it only to within a frame, and a lost packet inflates it, so each step is small.
func (t *Timing) Echoed(sent time.Duration, frame int) {
	least, _ := t.spread()
	longest, interval := t.due(frame)+least-sent, t.due(1)
	miss := min(max(t.roundTrip, longest-interval), longest) - t.roundTrip
	t.roundTrip = min(max(t.roundTrip+min(miss, interval)/2, 0), MaxLead)
}

// Follow moves a position on by the time elapsed, a little more or less if that brings it
// nearer to its aim. It jumps if it has fallen far behind, and never goes back.
func (t *Timing) Follow(position, aim float64, elapsed time.Duration) float64 {
	step := elapsed.Seconds() * t.rate
	gap := aim - (position + step)
	if gap > MaxDelay.Seconds()*t.rate/2 {
		return aim
	}
	return position + step + min(max(gap, -slew*step), slew*step)
}
