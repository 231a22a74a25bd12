package match

import (
	"math"
	"math/bits"
)

// sorter orders indexes by radix, since two comparison sorts would cost more than
// all the rest of a pass.
type sorter struct{ entries, spare []entry }

type entry struct {
	key   uint64
	index int32
}

const (
	// radixBits keeps a round's buckets within the processor's nearest caches.
	radixBits = 11
	// insertionMax is the length up to which insertion beats another round.
	insertionMax = 24
)

// intKey maps an integer to a key of the same order.
func intKey(v int64) uint64 { return uint64(v) ^ 1<<63 }

// floatKey maps a number to a key of the same order. Both zeros get one key.
func floatKey(v float64) uint64 {
	if v < 0 {
		return ^math.Float64bits(v)
	}
	return math.Float64bits(v) | 1<<63
}

// order sorts the n indexes from first upwards by the first key, its ties by the
// next key, and so on. The result holds until the next call.
func (s *sorter) order(first int32, n int, keys ...func(index int32) uint64) []entry {
	s.entries, s.spare = resize(s.entries, n), resize(s.spare, n)
	for i := range s.entries {
		s.entries[i].index = first + int32(i)
	}
	s.sortBy(s.entries, keys)
	return s.entries
}

// byRating orders tickets by rising rating, and equal ratings oldest first.
func (s *sorter) byRating(tickets []Ticket) []entry {
	return s.order(0, len(tickets),
		func(i int32) uint64 { return floatKey(tickets[i].Rating) },
		func(i int32) uint64 { return intKey(tickets[i].Since) },
		func(i int32) uint64 { return intKey(tickets[i].Player) },
	)
}

func (s *sorter) sortBy(entries []entry, keys []func(int32) uint64) {
	for i := range entries {
		entries[i].key = keys[0](entries[i].index)
	}
	if len(entries) > insertionMax {
		distribute(entries, s.spare[:len(entries)])
	}
	insertionSort(entries)
	for len(keys) > 1 && len(entries) > 1 {
		tied := 1
		for tied < len(entries) && entries[tied].key == entries[0].key {
			tied++
		}
		if tied > 1 {
			s.sortBy(entries[:tied], keys[1:])
		}
		entries = entries[tied:]
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].key > e.key; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// distribute brings every entry within insertionMax places of its own. It spreads
// its buckets over the keys that occur, so each round takes several bits off their range.
func distribute(entries, spare []entry) {
	low, high := entries[0].key, entries[0].key
	for _, e := range entries {
		low, high = min(low, e.key), max(high, e.key)
	}
	if low == high {
		return
	}
	width := min(radixBits, bits.Len(uint(len(entries)))+1)
	shift := uint(max(0, bits.Len64(high-low)-width))
	var table [1 << radixBits]int32
	next := table[:(high-low)>>shift+1]
	for _, e := range entries {
		next[(e.key-low)>>shift]++
	}
	var start, largest int32
	for b, count := range next {
		next[b] = start
		start, largest = start+count, max(largest, count)
	}
	for _, e := range entries {
		b := (e.key - low) >> shift
		spare[next[b]] = e
		next[b]++
	}
	copy(entries, spare)
	if largest <= insertionMax {
		return
	}
	start = 0
	for _, end := range next {
		if end-start > insertionMax {
			distribute(entries[start:end], spare[:end-start])
		}
		start = end
	}
}
