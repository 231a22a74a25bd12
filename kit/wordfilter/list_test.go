package wordfilter_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/skirmish/skirmish/kit/wordfilter"
)

func encode(t *testing.T, enc encoding.Encoding, text string) string {
	t.Helper()
	data, err := enc.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func expectEntries(t *testing.T, name, data string, want ...string) {
	t.Helper()
	if got, err := wordfilter.Parse([]byte(data)); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
	}
}

func TestParseLayoutsInEveryEncoding(t *testing.T) {
	for layout, text := range map[string]string{
		"lines":           "bad\nhot dog\n苹果\n",
		"mixed line ends": "bad\r\nhot dog\r苹果",
		"untidy":          "\n  bad\t\n\n \nbad\nhot dog\u00a0\n\u3000苹果\n\n",
		"trailing commas": "bad,\r\nhot dog ,\r\n苹果，\r\n",
		"commas":          "bad, hot dog,,苹果,",
		"Chinese commas":  "bad，hot dog、苹果",
		"pipes":           "|bad|hot dog|苹果|\n",
		"wrapped":         "bad,hot dog,\n苹果",
		"quoted":          "\"bad\", 'hot dog',\n\"苹果\"",
		"comments":        "# Fruit, mostly\nbad # mild\n// more\nhot dog\n苹果",
		"pasted JSON":     "```json\n// Fruit\n[\"bad\", \"hot dog\", \"苹果\"]\n```\n",
		"JSON":            " [\"bad\", \" hot dog\", \"\", null,\r\n\"\\u82f9果\", \"bad\",\n]\n",
	} {
		for name, enc := range map[string]encoding.Encoding{
			"UTF-8":          unicode.UTF8,
			"UTF-8, BOM":     unicode.UTF8BOM,
			"UTF-16LE, BOM":  unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
			"UTF-16BE, BOM":  unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
			"UTF-16LE, bare": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
			"UTF-16BE, bare": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
			"GB18030":        simplifiedchinese.GB18030,
		} {
			expectEntries(t, layout+" in "+name, encode(t, enc, text), "bad", "hot dog", "苹果")
		}
	}
}

func TestParseAmbiguousLists(t *testing.T) {
	expectEntries(t, "phrases", "a\nb\nc\nd\noh, bother\ns|lly\ne,f", "a", "b", "c", "d", "oh, bother", "s|lly", "e", "f")
	expectEntries(t, "pipes among lines", "a\nb\nc\nd\nbad|ugly\n苹果|香蕉\nsi||y", "a", "b", "c", "d", "bad", "ugly", "苹果", "香蕉", "si||y")
	expectEntries(t, "each in brackets", "(afk),(brb)", "(afk)", "(brb)")
	expectEntries(t, "addresses", "1.2.3.4\n2.3.4.5", "1.2.3.4", "2.3.4.5")
	expectEntries(t, "quoted separator", `"a,b",'tis,c`, "a,b", "'tis", "c")
	expectEntries(t, "brackets and tags", "[afk]\n#tag", "[afk]", "#tag")
	expectEntries(t, "even rows", "a,b\nc,d\ne,f", "a", "b", "c", "d", "e", "f")
	expectEntries(t, "traditional GB18030", encode(t, simplifiedchinese.GB18030, "蘋果\n鳳梨\n🍌"), "蘋果", "鳳梨", "🍌")
	expectEntries(t, "zero halves", encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "一刀\n一言"), "一刀", "一言")
}

func TestParseNamesTheCause(t *testing.T) {
	for _, c := range []struct{ data, want string }{
		{`{"words": ["bad"]}`, "JSON object"},
		{`["bad", {"word": "x"}]`, "item 2 of the JSON array is not a string"},
		{"[\"bad\",\n\"x\" \"y\"]", "line 2 is not valid JSON"},
		{`["bad", "wor`, "not valid JSON"},
		{"module.exports = [\n  'bad',\n];", "source code"},
		{`\b(bad|worse|ugly)\b`, "in brackets"},
		{"[bad, worse, ugly]\n", "in brackets"},
		{"1. bad\n2. worse\n", "numbered"},
		{strings.Repeat("bad 苹果 ", 7), "not spaces"},
		{"<!DOCTYPE html><html>", "HTML"},
		{"PK\x03\x04abc", "spreadsheet"},
		{"\xff\xfe\x00\x00b\x00\x00\x00", "UTF-32"},
		{"\xff\xfeb\x00a", "not valid UTF-16"},
		{"bad\nworse\x00\nugly\n", "line 2 has the control character U+0000"},
		{"苹果\n香蕉\xff\n", "line 2 has the byte 0xFF"},
		{"word,note\nbad,mild", "table of 2 columns"},
		{"bad\t1\nworse\t3", "table of 2 columns"},
		{"bad,mild\nworse,mild\nugly,mild", "table of 2 columns"},
		{"ok\n" + strings.Repeat("word ", 300), "over the limit of 1000"},
		{encode(t, charmap.ISO8859_1, "tea\ncafé\n"), "line 2 is not valid UTF-8, UTF-16 or GB18030"},
		{encode(t, charmap.ISO8859_1, "naïve\ngröße\n"), "Latin-1"},
		{encode(t, charmap.Windows1251, "яблоко\nрыба\n"), "as UTF-8"},
		{encode(t, japanese.ShiftJIS, "りんご\nバナナ\n"), "as UTF-8"},
		{encode(t, traditionalchinese.Big5, "蘋果\n香蕉\n西瓜\n"), "as UTF-8"},
	} {
		if got, err := wordfilter.Parse([]byte(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %q, %v; want an error with %q", c.data, got, err, c.want)
		}
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"words": "bad", "allow": "not bad", "blank": "\n", "object": "{}", "rule": "---\n*"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f, err := wordfilter.Load(filepath.Join(dir, "words"), filepath.Join(dir, "allow"))
	if got := f.Mask("bad, not bad"); err != nil || got != "***, not bad" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, name := range []string{"blank", "object", "rule", "missing"} {
		path := filepath.Join(dir, name)
		if _, err := wordfilter.Load(path, ""); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a,\"b\"|c\r\n*d*", `["a",]`, "\xff\xfea\x00", "\xc6\xbb\xb9\xfb", "ß\u0301 苹+果", "@苹+果"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := wordfilter.Parse(data)
		if err != nil {
			return
		}
		filter, err := wordfilter.New(entries, nil)
		if err != nil {
			t.Fatalf("parsed, but refused: %v", err)
		}
		for _, entry := range entries {
			if entry == "" || !utf8.ValidString(entry) {
				t.Errorf("entry %q", entry)
			}
			if strings.ContainsAny(entry, "abcde苹果") && !filter.Contains(entry) {
				t.Errorf("entry %+q does not match itself", entry)
			}
		}
	})
}
