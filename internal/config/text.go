package config

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// plainText returns a file as UTF-8 with Unix line ends, however an editor saved it.
func plainText(data []byte, found *problems) string {
	// BOMOverride reads UTF-16 and UTF-8 by their marks. Without one, a zero in
	// the first two bytes gives UTF-16 away.
	var unmarked transform.Transformer = transform.Nop
	switch bytes.IndexByte(data[:min(2, len(data))], 0) {
	case 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	case 1:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unmarked), data)
	if err != nil {
		found.add(1, "", "cannot be read as text (%v); save the file as UTF-8", err)
		return ""
	}
	// Bytes of a legacy encoding are either in a comment, where they do no harm,
	// or are reported with their value.
	text := strings.ToValidUTF8(string(decoded), string(utf8.RuneError))
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	if i := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }); i >= 0 {
		found.add(1+strings.Count(text[:i], "\n"), "", "holds the control character %U; save the file as plain UTF-8 text", text[i])
	}
	return text
}
