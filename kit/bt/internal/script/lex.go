package script

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	end tokenKind = iota
	number
	text
	name
	operator
)

type token struct {
	kind tokenKind
	text string
	at   int // in bytes
}

var patterns = []struct {
	kind tokenKind
	*regexp.Regexp
}{
	{number, regexp.MustCompile(`^(0[xX][0-9a-fA-F]+|[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?)`)},
	{text, regexp.MustCompile(`^('[^']*'|"[^"]*")`)},
	{name, regexp.MustCompile(`^@?[\pL_][\pL\pM\pN_]*`)},
	{operator, regexp.MustCompile(`^([-+*/:=!<>]=|&&|\|\||\.\.|[-+*/=!<>&|^~?:;()])`)},
}

// lex splits the source into tokens, the last of which is an end.
func lex(source string) ([]token, error) {
	var tokens []token
next:
	for rest := source; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		at := len(source) - len(rest)
		if rest == "" {
			return append(tokens, token{kind: end, at: at}), nil
		}
		for _, p := range patterns {
			if match := p.FindString(rest); match != "" {
				tokens = append(tokens, token{p.kind, match, at})
				rest = rest[len(match):]
				continue next
			}
		}
		r, _ := utf8.DecodeRuneInString(rest)
		if r == '\'' || r == '"' {
			return nil, errorAt(source, at, "the quote is never closed")
		}
		return nil, errorAt(source, at, "unexpected %q", r)
	}
}

func errorAt(source string, at int, format string, args ...any) error {
	return fmt.Errorf("character %d: %s", utf8.RuneCountInString(source[:at])+1, fmt.Sprintf(format, args...))
}
