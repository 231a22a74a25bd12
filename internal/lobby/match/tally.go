package match

// tally has a count of at most 128 for each set of roles, eight to a word.
type tally []uint64

func newTally(roles int) tally { return make(tally, (1<<roles+7)/8) }

func (t tally) count(set, n int) { t[set/8] += uint64(n) << (set % 8 * 8) }

func (t tally) add(other tally) {
	for i, word := range other {
		t[i] += word
	}
}

func (t tally) subtract(other tally) {
	for i, word := range other {
		t[i] -= word
	}
}

// covers reports whether no count of other is above t's.
func (t tally) covers(other tally) bool {
	for i, word := range other {
		if !covers(t[i], word) {
			return false
		}
	}
	return true
}

// covers compares eight counts at once: each loses its top bit if it has to borrow.
func covers(have, need uint64) bool {
	const tops = 0x8080808080808080
	return ((have|tops)-need|have)&tops == tops
}
