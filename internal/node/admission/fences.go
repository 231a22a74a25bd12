package admission

import (
	"strconv"
	"strings"
	"time"
)

const (
	// StampLife is how long a stamp admits a create, and so how long a fence is needed.
	StampLife = time.Minute
	// DefaultMaxFences covers 1,600 closed rooms a second, in about 15 MB. Past
	// it, stamps expire early instead.
	DefaultMaxFences = 100_000
)

// fences remembers the allocations that must never be created.
//
// The lobby fixes an attempt's stamp before it tells any node the attempt's id,
// so that stamp is no younger than the id's fence. A fence can therefore go as
// soon as every stamp of its age or older is refused.
type fences struct {
	start  uint64
	limit  int
	ids    map[string]struct{}
	queue  []fence       // oldest first
	oldest time.Duration // stamps before this are refused, since their fences may be gone
}

type fence struct {
	id string
	at time.Duration
}

func (f *fences) stamp(now time.Duration) string {
	return strconv.FormatUint(f.start, 36) + "." + strconv.FormatInt(int64(now), 36)
}

func (f *fences) fresh(now time.Duration, stamp string) bool {
	start, clock, _ := strings.Cut(stamp, ".")
	nanos, err := strconv.ParseInt(clock, 36, 64)
	at := time.Duration(nanos)
	return err == nil && start == strconv.FormatUint(f.start, 36) &&
		at >= f.oldest && at <= now && now-at <= StampLife
}

func (f *fences) has(now time.Duration, id string) bool {
	f.expire(now)
	_, ok := f.ids[id]
	return ok
}

func (f *fences) add(now time.Duration, id string) {
	if f.has(now, id) {
		return
	}
	if len(f.queue) == f.limit {
		f.forgetOldest()
	}
	f.ids[id] = struct{}{}
	f.queue = append(f.queue, fence{id, now})
}

func (f *fences) expire(now time.Duration) {
	for len(f.queue) > 0 && now-f.queue[0].at > StampLife {
		f.forgetOldest()
	}
}

func (f *fences) forgetOldest() {
	first := f.queue[0]
	f.oldest = max(f.oldest, first.at+1)
	delete(f.ids, first.id)
	f.queue[0] = fence{}
	f.queue = f.queue[1:]
}
