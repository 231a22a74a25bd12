package match

import "math/bits"

// lane is a set of places in a crowd. A second level, with a bit for each
// word that is not zero, finds the neighbours of a place even in a thin set.
type lane struct{ places, words bitset }

// none is the neighbour of a lane's first or last place.
const none = -1

func (l *lane) reset(size int) {
	l.places.reset(size)
	l.words.reset(len(l.places))
}

func (l *lane) add(i int32) {
	l.places.set(i)
	l.words.set(i >> 6)
}

func (l *lane) remove(i int32) {
	if l.places[i>>6] &^= 1 << (i & 63); l.places[i>>6] == 0 {
		l.words[i>>12] &^= 1 << (i >> 6 & 63)
	}
}

func (l *lane) above(i int32) int32 {
	if rest := l.places[i>>6] & (^uint64(1) << (i & 63)); rest != 0 {
		return i&^63 | int32(bits.TrailingZeros64(rest))
	}
	block := i >> 12
	rest := l.words[block] & (^uint64(1) << (i >> 6 & 63))
	for ; rest == 0; rest = l.words[block] {
		if block++; int(block) == len(l.words) {
			return none
		}
	}
	word := block<<6 | int32(bits.TrailingZeros64(rest))
	return word<<6 | int32(bits.TrailingZeros64(l.places[word]))
}

func (l *lane) below(i int32) int32 {
	if rest := l.places[i>>6] & (1<<(i&63) - 1); rest != 0 {
		return i&^63 | int32(bits.Len64(rest)-1)
	}
	block := i >> 12
	rest := l.words[block] & (1<<(i>>6&63) - 1)
	for ; rest == 0; rest = l.words[block] {
		if block--; block < 0 {
			return none
		}
	}
	word := block<<6 | int32(bits.Len64(rest)-1)
	return word<<6 | int32(bits.Len64(l.places[word])-1)
}
