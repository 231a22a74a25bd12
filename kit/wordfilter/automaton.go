package wordfilter

import "unicode/utf8"

// code is a character's number in one automaton's alphabet.
type code uint16

const (
	gapCode       code = iota // skipped
	irregularCode             // the text needs rewriting first
	unlistedCode              // in no entry
	firstCode
)

// automaton is an Aho-Corasick automaton over folded characters, in a double
// array: the child of node n for code c is nodes[n.base+c], if its parent is n.
// The root, node 0, has a child for every code, so falling back always ends.
type automaton struct {
	codes    [0x10000]code // folds and numbers a character in one look-up
	alphabet map[rune]code // for the characters that codes cannot answer
	nodes    []node
	entries  []entry // from 1
	from     class   // lower classes are gaps
}

type node struct {
	base, parent uint32
	fallback     uint32 // the node of the longest proper suffix
	entry        uint32 // the first entry whose key ends here, or 0
}

func (a *automaton) codeOf(c char) code {
	if c.class() < a.from {
		return gapCode
	}
	return max(a.alphabet[c.rune()], unlistedCode)
}

func step(nodes []node, at uint32, c code) uint32 {
	for {
		if child := nodes[at].base + uint32(c); nodes[child].parent == at {
			return child
		}
		at = nodes[at].fallback
	}
}

// scan appends the matches in text. Unless the text is plain already, it gives
// up at the first irregular character and returns false.
func (a *automaton) scan(dst []Match, text string, anyOne, plain bool) ([]Match, bool) {
	for end, at := 0, uint32(0); ; {
		var found, regular bool
		if end, at, found, regular = a.advance(text, end, at, plain); !found {
			return dst, regular
		}
		next := firstChar(text[end:])
		if next.irregular() && !plain {
			return dst, false
		}
		runsOn := next.class() == alphabetic
		for i := a.nodes[at].entry; i != 0; i = a.entries[i].next {
			e := &a.entries[i]
			if e.wholeEnd && runsOn {
				continue
			}
			if start, ok := e.accept(text, end, a.from, runsOn); ok {
				dst = append(dst, Match{start, withSelectors(text, end), e.text})
				if anyOne {
					return dst, true
				}
			}
		}
	}
}

// advance reads text from offset i at a node, up to the end of the next key.
func (a *automaton) advance(text string, i int, at uint32, plain bool) (end int, reached uint32, found, regular bool) {
	nodes := a.nodes
	for i < len(text) {
		var c code
		if b := text[i]; b < utf8.RuneSelf {
			c = a.codes[b]
			i++
		} else if b-0xE1 < 0xED-0xE1 && i+2 < len(text) && text[i+1]&0xC0 == 0x80 && text[i+2]&0xC0 == 0x80 &&
			a.codes[threeByteRune(text, i)] != irregularCode {
			// Chinese, Japanese and Korean, without a call to the decoder.
			c = a.codes[threeByteRune(text, i)]
			i += 3
		} else {
			r, size := utf8.DecodeRuneInString(text[i:])
			i += size
			if int(r) < len(a.codes) && a.codes[r] != irregularCode {
				c = a.codes[r]
			} else if folded := fold(r); plain || !folded.irregular() {
				c = a.codeOf(folded)
			} else {
				return i, at, false, false
			}
		}
		if c == gapCode {
			continue
		}
		if at = step(nodes, at, c); nodes[at].entry != 0 {
			return i, at, true, true
		}
	}
	return i, at, false, true
}

func threeByteRune(text string, i int) uint16 {
	return uint16(text[i])<<12 | uint16(text[i+1]&0x3F)<<6 | uint16(text[i+2]&0x3F)
}
