package protocol

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxNameLength is in code points, of which each takes at most four of MaxName's bytes.
	maxNameLength = MaxName / 4
	// maxMarks is the most marks on one letter. Burmese and Tibetan need five, and a tower of them hides other lines.
	maxMarks = 6
)

// Naming is the body of PUT /v1/me/name.
type Naming struct {
	Name string `json:"name" doc:"Up to 32 characters of any script; empty removes the name"`
}

// TidyName returns a display name as it is kept, composed and with single spaces, or why it cannot be one.
func TidyName(name string) (string, error) {
	name = norm.NFC.String(strings.Join(strings.Fields(name), " "))
	runes, marks, visible := []rune(name), 0, false
	if len(runes) > maxNameLength {
		return "", fmt.Errorf("the name has %d characters, and the limit is %d", len(runes), maxNameLength)
	}
	for _, r := range runes {
		switch {
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Noncharacter_Code_Point) && !shapes(r), r == unicode.ReplacementChar:
			return "", fmt.Errorf("the name holds %U, which is not a character to show", r)
		case unicode.IsMark(r):
			if marks++; marks > maxMarks {
				return "", fmt.Errorf("the name has more than the limit of %d marks on one letter", maxMarks)
			}
		case !shapes(r):
			marks, visible = 0, visible || !blank(r)
		}
	}
	if name != "" && !visible {
		return "", errors.New("the name has nothing that can be seen")
	}
	return name, nil
}

// shapes reports whether r is an invisible character that spelling needs: the joiners of Persian,
// Indic scripts and emoji, Mongolian's vowel separator, and the tags of flags.
func shapes(r rune) bool {
	return r == '\u200c' || r == '\u200d' || r == '\u180e' || '\U000e0020' <= r && r <= '\U000e007f'
}

// blank covers the Hangul fillers and the empty Braille cell, which count as a letter and a symbol.
func blank(r rune) bool {
	return r == ' ' || r == '\u2800' || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}
