package wordfilter

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	utf "golang.org/x/text/encoding/unicode"
)

const saveAsUTF8 = "save the list as UTF-8 text"

var (
	utf16LE = utf.UTF16(utf.LittleEndian, utf.IgnoreBOM)
	utf16BE = utf.UTF16(utf.BigEndian, utf.IgnoreBOM)
)

// foreignFormats are what people pass by mistake, by their first bytes.
var foreignFormats = []struct{ magic, name string }{
	{"PK\x03\x04", "a zip archive, spreadsheet or Word document"},
	{"\xd0\xcf\x11\xe0", "an Excel or Word document"},
	{"\x1f\x8b", "compressed with gzip"},
	{"%PDF-", "a PDF"},
	{`{\rtf`, "rich text (RTF)"},
	{"\xff\xfe\x00\x00", "UTF-32"},
	{"\x00\x00\xfe\xff", "UTF-32"},
	{"version https://git-lfs", "a Git LFS pointer"},
}

// decode returns a list's text, whose encoding it works out, with \n for every line end.
func decode(data []byte) (string, error) {
	for _, format := range foreignFormats {
		if bytes.HasPrefix(data, []byte(format.magic)) {
			return "", fmt.Errorf("the file is %s; %s", format.name, saveAsUTF8)
		}
	}
	var text string
	var err error
	if order := utf16Order(data); order != nil {
		text, err = decodeAs(order, data, "UTF-16")
	} else if utf8.Valid(data) {
		text = string(data)
	} else {
		text, err = decodeLegacy(data)
	}
	if err != nil {
		return "", err
	}
	// Joined files have a BOM in the middle, and DOS ends a file with Ctrl-Z.
	text = lineEnds.Replace(strings.ReplaceAll(strings.TrimSuffix(text, "\x1a"), "\ufeff", ""))
	if at := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }); at >= 0 {
		return "", fmt.Errorf("line %d has the control character %U, so the file is binary or damaged; %s", lineAt(text, at), text[at], saveAsUTF8)
	}
	return text, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

func lineAt(text string, offset int) int {
	return 1 + strings.Count(lineEnds.Replace(text[:offset]), "\n")
}

// utf16Order returns the encoding of data if it is UTF-16. Without a BOM, the
// zero halves of its ASCII characters give it away.
func utf16Order(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return utf16LE
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return utf16BE
	}
	zeros := bytes.Count(data, []byte{0})
	if zeros == 0 || len(data)%2 != 0 || zeros < len(data)/8 && utf8.Valid(data) {
		return nil
	}
	var little, big int
	for i := 0; i < len(data); i += 2 {
		little += asciiEvidence(data[i], data[i+1])
		big += asciiEvidence(data[i+1], data[i])
	}
	switch {
	case little > big:
		return utf16LE
	case big > little:
		return utf16BE
	}
	return nil
}

// asciiEvidence weighs separators most, since some common Chinese characters have a zero half too.
func asciiEvidence(low, high byte) int {
	switch {
	case high != 0 || low == 0 || low >= utf8.RuneSelf:
		return 0
	case strings.IndexByte("\r\n,|\"", low) >= 0:
		return 8
	}
	return 1
}

func decodeAs(enc encoding.Encoding, data []byte, name string) (string, error) {
	text, err := enc.NewDecoder().String(string(data))
	if err != nil {
		return "", fmt.Errorf("the file is not valid %s: %w", name, err)
	}
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 {
		return "", fmt.Errorf("line %d is not valid %s; %s", lineAt(text, at), name, saveAsUTF8)
	}
	return text, nil
}

// decodeLegacy reads what is not UTF-8 as GB18030. Nearly any bytes decode as
// that, so it refuses damaged UTF-8 and text that does not come out as Chinese.
func decodeLegacy(data []byte) (string, error) {
	if at, damaged := damagedUTF8(data); damaged {
		return "", fmt.Errorf("line %d has the byte 0x%02X, which is not valid in this UTF-8 file", lineAt(string(data), at), data[at])
	}
	text, err := decodeAs(simplifiedchinese.GB18030, data, "UTF-8, UTF-16 or GB18030")
	if err == nil && !readsAsChinese(text) {
		err = errors.New("the encoding is not UTF-8, UTF-16 or GB18030 (it may be Latin-1, Big5 or Shift JIS); " + saveAsUTF8)
	}
	return text, err
}

// damagedUTF8 finds the first invalid byte, and reports whether the rest speaks for UTF-8.
func damagedUTF8(data []byte) (first int, damaged bool) {
	var valid, invalid int
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			if invalid++; invalid == 1 {
				first = i
			}
		}
		valid += size - 1
		i += size
	}
	return first, valid > 2*invalid || bytes.HasPrefix(data, []byte("\ufeff"))
}

// readsAsChinese reports whether at least half of the characters beyond ASCII are in everyday use.
func readsAsChinese(text string) bool {
	gb, big5 := simplifiedchinese.GB18030.NewEncoder(), traditionalchinese.Big5.NewEncoder()
	balance := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			continue
		}
		if unicode.Is(unicode.Co, r) {
			return false
		}
		// Both standards put their frequent characters first. Four bytes are no accident either.
		if b, _ := gb.String(string(r)); len(b) == 4 || len(b) == 2 && b[0] >= 0xA1 && b[0] <= 0xD7 && b[1] >= 0xA1 {
			balance++
		} else if b, _ := big5.String(string(r)); len(b) == 2 && b[0] >= 0xA4 && b[0] <= 0xC6 {
			balance++
		} else {
			balance--
		}
	}
	return balance >= 0
}
