// Package congestion owns what a sender believes about its path, and how much it may
// send there: the round trip, a window for bulk data and a budget for redundancy.
//
// A mobile link loses packets at random, so the sign of congestion here is delay.
package congestion

import (
	"slices"
	"time"
)

const (
	// baseEpoch is how long the lowest round trip is believed, twice over, since routes change.
	baseEpoch = 15 * time.Second
	// queueTarget is the delay that a sender may add to a steady path.
	queueTarget = 10 * time.Millisecond
	// maxNoise caps how much delay is put down to jitter, which a queue also causes.
	maxNoise = 100 * time.Millisecond
	// bulkExcuse is how far past its tolerance bulk data takes a queue before its window reacts.
	bulkExcuse = 4
)

// RTT estimates the round trip.
type RTT struct {
	Smoothed  time.Duration
	Deviation time.Duration // from Smoothed
	Jitter    time.Duration // from one sample to the next

	recent       [4]time.Duration
	samples      uint
	base, before time.Duration // the lowest sample of this epoch and of the last
	epochAt      time.Duration
}

// NewRTT starts from a guess, which the first sample replaces.
func NewRTT(now, guess time.Duration) RTT {
	return RTT{Smoothed: guess, Deviation: guess / 4, base: time.Hour, before: time.Hour, epochAt: now}
}

// Bound takes a round trip that may be too high, but was measured before anything was sent that could fill the path.
func (r *RTT) Bound(sample time.Duration) { r.base = min(r.base, sample) }

// Add takes a sample.
func (r *RTT) Add(now, sample time.Duration) {
	n := uint(len(r.recent))
	if r.samples == 0 {
		r.Smoothed, r.Deviation = sample, sample/4
	} else {
		// The first samples weigh more, or a jittery path would start out looking congested.
		r.Jitter += ((sample - r.recent[(r.samples-1)%n]).Abs() - r.Jitter) / time.Duration(min(r.samples+3, 16))
		r.Deviation += ((sample - r.Smoothed).Abs() - r.Deviation) / 4
		r.Smoothed += (sample - r.Smoothed) / 8
	}
	r.recent[r.samples%n] = sample
	r.samples++
	if now-r.epochAt >= baseEpoch {
		r.base, r.before, r.epochAt = sample, r.base, now
	}
	r.base = min(r.base, sample)
}

// Queue returns the delay that all of the last few samples had above the lowest.
func (r *RTT) Queue() time.Duration {
	return max(0, slices.Min(r.recent[:])-min(r.base, r.before))
}

// Tolerance returns how much of Queue is no cause to slow down.
func (r *RTT) Tolerance() time.Duration { return queueTarget + min(3*r.Jitter, maxNoise) }

// Rising reports whether a queue is building on the path.
func (r *RTT) Rising() bool { return r.Queue() > r.Tolerance() }

// Load judges the path. While bulk data flows either way, a moderate
// queue is put down to that, since it will slow down by itself.
func (r *RTT) Load(bulk bool) Load {
	switch {
	case bulk && r.Queue() <= bulkExcuse*r.Tolerance():
		return Light
	case r.Rising():
		return Overloaded
	case r.Smoothed-min(r.base, r.before) > queueTarget/2+2*r.Jitter:
		return Busy // on a slow link, a fuller packet takes longer even before there is a queue
	}
	return Light
}
