package wordfilter_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/skirmish/skirmish/kit/wordfilter"
)

func newFilter(t testing.TB, words, allow string) *wordfilter.Filter {
	t.Helper()
	f, err := wordfilter.New(strings.Split(words, ","), strings.Split(allow, ","))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestMask(t *testing.T) {
	for _, c := range []struct{ name, words, allow, text, want string }{
		{"case", "Bad", "", "so BAD, bad", "so ***, ***"},
		{"case beyond ASCII", "плохо,κακος", "", "ПЛОХО неплохо ΚΑΚΟΣ", "***** неплохо *****"},
		{"case that changes length", "kind", "", "İ \u212aİND!", "İ ****!"},
		{"full-width text", "bad", "", "ＢＡＤ　ｂａｄ", "***　***"},
		{"full-width entry", "ｂａｄ＊", "", "badly", "***ly"},
		{"styled letters", "bad", "", "𝐛𝐚𝐝 ⓑⓐⓓ", "*** ***"},
		{"half-width kana", "バナナ", "", "ﾊﾞﾅﾅ ﾊﾅﾅ", "**** ﾊﾅﾅ"},
		{"voiced kana differ", "すいか", "", "すいが すいか\u3099 すいか", "すいが すいか\u3099 ***"},
		{"accents", "cafe,pâté,lodz", "", "CAFÉ pate Łódź", "**** **** ****"},
		{"combining accents", "café", "", "e\u0301 cafe\u0301 cafe\u0301s cafe", "e\u0301 ***** cafe\u0301s ****"},
		{"accents count beyond Latin", "мой", "", "мои мои\u0306 мой", "мои **** ***"},
		{"decomposed Korean", "바나나", "", "\u1107\u1161나나를", "****를"},
		{"vowel signs count", "कम", "", "काम कमी कम", "काम कमी **"},
		{"ligatures", "strasse,fish,süß", "", "Straße ﬁsh SUSS", "****** *** ****"},
		{"half a ligature", "*s*", "", "aßb", "a*b"},
		{"zero-width inside", "bad", "", "\u200bb\u200ba\u00add\u200d", "\u200b*****\u200d"},
		{"zero-width is no boundary", "lass", "", "c\u200blass lass\u200bo", "c\u200blass lass\u200bo"},
		{"Chinese gaps", "苹果", "", "吃苹 果，苹。。果吧，苹★果", "吃***，****吧，***"},
		{"Chinese letters are no gap", "苹果", "", "苹的果 苹a果", "苹的果 苹a果"},
		{"Chinese entry with punctuation", "苹+果,香 蕉", "", "苹果香蕉", "****"},
		{"Japanese gaps", "りんご,ケーキ", "", "り・ん ごとケーキ ケキ", "*****と*** ケキ"},
		{"rare Chinese", "𠮷野", "", "a𠮷 野家", "a***家"},
		{"whole words", "lass,twa,bad", "", "class, hot water, badge, bad1", "class, hot water, badge, bad1"},
		{"between Chinese", "bad", "", "你bad了", "你***了"},
		{"beside punctuation", "bad", "", "(bad) bad_one bad's bad™ bad²", "(***) ***_one ***'s ***™ ***²"},
		{"spelled out", "bad", "", "b.a.d. b a d, B-A-D b. a. d ba.d", "*****. *****, ***** ******* ****"},
		{"two words are not one", "carpet", "", "car pet, car. Pet", "car pet, car. Pet"},
		{"contractions", "well,id", "", "we'll we’ll I'd", "we'll we’ll I'd"},
		{"phrases", "hot dog", "", "hot  dog hot-dog hotdog shot dog", "******** ******* ****** shot dog"},
		{"open end", "bad*", "", "badly sinbad", "***ly sinbad"},
		{"open start", "*bad", "", "badly sinbad", "badly sin***"},
		{"open ends stay in one word", "*twa*", "", "hot water hot-water software t.w.a", "hot water hot-water sof***re *****"},
		{"several stars are literal", "d***", "", "dog", "dog"},
		{"mixed scripts", "t恤", "", "T恤衫 t 恤 shirt恤", "**衫 *** shirt恤"},
		{"punctuation in an entry", "c++,@pple,mo$$y", "", "c C++ pple @pple gr@pple mo y mo$$y", "c *** pple ***** gr@pple mo y *****"},
		{"emoji entries", "🍌,❤\ufe0f", "", "a🍌b ❤\ufe0f❤ 🍎", "a*b *** 🍎"},
		{"overlaps", "苹果,果汁,苹果汁机", "", "喝苹果汁。", "喝***。"},
		{"allowed", "*lass*", "class", "class glass class lass", "class g**** class ****"},
		{"allowed phrase", "bad", "not bad", "NOT BAD, bad, not bad", "NOT BAD, ***, not bad"},
		{"allowed Chinese, repeated", "苹果", "苹果派", "苹果派苹果派苹果苹果派", "苹果派苹果派**苹果派"},
		{"partly allowed", "苹果", "果汁", "苹果汁", "**汁"},
		{"emoji shift nothing", "bad", "", "👩‍👩‍👧bad🇫🇷 bad", "👩‍👩‍👧***🇫🇷 ***"},
		{"invalid bytes shift nothing", "bad,苹果", "", "\xff\xe8\x8bbad\xc3 苹\x80果\xe8", "\xff\xe8\x8b***\xc3 ***\xe8"},
		{"entries with nothing in them", " ,*,\u200b,--", "", "a * -- b", "a * -- b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFilter(t, c.words, c.allow)
			if got := f.Mask(c.text); got != c.want {
				t.Errorf("Mask(%q) = %q, want %q", c.text, got, c.want)
			}
			if got := f.Contains(c.text); got != (c.text != c.want) {
				t.Errorf("Contains(%q) = %v", c.text, got)
			}
		})
	}
}

func TestFindAppendsOverlapsWithOriginalOffsets(t *testing.T) {
	f := newFilter(t, "果汁,苹果,苹果汁,Bad,BAD", "")
	got := f.AppendMatches([]wordfilter.Match{{Start: 99}}, "ß苹果汁ＢＡＤ")
	want := []wordfilter.Match{{Start: 99}, {2, 8, "苹果"}, {2, 11, "苹果汁"}, {5, 11, "果汁"}, {11, 20, "Bad"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Unspaced letters have no rules of their own, so every occurrence must be found.
func TestFindAgreesWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, letters := range []int{2, 3, 5, 30, 300, 3000} {
		random := func(n int) string {
			runes := make([]rune, n)
			for i := range runes {
				runes[i] = '一' + rune(rng.IntN(1+rng.IntN(letters)))
			}
			return string(runes)
		}
		listed := map[string]bool{}
		var words []string
		for range letters * 4 {
			word := random(1 + rng.IntN(6))
			words, listed[word] = append(words, word), true
		}
		text := random(2000) + strings.Join(words, "")
		var want []wordfilter.Match
		for start := 0; start < len(text); start += 3 {
			for end := start + 3; end <= min(start+18, len(text)); end += 3 {
				if listed[text[start:end]] {
					want = append(want, wordfilter.Match{Start: start, End: end, Entry: text[start:end]})
				}
			}
		}
		if got := newFilter(t, strings.Join(words, ","), "").Find(text); !slices.Equal(got, want) {
			t.Errorf("%d letters: found %d matches, which differ from the %d expected", letters, len(got), len(want))
		}
	}
}

func TestSwapChangesBothListsAtOnce(t *testing.T) {
	f := newFilter(t, "red,blue", "blue")
	done := make(chan struct{})
	var readers sync.WaitGroup
	readers.Go(func() {
		for {
			if got := f.Mask("re\u0301d blue"); got != "**** blue" && got != "re\u0301d ****" {
				t.Errorf("saw a mix of two lists: %q", got)
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for _, allowed := range []string{"red", "blue", "red", "blue", "red"} {
		if err := f.Swap([]string{"red", "blue"}, []string{allowed}); err != nil {
			t.Error(err)
		}
	}
	close(done)
	readers.Wait()
	for _, entry := range []string{"\xff", strings.Repeat("a", 1001)} {
		if f.Swap([]string{entry}, nil) == nil {
			t.Errorf("accepted %.10q", entry)
		}
	}
	if got := f.Mask("red blue"); got != "red ****" {
		t.Errorf("after a refused swap: %q", got)
	}
}

func TestEmptyFiltersMatchNothing(t *testing.T) {
	for _, f := range []*wordfilter.Filter{nil, {}, newFilter(t, "", "")} {
		if f.Contains("a") || f.Find("a") != nil || f.Mask("a") != "a" {
			t.Error("matched")
		}
	}
}

func TestSearchDoesNotAllocate(t *testing.T) {
	f := newFilter(t, "bad,苹果,c++", "not bad")
	matches := make([]wordfilter.Match, 0, 8)
	if n := testing.AllocsPerRun(100, func() {
		f.Contains("not bad 😀 but b.a.d 苹 果")
		f.AppendMatches(matches, "not bad 😀 but b.a.d 苹 果")
		f.Mask("a clean line, très 干净")
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestLongRunsOfFiller(t *testing.T) {
	f := newFilter(t, "苹果", "")
	for _, filler := range []string{" ", "\u200b", "\u0301", "\u200b\u0301"} {
		text := "ß苹" + strings.Repeat(filler, 20_000) + "果"
		if got := f.Find(text); len(got) != 1 || got[0].Start != 2 || got[0].End != len(text) {
			t.Errorf("%+q: %v", filler, got)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("not bad b.a.d \xff苹 果ß ﾊﾞ c++ e\u0301 🍌\ufe0f")
	filter := newFilter(f, "bad,*s*,苹果,バ,c++,e,🍌,a b", "not bad")
	f.Fuzz(func(t *testing.T, text string) {
		matches := filter.Find(text)
		if filter.Contains(text) != (len(matches) > 0) {
			t.Errorf("Contains disagrees with %v", matches)
		}
		var want strings.Builder
		for i := range text {
			_, size := utf8.DecodeRuneInString(text[i:])
			if slices.ContainsFunc(matches, func(m wordfilter.Match) bool { return m.Start <= i && i < m.End }) {
				want.WriteByte('*')
			} else {
				want.WriteString(text[i : i+size])
			}
		}
		if got := filter.Mask(text); got != want.String() {
			t.Errorf("Mask = %q, want %q", got, want.String())
		}
		// A ligature sends the whole text down the rewriting path, which must find the same.
		if rewritten := filter.Find(text + " 一œ"); !slices.Equal(rewritten, matches) {
			t.Errorf("found %v, but %v once rewritten", matches, rewritten)
		}
	})
}
