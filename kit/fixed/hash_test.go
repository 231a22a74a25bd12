package fixed

import "testing"

func TestHashIsMurmur3(t *testing.T) {
	// Published values for MurmurHash3_x86_32 at seed 0.
	for word, want := range map[uint32]uint32{0: 0x2362f9de, 0xffffffff: 0x76293b50, 0x87654321: 0xf55b516b} {
		var h Hash
		if h.Uint32(word); h.Sum() != want {
			t.Errorf("the sum of %#x is %#x, want %#x", word, h.Sum(), want)
		}
	}
}

func TestHashTellsTextsApart(t *testing.T) {
	seen := map[uint32][2]string{}
	for _, pair := range [][2]string{{"", ""}, {"\x00", ""}, {"abcd", "e"}, {"e", "abcd"}, {"abc", "de"}, {"abcde", ""}, {"abcdf", ""}} {
		var texts, bytes Hash
		for _, s := range pair {
			texts.Text(s)
			bytes.Bytes([]byte(s))
		}
		if texts != bytes {
			t.Errorf("Text and Bytes differ on %q", pair)
		}
		if other, ok := seen[texts.Sum()]; ok {
			t.Errorf("%q and %q have the same sum", pair, other)
		}
		seen[texts.Sum()] = pair
	}
}
