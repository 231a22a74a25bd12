// Package badlink makes a network worse on purpose, for tests, benchmarks and load bots.
//
// [Wrap] impairs any net.PacketConn. A [Network] has sockets in memory, which work in the
// virtual time of testing/synctest. A [Link] is the model alone, for a simulator with its own clock.
package badlink

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// Overhead is the IPv4 and UDP headers, which count against Profile.Rate.
const Overhead = 28

// defaultQueue is a usual buffer for a mobile link.
const defaultQueue = 500 * time.Millisecond

// Profile describes each direction of a link. The zero value is a perfect link.
type Profile struct {
	// Latency is the one-way delay.
	Latency time.Duration
	// Jitter adds a uniform delay from -Jitter to +Jitter to each datagram, which reorders close ones.
	Jitter time.Duration
	// Loss is the share of datagrams that are lost, from 0 to 1.
	Loss float64
	// Burst, if set, makes the losses come as outages of this length, for the same share of the time.
	Burst time.Duration
	// Duplicate is the share of datagrams that arrive twice.
	Duplicate float64
	// Rate is the bandwidth in bytes a second. Zero means no cap.
	Rate int
	// Queue is the longest that a datagram waits for bandwidth; later ones are dropped. Zero means 500 ms.
	Queue time.Duration
}

// Link decides the fate of the datagrams that go one way. The zero value has the seed 0.
// It is not safe for concurrent use.
type Link struct {
	// Profile may be changed between calls.
	Profile Profile

	random   *rand.Rand
	freeAt   time.Duration // when the queue will be empty
	outageAt time.Duration // the start of the current or next outage
}

// NewLink returns a link whose decisions follow from seed.
func NewLink(profile Profile, seed uint64) *Link {
	return &Link{Profile: profile, random: rand.New(rand.NewPCG(seed, 0)), outageAt: -profile.Burst}
}

// Send returns the times at which a datagram sent now arrives: none, one or two.
// now is measured from any fixed moment, and never goes back.
func (l *Link) Send(now time.Duration, size int) []time.Duration {
	if l.random == nil {
		*l = *NewLink(l.Profile, 0)
	}
	p := &l.Profile
	if p.Rate > 0 {
		if l.freeAt-now > cmp.Or(p.Queue, defaultQueue) {
			return nil
		}
		l.freeAt = max(l.freeAt, now) + time.Duration(size+Overhead)*time.Second/time.Duration(p.Rate)
		now = l.freeAt
	}
	if l.lost(now) {
		return nil
	}
	arrivals := []time.Duration{now + l.delay()}
	if l.random.Float64() < p.Duplicate {
		arrivals = append(arrivals, now+l.delay())
	}
	return arrivals
}

func (l *Link) delay() time.Duration {
	return max(0, l.Profile.Latency+time.Duration((2*l.random.Float64()-1)*float64(l.Profile.Jitter)))
}

func (l *Link) lost(now time.Duration) bool {
	p := &l.Profile
	if p.Burst <= 0 || p.Loss <= 0 || p.Loss >= 1 {
		return l.random.Float64() < p.Loss
	}
	for now >= l.outageAt+p.Burst {
		calm := l.random.ExpFloat64() * float64(p.Burst) * (1 - p.Loss) / p.Loss
		l.outageAt += p.Burst + time.Duration(min(calm, float64(24*time.Hour)))
	}
	return now >= l.outageAt
}
