package wordfilter

import (
	"sort"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/unicode/norm"
)

// maxPooledBytes keeps one huge text from pinning its buffers for good.
const maxPooledBytes = 64 << 10

// plainText is a text rewritten so that each of its characters folds to one:
// marks are composed or dropped and ligatures spelled out. Most chat needs none
// of that, and is searched as it is.
type plainText struct {
	bytes         []byte
	edits         []edit
	cluster, nfkc []byte // scratch
}

// edit says that original[start:end] became bytes[plainStart:plainEnd].
type edit struct{ start, end, plainStart, plainEnd int }

var plainTexts = sync.Pool{New: func() any { return new(plainText) }}

func (p *plainText) release() {
	if max(cap(p.bytes), cap(p.cluster)) <= maxPooledBytes {
		plainTexts.Put(p)
	}
}

// rewrite returns the plain form of text, which is valid until p is used again.
func (p *plainText) rewrite(text string) string {
	p.bytes, p.edits = p.bytes[:0], p.edits[:0]
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		end := clusterEnd(text, start+size)
		if base := fold(r); end == start+size && !base.irregular() {
			p.bytes = append(p.bytes, text[start:end]...)
		} else {
			plainStart := len(p.bytes)
			p.appendCluster(base, text[start+size:end])
			p.edits = append(p.edits, edit{start, end, plainStart, len(p.bytes)})
		}
		start = end
	}
	return unsafe.String(unsafe.SliceData(p.bytes), len(p.bytes))
}

// clusterEnd returns the end of the marks that follow text[:end].
func clusterEnd(text string, end int) int {
	if last, _ := utf8.DecodeLastRuneInString(text[:end]); fold(last) == newChar(last, invisible) {
		return end // the visible character before it has looked ahead already
	}
	for at := end; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		at += size
		if c := fold(r); c&combines != 0 {
			end = at
		} else if c.class() != invisible {
			break
		}
	}
	return end
}

func (p *plainText) appendCluster(base char, marks string) {
	latin := unicode.Is(unicode.Latin, base.rune())
	p.cluster = utf8.AppendRune(p.cluster[:0], base.rune())
	for _, r := range marks {
		if fold(r)&combines != 0 && (!latin || !isAccent(r)) {
			p.cluster = utf8.AppendRune(p.cluster, r)
		}
	}
	composed := p.cluster
	if norm.NFKC.QuickSpan(composed) < len(composed) {
		p.nfkc = norm.NFKC.Append(p.nfkc[:0], composed...)
		composed = p.nfkc
	}
	for len(composed) > 0 {
		r, size := utf8.DecodeRune(composed)
		composed = composed[size:]
		if c := fold(r); ligatures[c.rune()] != "" {
			p.bytes = append(p.bytes, ligatures[c.rune()]...)
		} else if c.class() != invisible {
			p.bytes = utf8.AppendRune(p.bytes, r)
		}
	}
}

// restore moves a match from the plain text to the original, taking in whole clusters.
func (p *plainText) restore(m *Match) {
	if e, ok := p.editUpTo(m.Start); ok && m.Start < e.plainEnd {
		m.Start = e.start
	} else if ok {
		m.Start += e.end - e.plainEnd
	}
	if e, ok := p.editUpTo(m.End - 1); ok {
		m.End = e.end + max(0, m.End-e.plainEnd)
	}
}

// editUpTo returns the last edit that starts at or before a plain offset.
func (p *plainText) editUpTo(offset int) (edit, bool) {
	n := sort.Search(len(p.edits), func(i int) bool { return p.edits[i].plainStart > offset })
	if n == 0 {
		return edit{}, false
	}
	return p.edits[n-1], true
}
