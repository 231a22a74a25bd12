package markup

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

var (
	declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
	lineEnds         = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	entity           = regexp.MustCompile(`^&(amp|lt|gt|quot|apos|#[0-9]{1,8}|#x[0-9a-fA-F]{1,8});`)
)

// decode returns the file as UTF-8 with plain line ends. The bytes count for more
// than the declaration, which editors leave as it was when they save in another encoding.
func decode(data []byte) (string, error) {
	from := encoding.Nop
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("<\x00")):
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), bytes.HasPrefix(data, []byte("\x00<")):
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		if match := declaredEncoding.FindSubmatch(data); match != nil {
			declared, err := htmlindex.Get(string(match[1]))
			if err != nil {
				return "", fmt.Errorf("unknown encoding %.40q", match[1])
			}
			if declared != unicode.UTF8 { // whose decoder would hide the damage
				from = declared
			}
		}
	}
	data, err := from.NewDecoder().Bytes(data)
	return lineEnds.Replace(string(data)), err
}

// repair makes strict XML with the same line numbers. It keeps only the tags, since
// comments and text hold anything, and escapes a raw & or < in an attribute.
func repair(text string) string {
	var out strings.Builder
	for text != "" {
		var skipped string
		switch {
		case text[0] != '<':
			skipped = text
			if i := strings.IndexByte(text, '<'); i >= 0 {
				skipped = text[:i]
			}
		case strings.HasPrefix(text, "<!--"):
			skipped = through(text, "-->")
		case strings.HasPrefix(text, "<![CDATA["):
			skipped = through(text, "]]>")
		case strings.HasPrefix(text, "<?"):
			skipped = through(text, "?>")
		default:
			text = text[repairTag(&out, text):]
			continue
		}
		if skipped == "" { // never closed, which the decoder will say
			out.WriteString(text)
			break
		}
		out.WriteString(strings.Repeat("\n", strings.Count(skipped, "\n")))
		text = text[len(skipped):]
	}
	return out.String()
}

// through returns text up to and including end, or nothing if there is no end.
func through(text, end string) string {
	before, _, found := strings.Cut(text, end)
	if !found {
		return ""
	}
	return text[:len(before)+len(end)]
}

// repairTag copies the tag at the start of text and returns its length there.
func repairTag(out *strings.Builder, text string) int {
	var quote byte
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0 && c == '<':
			out.WriteString("&lt;")
		case quote != 0 && c == '&' && !entity.MatchString(text[i:min(i+len("&#x0010FFFF;"), len(text))]):
			out.WriteString("&amp;")
		default:
			out.WriteByte(c)
			switch {
			case quote == 0 && c == '>':
				return i + 1
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			case c == quote:
				quote = 0
			}
		}
	}
	return len(text)
}
