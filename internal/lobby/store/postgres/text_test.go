package postgres

import (
	"crypto/rand"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

var oddTexts = []string{"", "plain", "a\x00b", "\xff\xfe", "cut \xe6\xb8", mark, mark + "00", "\uFFFD", "游戏 🎲 '; --", `\x00`}

func FuzzEscape(f *testing.F) {
	for _, text := range oddTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stored := escape(text)
		if !utf8.ValidString(stored) || strings.Contains(stored, "\x00") || string(unescape([]byte(stored))) != text || isPlain(text) != (stored == text) {
			t.Errorf("%q is stored as %q", text, stored)
		}
		unescape([]byte(text))
	})
}

func TestAnyTextIsKeptAndFound(t *testing.T) {
	t.Parallel()
	s := newStore(mustOpen(t, newURL(t)).Database)
	id := login(t, s, "d")
	var long string
	for range 400 {
		long += rand.Text()
	}
	for _, text := range append(oddTexts, long) {
		_, err := s.SetRating(t.Context(), id, "q", 1, text)
		check(t, err)
		log, err := s.Actions(t.Context(), store.ActionFilter{}, store.Paging{Limit: 1})
		if check(t, err); log.Items[0].Reason != text {
			t.Errorf("%q came back as %q", text, log.Items[0].Reason)
		}
		_, err = s.Room(t.Context(), text)
		wantError(t, err, store.ErrUnknownRoom.Error())
	}
}
