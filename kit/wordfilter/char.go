package wordfilter

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// class is the part that a character plays in matching.
type class uint8

const (
	invisible class = iota // zero-width: as if it were not there
	space
	dash       // hyphens and underscores, which join words much as a space parts them
	symbol     // punctuation, emoji and invalid bytes
	alphabetic // a letter or digit of a script that puts spaces between words
	unspaced   // a letter of a script that does not
)

// char is a folded character: its rune, its class and two flags.
type char uint32

const (
	runeMask   = 1<<21 - 1
	classShift = 21

	// These two cannot be folded one for one; see plainText.
	combines char = 1 << 24 // belongs to the character before it
	expands  char = 1 << 25 // stands for several letters
)

func newChar(r rune, c class) char { return char(r) | char(c)<<classShift }

func (c char) rune() rune      { return rune(c & runeMask) }
func (c char) class() class    { return class(c >> classShift & 7) }
func (c char) irregular() bool { return c&(combines|expands) != 0 }

// chars holds the folded form of Unicode's first two planes, emoji included.
// It is filled before the first list is compiled.
var chars [0x20000]char

var fillChars = sync.OnceFunc(func() {
	for r := range chars {
		chars[r] = describe(rune(r))
	}
})

func fold(r rune) char {
	if uint(r) < uint(len(chars)) {
		return chars[r]
	}
	return describe(r)
}

// firstChar returns the first visible character of text, or a space.
func firstChar(text string) char {
	for _, r := range text {
		if c := fold(r); c.class() != invisible || c.irregular() {
			return c
		}
	}
	return newChar(' ', space)
}

// lastChar returns the last visible character of text, or a space, and where it starts.
func lastChar(text string) (char, int) {
	for text != "" {
		r, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
		if c := fold(r); c.class() != invisible {
			return c, len(text)
		}
	}
	return newChar(' ', space), 0
}

// unspacedScripts match anywhere in a word. Korean has spaces, but its particles attach to the word.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// Unicode gives these no decomposition, though readers take them for their plain forms.
var (
	lookalikes = map[rune]rune{'ø': 'o', 'đ': 'd', 'ł': 'l', 'ħ': 'h', 'ŧ': 't', '’': '\'', '‘': '\'', 'ʼ': '\''}
	ligatures  = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe"}
)

const (
	prolongedSound = 'ー'      // Japanese, but filed under no script
	tatweel        = '\u0640' // only stretches an Arabic word
)

func describe(r rune) char {
	if r == tatweel || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return newChar(r, invisible)
	}
	if isAccent(r) {
		return newChar(r, invisible) | combines
	}
	var flags char
	props := norm.NFKC.PropertiesString(string(r))
	if !props.BoundaryBefore() {
		flags = combines
	}
	// A footnote's ² or a list's ① would otherwise become part of the word beside it.
	if props.Decomposition() != nil && !unicode.Is(unicode.No, r) {
		if plain := []rune(norm.NFKC.String(string(r))); len(plain) == 1 {
			r = plain[0]
		} else if unicode.In(r, unicode.L, unicode.M) {
			flags |= expands
		}
	}
	if flags&expands == 0 && unicode.Is(unicode.Latin, r) {
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	r = unicode.ToLower(unicode.ToUpper(r))
	if plain, ok := lookalikes[r]; ok {
		r = plain
	}
	if ligatures[r] != "" {
		flags |= expands
	}
	return newChar(r, classify(r)) | flags
}

// isAccent reports whether r is a mark that belongs to no script of its own.
func isAccent(r rune) bool {
	return unicode.Is(unicode.Inherited, r) && unicode.IsMark(r)
}

func classify(r rune) class {
	switch {
	case unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl):
		if r == prolongedSound || unicode.In(r, unspacedScripts...) {
			return unspaced
		}
		return alphabetic
	case unicode.IsSpace(r) || unicode.IsControl(r):
		return space
	case unicode.In(r, unicode.Pd, unicode.Pc):
		return dash
	}
	return symbol
}
