package store

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// redact replaces a name wherever it is not just part of a longer word. Marking
// the "Al" of "Also" would garble the text, and give the name away to any reader.
func redact(text, name string) string {
	var out strings.Builder
	kept := 0
	for at := range len(text) {
		if end := at + len(name); at >= kept && strings.HasPrefix(text[at:], name) && !insideWord(text, at) && !insideWord(text, end) {
			out.WriteString(text[kept:at] + "[erased]")
			kept = end
		}
	}
	return out.String() + text[kept:]
}

// insideWord knows only the scripts that have case, since many of the others put no space between words.
func insideWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return unicode.In(before, unicode.Lu, unicode.Ll, unicode.Nd) && unicode.In(after, unicode.Lu, unicode.Ll, unicode.Nd)
}
