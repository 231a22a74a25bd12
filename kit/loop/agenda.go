package loop

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Agenda holds values that fall due on a game's own clock. Unlike a [Timer] it is plain data
// and needs no [Loop], so a game can keep it in a snapshot. The zero value is ready.
type Agenda[T any] struct {
	// entries fall by their time and then by their number, so the next is the last.
	entries []appointment[T]
	added   uint64
}

type appointment[T any] struct {
	at     time.Duration
	number uint64
	value  T
}

// Add schedules a value.
func (a *Agenda[T]) Add(at time.Duration, value T) {
	i, _ := slices.BinarySearchFunc(a.entries, at, func(e appointment[T], at time.Duration) int { return cmp.Compare(at, e.at) })
	a.added++
	a.entries = slices.Insert(a.entries, i, appointment[T]{at, a.added, value})
}

// Cancel drops the values that match.
func (a *Agenda[T]) Cancel(matches func(T) bool) {
	a.entries = slices.DeleteFunc(a.entries, func(e appointment[T]) bool { return matches(e.value) })
}

// Len returns how many values wait.
func (a *Agenda[T]) Len() int { return len(a.entries) }

// Due takes out and yields the values that are due by now, in the order of their times and then
// of their adding. Those added meanwhile wait for the next call, so a value may renew itself.
func (a *Agenda[T]) Due(now time.Duration) iter.Seq[T] {
	return func(yield func(T) bool) {
		for newest := a.added; ; {
			i := len(a.entries) - 1
			for i >= 0 && a.entries[i].number > newest {
				i--
			}
			if i < 0 || a.entries[i].at > now {
				return
			}
			value := a.entries[i].value
			if a.entries = slices.Delete(a.entries, i, i+1); !yield(value) {
				return
			}
		}
	}
}
