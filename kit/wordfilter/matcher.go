package wordfilter

// matcher searches for one list. It has an automaton for the entries made of
// letters, to which punctuation is a gap, and one for those that spell with it
// ("c++", emoji). Either is left out if it has no entries.
type matcher []*automaton

func compile(list []string) (matcher, error) {
	fillChars()
	var scratch plainText
	patterns := map[class][]pattern{}
	for _, text := range list {
		if err := checkEntry(text); err != nil {
			return nil, err
		}
		if p := parseEntry(text, &scratch); len(p.key) > 0 {
			patterns[p.from] = append(patterns[p.from], p)
		}
	}
	var m matcher
	for _, from := range []class{alphabetic, symbol} {
		if len(patterns[from]) == 0 {
			continue
		}
		a, err := build(patterns[from], from)
		if err != nil {
			return nil, err
		}
		m = append(m, a)
	}
	return m, nil
}

// find appends the matches in text, in no particular order.
func (m matcher) find(dst []Match, text string, anyOne bool) []Match {
	kept := len(dst)
	for _, a := range m {
		var regular bool
		if dst, regular = a.scan(dst, text, anyOne, false); !regular {
			return m.findPlain(dst[:kept], text, anyOne)
		}
	}
	return dst
}

// findPlain is find for a text with combining marks or ligatures.
func (m matcher) findPlain(dst []Match, text string, anyOne bool) []Match {
	p := plainTexts.Get().(*plainText)
	defer p.release()
	kept, plain := len(dst), p.rewrite(text)
	for _, a := range m {
		dst, _ = a.scan(dst, plain, anyOne, true)
	}
	for i := kept; i < len(dst); i++ {
		p.restore(&dst[i])
	}
	return dst
}
