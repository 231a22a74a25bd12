package wordfilter

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// maxAlphabet is how many different characters fit a code. All of Chinese in use is a third of it.
const maxAlphabet = math.MaxUint16 - int(firstCode)

const noParent = math.MaxUint32

func build(patterns []pattern, from class) (*automaton, error) {
	a := &automaton{from: from, entries: make([]entry, 1, len(patterns)+1)}
	if err := a.number(patterns); err != nil {
		return nil, err
	}
	// Of entries that match alike, the list's first is kept.
	order := make([]*pattern, len(patterns))
	for i := range patterns {
		order[i] = &patterns[i]
	}
	slices.SortStableFunc(order, comparePatterns)
	a.layOut(slices.CompactFunc(order, func(p, q *pattern) bool { return comparePatterns(p, q) == 0 }))
	return a, nil
}

func comparePatterns(p, q *pattern) int {
	if byKey := slices.Compare(p.key, q.key); byKey != 0 {
		return byKey
	}
	return cmp.Or(slices.Compare(p.breaks, q.breaks), compareBools(p.wholeStart, q.wholeStart), compareBools(p.wholeEnd, q.wholeEnd))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// number fills the alphabet and turns each key's runes into codes. Frequent
// characters get small codes, which keeps siblings close together.
func (a *automaton) number(patterns []pattern) error {
	uses := map[rune]int{}
	for _, p := range patterns {
		for _, r := range p.key {
			uses[r]++
		}
	}
	if len(uses) > maxAlphabet {
		return fmt.Errorf("the entries use %d different characters, over the limit of %d", len(uses), maxAlphabet)
	}
	a.alphabet = make(map[rune]code, len(uses))
	byUse := func(r, s rune) int { return cmp.Or(uses[s]-uses[r], int(r-s)) }
	for i, r := range slices.SortedFunc(maps.Keys(uses), byUse) {
		a.alphabet[r] = firstCode + code(i)
	}
	for r := range a.codes {
		if a.codes[r] = a.codeOf(chars[r]); chars[r].irregular() {
			a.codes[r] = irregularCode
		}
	}
	for _, p := range patterns {
		for i, r := range p.key {
			p.key[i] = rune(a.alphabet[r])
		}
	}
	return nil
}

// branch is a node waiting for its children, with the sorted patterns that pass through it.
type branch struct {
	node     uint32
	depth    int
	patterns []*pattern
}

// layOut places the trie breadth first, so that a node's fallback is complete before it.
func (a *automaton) layOut(patterns []*pattern) {
	codes := uint32(firstCode) + uint32(len(a.alphabet))
	slots := slots{resume: map[int]uint32{}}
	a.nodes = make([]node, codes)
	a.nodes[0].parent = noParent
	for slot := range codes {
		slots.take(slot)
	}
	var children []code
	for queue := []branch{{patterns: patterns}}; len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		if b.node != 0 {
			children = children[:0]
			for _, p := range b.patterns {
				children = append(children, code(p.key[b.depth]))
			}
			base := slots.place(slices.Compact(children))
			a.nodes[b.node].base = base
			for uint32(len(a.nodes)) < base+codes {
				a.nodes = append(a.nodes, node{parent: noParent})
			}
		}
		for rest := b.patterns; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].key[b.depth] == rest[0].key[b.depth] {
				n++
			}
			if child := a.addChild(b, rest[:n]); len(child.patterns) > 0 {
				queue = append(queue, child)
			}
			rest = rest[n:]
		}
	}
	a.nodes = slices.Clone(a.nodes)
}

// addChild makes the node that patterns share after parent, and returns it with those that go on.
func (a *automaton) addChild(parent branch, patterns []*pattern) branch {
	c := code(patterns[0].key[parent.depth])
	child := node{parent: parent.node}
	if parent.node != 0 {
		child.fallback = step(a.nodes, a.nodes[parent.node].fallback, c)
		child.entry = a.nodes[child.fallback].entry
	}
	for ; len(patterns) > 0 && len(patterns[0].key) == parent.depth+1; patterns = patterns[1:] {
		e := patterns[0].entry
		e.next, child.entry = child.entry, uint32(len(a.entries))
		a.entries = append(a.entries, e)
	}
	slot := a.nodes[parent.node].base + uint32(c)
	a.nodes[slot] = child
	return branch{slot, parent.depth + 1, patterns}
}

// slots tracks which places of the double array are taken.
type slots struct {
	taken []uint64
	// resume is where the last family of each size fitted. Searching on from
	// there leaves a few holes, and keeps the whole build linear.
	resume map[int]uint32
}

// place takes a slot for each child at the first base where all are free, trying 64 bases at a time.
func (s *slots) place(children []code) uint32 {
	first := uint32(children[0])
	for base := max(s.resume[len(children)], first) - first; ; base += 64 {
		var clash uint64
		for _, c := range children {
			if clash |= s.window(base + uint32(c)); clash == math.MaxUint64 {
				break
			}
		}
		if clash == math.MaxUint64 {
			continue
		}
		base += uint32(bits.TrailingZeros64(^clash))
		for _, c := range children {
			s.take(base + uint32(c))
		}
		s.resume[len(children)] = base + first
		return base
	}
}

// window returns the 64 bits from slot on.
func (s *slots) window(slot uint32) uint64 {
	word, shift := s.reach(slot), slot%64
	return s.taken[word]>>shift | s.taken[word+1]<<(64-shift)
}

func (s *slots) take(slot uint32) {
	word := s.reach(slot)
	s.taken[word] |= 1 << (slot % 64)
}

// reach returns the index of slot's word, after making sure of it and the next.
func (s *slots) reach(slot uint32) int {
	word := int(slot / 64)
	for len(s.taken) < word+2 {
		s.taken = append(s.taken, 0)
	}
	return word
}
