package match

import (
	"math"
	"time"

	"github.com/skirmish/skirmish/internal/config"
)

// ladder is the tickets of a pass by rising rating, between two rungs that no
// window reaches. Equal ratings form a run, oldest first. The oldest has the widest
// window, so a run is always used up from its head, and only the heads are linked.
type ladder struct {
	rungs []rung
	// Flags stand apart from the rungs, where they stay in the cache.
	gone    bitset
	twinned bitset // the next rung has the same rating

	window config.Window
	now    int64
	warmth int32 // keeps the reads of warm from being compiled away
}

// rung is 32 bytes, so that none straddles two cache lines.
type rung struct {
	Ticket
	below, above int32 // at the head of a run: the heads of the runs beside it
}

// build fills the ladder and returns its rungs' indexes, oldest ticket first.
func (l *ladder) build(s *sorter, tickets []Ticket, window config.Window, now int64) []entry {
	n := len(tickets)
	l.rungs, l.window, l.now = resize(l.rungs, n+2), window, now
	l.gone.reset(n + 2)
	l.twinned.reset(n + 2)
	rungs := l.rungs
	rungs[0], rungs[n+1] = rung{Ticket: Ticket{Rating: math.Inf(-1)}}, rung{Ticket: Ticket{Rating: math.Inf(1)}}
	for i, e := range s.byRating(tickets) {
		rungs[i+1] = rung{Ticket: tickets[e.index]}
	}
	var head int32
	for i := int32(1); int(i) < len(rungs); i++ {
		if rungs[i].Rating == rungs[head].Rating {
			l.twinned.set(i - 1)
			continue
		}
		rungs[head].above, rungs[i].below = i, head
		head = i
	}
	return s.order(1, n,
		func(i int32) uint64 { return intKey(rungs[i].Since) },
		func(i int32) uint64 { return intKey(rungs[i].Player) },
	)
}

// candidate is rung i with its window.
func (l *ladder) candidate(i int32) candidate {
	r := &l.rungs[i]
	return candidate{rating: r.Rating, window: l.window.At(waited(r.Since, l.now)), rung: i}
}

// warm reads the rungs that come next, then their neighbours. They are scattered
// over memory, and the processor fetches them far sooner together than one by one.
func (l *ladder) warm(next []entry) {
	var sum int32
	for _, e := range next {
		sum += l.rungs[e.index].below
	}
	for _, e := range next {
		r := &l.rungs[e.index]
		sum += l.rungs[r.below].below + l.rungs[r.above].above
	}
	l.warmth = sum
}

// take removes the head of a run and returns its ticket.
func (l *ladder) take(i int32) Ticket {
	r := &l.rungs[i]
	l.gone.set(i)
	if l.twinned.has(i) {
		heir := &l.rungs[i+1]
		heir.below, heir.above = r.below, r.above
		l.rungs[r.below].above, l.rungs[r.above].below = i+1, i+1
		return r.Ticket
	}
	l.rungs[r.below].above, l.rungs[r.above].below = r.above, r.below
	return r.Ticket
}

// waited is the time from since to now: zero if the clock went back, and at most
// what a Duration holds.
func waited(since, now int64) time.Duration {
	if since >= now {
		return 0
	}
	return time.Duration(min(uint64(now-since), uint64(math.MaxInt64/time.Microsecond))) * time.Microsecond
}

type bitset []uint64

func (b *bitset) reset(size int) {
	*b = resize(*b, size/64+1)
	clear(*b)
}

func (b bitset) set(i int32)      { b[i>>6] |= 1 << (i & 63) }
func (b bitset) has(i int32) bool { return b[i>>6]>>(i&63)&1 != 0 }
