package protocol

import (
	"strings"
	"testing"
)

func TestNamesOfAnyScriptPass(t *testing.T) {
	for _, name := range []string{"", "Zoë", "李小龙", "علی\u200cرضا", "श्रीराम", "မြို့", "👩\u200d👩\u200d👧", "<b>O'Neil</b>", strings.Repeat("𠮷", 32)} {
		if got, err := TidyName(name); got != name || err != nil {
			t.Errorf("%q gives %q, %v", name, got, err)
		}
	}
	if got, _ := TidyName(" Zoe\u0308\u3000\n B "); got != "Zoë B" {
		t.Errorf("got %q", got)
	}
}

func TestNamesThatWouldHarmAPageAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		strings.Repeat("x", 33): "limit is 32", "a\x00": "U+0000", "a\u202eb": "U+202E", "a\u200bb": "U+200B", "a\xff": "U+FFFD",
		"\u3164 \u2800\u200d": "seen", "\u0301": "seen", "x" + strings.Repeat("\u0301\u200d", 7): "marks",
	} {
		if _, err := TidyName(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", name, err, want)
		}
	}
}

func FuzzTidyName(f *testing.F) {
	f.Add(" Zoe\u0308 👩\u200d👧")
	f.Fuzz(func(t *testing.T, name string) {
		tidy, _ := TidyName(name)
		if again, err := TidyName(tidy); again != tidy || err != nil || len(tidy) > MaxName {
			t.Errorf("%q gives %q, then %q, %v", name, tidy, again, err)
		}
	})
}
