// Package wordfilter finds and masks listed words in chat.
//
// It owns the folding of text, the matching rules, an Aho-Corasick automaton
// and the reading of published word lists. It ships no list.
//
// Text and entries are folded alike: case, full-width forms and accents on
// Latin letters make no difference, and zero-width characters are ignored.
// An entry in an alphabetic script matches whole words, also when they are
// spelled out ("b.a.d"); a * at either end lets the word go on at that end.
// An entry in a script without spaces, such as Chinese or Japanese, matches
// anywhere, whatever spaces and punctuation are put inside it.
package wordfilter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// stackMatches is how many matches fit before a search needs the heap: more than a chat line holds.
const stackMatches = 16

// Filter matches text against a word list and an allow list. It is safe for
// concurrent use. A zero or nil Filter matches nothing.
type Filter struct {
	lists atomic.Pointer[lists]
}

type lists struct{ words, allow matcher }

// Match is one occurrence of an entry.
type Match struct {
	Start, End int    // byte offsets: text[Start:End] is what matched
	Entry      string // as the list spells it
}

// New returns a filter for words. A match that lies inside a match of allow
// does not count. Blank entries are skipped.
func New(words, allow []string) (*Filter, error) {
	f := new(Filter)
	if err := f.Swap(words, allow); err != nil {
		return nil, err
	}
	return f, nil
}

// Load returns a filter for the lists in two files, read by [ReadFile].
// allowPath may be empty. A word list without entries is an error, since it
// would let everything pass.
func Load(wordsPath, allowPath string) (*Filter, error) {
	words, err := ReadFile(wordsPath)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("word list %s: the file is empty: it has no entries", wordsPath)
	}
	var allow []string
	if allowPath != "" {
		if allow, err = ReadFile(allowPath); err != nil {
			return nil, err
		}
	}
	f, err := New(words, allow)
	if err == nil && len(f.lists.Load().words) == 0 {
		return nil, fmt.Errorf("word list %s: no entry has anything to match, such as %.40q", wordsPath, words[0])
	}
	return f, err
}

// Swap replaces both lists at once. Searches do not wait for it, and each sees
// either the old pair or the new. After an error the old lists stay.
func (f *Filter) Swap(words, allow []string) error {
	var next lists
	var err error
	if next.words, err = compile(words); err != nil {
		return fmt.Errorf("word list: %w", err)
	}
	if next.allow, err = compile(allow); err != nil {
		return fmt.Errorf("allow list: %w", err)
	}
	f.lists.Store(&next)
	return nil
}

// Contains reports whether text has a match.
func (f *Filter) Contains(text string) bool {
	var buf [stackMatches]Match
	return len(f.search(buf[:0], text, true)) > 0
}

// Find returns every match, overlapping ones too, ordered by Start and then End.
func (f *Filter) Find(text string) []Match {
	return f.search(nil, text, false)
}

// AppendMatches is [Filter.Find] into the caller's slice.
func (f *Filter) AppendMatches(dst []Match, text string) []Match {
	return f.search(dst, text, false)
}

// Mask returns text with one * for each code point from a match's first to
// its last. Every other byte is kept, invalid UTF-8 too.
func (f *Filter) Mask(text string) string {
	var buf [stackMatches]Match
	matches := f.search(buf[:0], text, false)
	if len(matches) == 0 {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	done := 0
	for _, m := range matches {
		if m.End <= done {
			continue
		}
		start := max(m.Start, done)
		masked.WriteString(text[done:start])
		for range utf8.RuneCountInString(text[start:m.End]) {
			masked.WriteByte('*')
		}
		done = m.End
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// search appends the matches that count. With anyOne it may stop after the first.
func (f *Filter) search(dst []Match, text string, anyOne bool) []Match {
	if f == nil {
		return dst
	}
	l := f.lists.Load()
	if l == nil {
		return dst
	}
	kept := len(dst)
	dst = l.words.find(dst, text, anyOne && len(l.allow) == 0)
	if len(dst) == kept {
		return dst
	}
	found := ordered(dst[kept:])
	if len(l.allow) > 0 {
		var buf [stackMatches]Match
		found = outside(found, ordered(l.allow.find(buf[:0], text, false)))
	}
	return dst[:kept+len(found)]
}

func ordered(matches []Match) []Match {
	slices.SortFunc(matches, func(a, b Match) int {
		if byPlace := cmp.Or(a.Start-b.Start, a.End-b.End); byPlace != 0 {
			return byPlace
		}
		return strings.Compare(a.Entry, b.Entry)
	})
	return slices.Compact(matches)
}

// outside keeps the matches that no allowed match covers. Both are ordered.
func outside(matches, allowed []Match) []Match {
	kept, reach := matches[:0], 0
	for _, m := range matches {
		for len(allowed) > 0 && allowed[0].Start <= m.Start {
			reach, allowed = max(reach, allowed[0].End), allowed[1:]
		}
		if m.End > reach {
			kept = append(kept, m)
		}
	}
	return kept
}
