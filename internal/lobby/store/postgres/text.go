package postgres

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// PostgreSQL's text cannot hold NUL or bytes that are not UTF-8, and SQLite's can. So that
// both give back what they were given, such a byte is stored as this mark and two hex digits,
// and so are the bytes of the mark itself. It is a noncharacter, which no real text holds.
const mark = "\uFFFF"

func isPlain(text string) bool {
	return strings.IndexByte(text, 0) < 0 && utf8.ValidString(text) && !strings.Contains(text, mark)
}

func escape(text string) string {
	var out []byte
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		if char := text[:size]; isPlain(char) {
			out = append(out, char...)
		} else {
			for _, b := range []byte(char) {
				out = hex.AppendEncode(append(out, mark...), []byte{b})
			}
		}
		text = text[size:]
	}
	return string(out)
}

func unescape(stored []byte) []byte {
	out := make([]byte, 0, len(stored))
	for {
		before, after, found := bytes.Cut(stored, []byte(mark))
		if out = append(out, before...); !found {
			return out
		}
		if b, _ := hex.DecodeString(string(after[:min(2, len(after))])); len(b) == 1 {
			out, stored = append(out, b[0]), after[2:]
		} else { // somebody else wrote it
			out, stored = append(out, mark...), after
		}
	}
}

func escapeArgs(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok && !isPlain(text) {
			args = slices.Clone(args)
			args[i] = escape(text)
		}
	}
	return args
}

func unescapeRow(fields []pgconn.FieldDescription, values [][]byte) [][]byte {
	for i, value := range values {
		if fields[i].DataTypeOID == pgtype.TextOID && bytes.Contains(value, []byte(mark)) {
			values = slices.Clone(values)
			values[i] = unescape(value)
		}
	}
	return values
}
