package shortcode

import (
	"math/rand/v2"
	"testing"
)

func TestCodesDifferAndReadBack(t *testing.T) {
	source, seen := rand.NewPCG(1, 1), map[string]bool{}
	for range 10_000 {
		code := New(source)
		if parsed, ok := Parse(code); !ok || parsed != code || seen[code] {
			t.Fatalf("%q reads back as %q; seen before: %v", code, parsed, seen[code])
		}
		seen[code] = true
	}
}

func TestParse(t *testing.T) {
	for _, typed := range []string{"K7QX-M2BD", "k7qxm2bd", " k7qx m2bd\n", "K7QX–M2BD\u200b", "ｋ７ｑｘ－Ｍ２ＢＤ"} {
		if code, _ := Parse(typed); code != "K7QX-M2BD" {
			t.Errorf("%q: got %q", typed, code)
		}
	}
	for _, typed := range []string{"", "K7QX-M2B", "K7QX-M2BDD", "K7QX-O2BD", "K7QX-éBD"} {
		if code, ok := Parse(typed); ok {
			t.Errorf("%q: got %q", typed, code)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("k7qx m2bd")
	f.Fuzz(func(t *testing.T, typed string) {
		if code, ok := Parse(typed); ok {
			if again, _ := Parse(code); again != code || len(code) != length+1 {
				t.Fatalf("%q gives %q, and then %q", typed, code, again)
			}
		}
	})
}
