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
	rungs  []rung
	gone   []uint64 // a bit for each rung; apart from them, it stays in the cache
	warmth float64  // keeps the reads of warm from being compiled away
}

type rung struct {
	Ticket
	window       float64
	below, above int32 // at the head of a run: the heads of the runs beside it
}

// build fills the ladder and returns its rungs' indexes, oldest ticket first.
func (l *ladder) build(s *sorter, tickets []Ticket, window config.Window, now int64) []entry {
	n := len(tickets)
	l.rungs, l.gone = resize(l.rungs, n+2), resize(l.gone, n/64+2)
	clear(l.gone)
	rungs := l.rungs
	rungs[0], rungs[n+1] = rung{Ticket: Ticket{Rating: math.Inf(-1)}}, rung{Ticket: Ticket{Rating: math.Inf(1)}}
	for i, e := range s.order(0, n,
		func(i int32) uint64 { return floatKey(tickets[i].Rating) },
		func(i int32) uint64 { return intKey(tickets[i].Since) },
		func(i int32) uint64 { return intKey(tickets[i].Player) },
	) {
		rungs[i+1].Ticket = tickets[e.index]
	}
	var head int32
	for i := int32(1); int(i) < len(rungs); i++ {
		rungs[i].window = window.At(waited(rungs[i].Since, now))
		if rungs[i].Rating != rungs[head].Rating {
			rungs[head].above, rungs[i].below = i, head
			head = i
		}
	}
	return s.order(1, n,
		func(i int32) uint64 { return intKey(rungs[i].Since) },
		func(i int32) uint64 { return intKey(rungs[i].Player) },
	)
}

// hasTwin reports whether the run goes on after rung i.
func (l *ladder) hasTwin(i int32) bool { return l.rungs[i+1].Rating == l.rungs[i].Rating }

func (l *ladder) isGone(i int32) bool { return l.gone[i>>6]>>(i&63)&1 != 0 }

// warm reads around the rungs that come next. They are scattered over memory, and
// the processor fetches them far sooner together than one by one.
func (l *ladder) warm(next []entry) {
	sum := 0.0
	for _, e := range next {
		sum += l.rungs[e.index-1].Rating + l.rungs[e.index].window + l.rungs[e.index+1].window
	}
	l.warmth = sum
}

// remove takes out the head of a run.
func (l *ladder) remove(i int32) {
	r := &l.rungs[i]
	l.gone[i>>6] |= 1 << (i & 63)
	if l.hasTwin(i) {
		heir := &l.rungs[i+1]
		heir.below, heir.above = r.below, r.above
		l.rungs[r.below].above, l.rungs[r.above].below = i+1, i+1
		return
	}
	l.rungs[r.below].above, l.rungs[r.above].below = r.above, r.below
}

// waited is the time from since to now: zero if the clock went back, and at most
// what a Duration holds.
func waited(since, now int64) time.Duration {
	if since >= now {
		return 0
	}
	return time.Duration(min(uint64(now-since), uint64(math.MaxInt64/time.Microsecond))) * time.Microsecond
}
