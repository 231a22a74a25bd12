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
	rungs       []rung
	oldestFirst []int32 // indexes of rungs

	entries, spare []entry
}

type rung struct {
	rating, window float64
	below, above   int32 // at the head of a run: the heads of the runs beside it
	ticket         int32 // index in the snapshot
	twin           bool  // the next rung has the same rating
	gone           bool
}

func (l *ladder) build(tickets []Ticket, window config.Window, now int64) {
	n := len(tickets)
	l.entries, l.spare = resize(l.entries, n), resize(l.spare, n)
	l.sortByAge(tickets)
	for age := range l.entries {
		e := &l.entries[age]
		e.key, e.age = floatKey(tickets[e.ticket].Rating), int32(age)
	}
	sortEntries(l.entries, l.spare)

	l.rungs, l.oldestFirst = resize(l.rungs, n+2), resize(l.oldestFirst, n)
	l.rungs[0], l.rungs[n+1] = rung{rating: math.Inf(-1)}, rung{rating: math.Inf(1)}
	for i, e := range l.entries {
		t := &tickets[e.ticket]
		l.rungs[i+1] = rung{rating: t.Rating, window: window.At(waited(t.Since, now)), ticket: e.ticket}
		l.oldestFirst[e.age] = int32(i + 1)
	}
	var head int32
	for i := int32(1); int(i) <= n+1; i++ {
		if l.rungs[i].rating == l.rungs[head].rating {
			l.rungs[i-1].twin = true
			continue
		}
		l.rungs[head].above, l.rungs[i].below = i, head
		head = i
	}
}

// sortByAge fills the entries in the order of Since, then Player.
func (l *ladder) sortByAge(tickets []Ticket) {
	for i, t := range tickets {
		l.entries[i] = entry{key: intKey(t.Since), ticket: int32(i)}
	}
	sortEntries(l.entries, l.spare)
	for rest := l.entries; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].key == rest[0].key {
			n++
		}
		if n > 1 {
			for i := range rest[:n] {
				rest[i].key = intKey(tickets[rest[i].ticket].Player)
			}
			sortEntries(rest[:n], l.spare)
		}
		rest = rest[n:]
	}
}

// remove takes out the head of a run.
func (l *ladder) remove(i int32) {
	r := &l.rungs[i]
	r.gone = true
	if r.twin {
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
