package wordfilter

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxEntryChars bounds the work of checking one match. It is far above any
// phrase or address, so a longer entry is a list that was not split.
const maxEntryChars = 1000

// entry is a list's entry with the rules that the automaton does not know.
// The automaton sees only an entry's key, its characters without the gaps;
// accept then looks at the gaps and the edges in the text.
type entry struct {
	next   uint32 // the next entry whose key ends where this one's does
	length uint16 // of the key
	// wholeStart and wholeEnd demand that the word not go on at that end.
	wholeStart, wholeEnd bool
	breaks               []uint16 // the key's characters that a space comes before
	text                 string
}

// pattern is an entry ready to be compiled.
type pattern struct {
	entry
	key  []rune
	from class // the lowest class in the key; lower ones are gaps
}

func checkEntry(text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("entry %.40q is not valid UTF-8", text)
	}
	if n := utf8.RuneCountInString(text); n > maxEntryChars {
		return fmt.Errorf("entry %.40q… has %d characters, over the limit of %d; separate entries with line ends, commas or pipes",
			text, n, maxEntryChars)
	}
	return nil
}

// parseEntry returns a pattern whose key is empty if text holds nothing to match.
func parseEntry(text string, scratch *plainText) pattern {
	var cs []char
	for _, r := range scratch.rewrite(text) {
		if c := fold(r); c.class() != invisible {
			cs = append(cs, c)
		}
	}
	cs, openStart := cutWildcard(cs)
	slices.Reverse(cs)
	cs, openEnd := cutWildcard(cs)
	slices.Reverse(cs)

	p := pattern{entry: entry{text: text}, from: alphabetic}
	if spellsWithSymbols(cs) {
		p.from = symbol
	}
	firstLetter, lastLetter := invisible, invisible
	for i, c := range cs {
		if c.class() < p.from {
			continue
		}
		if c.class() > symbol {
			if lastLetter = c.class(); firstLetter == invisible {
				firstLetter = lastLetter
			}
		}
		if len(p.key) > 0 && cs[i-1].class() < symbol {
			p.breaks = append(p.breaks, uint16(len(p.key)))
		}
		p.key = append(p.key, c.rune())
	}
	p.length = uint16(len(p.key))
	p.wholeStart = firstLetter == alphabetic && !openStart
	p.wholeEnd = lastLetter == alphabetic && !openEnd
	return p
}

// cutWildcard removes padding and one leading star. Several stars are no
// wildcard: lists hold self-censored entries such as "d***".
func cutWildcard(cs []char) ([]char, bool) {
	for len(cs) > 0 && cs[0].class() == space {
		cs = cs[1:]
	}
	if len(cs) > 0 && cs[0].rune() == '*' && (len(cs) == 1 || cs[1].rune() != '*') {
		return cs[1:], true
	}
	return cs, false
}

// spellsWithSymbols reports whether an entry has an emoji, or punctuation
// anywhere but between two unspaced letters, where it is only a gap.
func spellsWithSymbols(cs []char) bool {
	before, punctuated := invisible, false
	for _, c := range cs {
		switch {
		case c.class() == symbol && (before != unspaced || unicode.Is(unicode.So, c.rune())):
			return true
		case c.class() == symbol:
			punctuated = true
		case c.class() == alphabetic && punctuated:
			return true
		case c.class() > symbol:
			before, punctuated = c.class(), false
		}
	}
	return punctuated
}

// accept decides whether the key that the automaton found at the end of
// text[:end] is a match, and returns its start. The word goes on after it if runsOn.
func (e *entry) accept(text string, end int, from class, runsOn bool) (start int, ok bool) {
	var joints, gaps int // between alphabetic characters that the entry writes together
	var spaced, contracted bool
	right, start := lastChar(text[:end])
	endsAlphabetic := right.class() == alphabetic
	for i := e.length - 1; i > 0; i-- {
		var left char
		var gap, hasSpace, hasApostrophe bool
		for left, start = lastChar(text[:start]); left.class() < from; left, start = lastChar(text[:start]) {
			gap = true
			hasSpace = hasSpace || left.class() == space
			hasApostrophe = hasApostrophe || left.rune() == '\''
		}
		if left.class() != unspaced && right.class() != unspaced && !slices.Contains(e.breaks, i) {
			joints++
			if gap {
				gaps++
			}
			spaced, contracted = spaced || hasSpace, contracted || hasApostrophe
		}
		right = left
	}
	// "b a d" is spelled out, but "car pet" is two words and "we'll" and "I'd" are contractions.
	if (spaced || contracted) && gaps < joints || contracted && joints == 1 {
		return 0, false
	}
	// A word put together from pieces uses whole pieces, wildcard or not.
	if gaps > 0 && endsAlphabetic && runsOn {
		return 0, false
	}
	if e.wholeStart || gaps > 0 && right.class() == alphabetic {
		if before, _ := lastChar(text[:start]); before.class() == alphabetic {
			return 0, false
		}
	}
	return start, true
}

// variationSelectors choose how the emoji before them is drawn, and are masked with it.
const variationSelectors = "\ufe0e\ufe0f"

func withSelectors(text string, end int) int {
	return len(text) - len(strings.TrimLeft(text[end:], variationSelectors))
}
