// Package shortcode makes codes that are easy to read out and hard to guess, such as K7QX-M2BD.
// Keeping them unique and limiting guesses are left to its caller.
package shortcode

import (
	"math/rand/v2"
	"strings"
	"unicode"
)

const (
	// alphabet has no vowel, so that it spells no word, and none of 0, 1 and L, which pass for O and I.
	alphabet = "23456789BCDFGHJKMNPQRSTVWXZ"
	// length gives 2.8e11 codes. With 100,000 in use, a hit takes 2.8 million guesses.
	length = 8
)

// New draws a code. Outside tests the source must be cryptographically strong.
func New(source rand.Source) string {
	random, symbols := rand.New(source), make([]byte, length)
	for i := range symbols {
		symbols[i] = alphabet[random.IntN(len(alphabet))]
	}
	return format(string(symbols))
}

// Parse reads a code as people type it: in any case or width, with any dashes and spaces.
func Parse(typed string) (code string, ok bool) {
	symbols := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Dash, unicode.White_Space, unicode.Cf) {
			return -1
		}
		if '０' <= r && r <= 'ｚ' { // from a Chinese or Japanese keyboard
			r -= '０' - '0'
		}
		return unicode.ToUpper(r)
	}, typed)
	if len(symbols) != length || strings.Trim(symbols, alphabet) != "" {
		return "", false
	}
	return format(symbols), true
}

func format(symbols string) string { return symbols[:length/2] + "-" + symbols[length/2:] }
