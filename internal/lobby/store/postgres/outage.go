package postgres

import (
	"sync"
	"time"
)

// outage is what the connections to one server know together of their failures to connect.
// Each try at a silent server takes seconds, and requests would queue behind them without end.
type outage struct {
	mu sync.Mutex
	// since is zero unless the last try failed, with cause.
	since  time.Time
	cause  error
	trying int
}

// attempt calls connect. Once the outage has lasted for patience, one caller tries at a time and the others are refused at once.
func (o *outage) attempt(patience time.Duration, connect func() error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.trying > 0 && o.lasted(patience) {
		return o.cause
	}
	o.trying++
	start := time.Now()
	o.mu.Unlock()
	err := connect()
	o.mu.Lock()
	o.trying--
	if o.cause = err; err == nil {
		o.since = time.Time{}
	} else if o.since.IsZero() {
		o.since = start
	}
	return err
}

func (o *outage) lasted(d time.Duration) bool { return o.cause != nil && time.Since(o.since) >= d }

func (o *outage) hasLasted(d time.Duration) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lasted(d)
}
