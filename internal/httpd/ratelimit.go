package httpd

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxAddresses bounds each of a RateLimit's two generations, at about 15 MB.
const maxAddresses = 100_000

// RateLimit allows each address some events a minute, all at once if it likes.
type RateLimit struct {
	perMinute int

	mu sync.Mutex
	// An address that sits out a whole generation has a full bucket again, so it can be forgotten.
	current, previous map[netip.Addr]*rate.Limiter
	since             time.Time
}

// NewRateLimit returns a limit of perMinute events.
func NewRateLimit(perMinute int) *RateLimit { return &RateLimit{perMinute: perMinute} }

// Allow reports whether one more event fits. An invalid address is spared.
func (l *RateLimit) Allow(origin netip.Addr, now time.Time) bool {
	if !origin.IsValid() {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.since) >= time.Minute || len(l.current) >= maxAddresses {
		l.previous, l.current, l.since = l.current, map[netip.Addr]*rate.Limiter{}, now
	}
	bucket := l.current[origin]
	if bucket == nil {
		if bucket = l.previous[origin]; bucket == nil {
			bucket = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)
		}
		l.current[origin] = bucket
	}
	return bucket.AllowN(now, 1)
}
