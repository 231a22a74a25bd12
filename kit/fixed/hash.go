package fixed

import "math/bits"

// Hash is a checksum of a game's state: 32-bit MurmurHash3 over the words fed to
// it. The zero value is ready to use. Feed it in a fixed order, never by ranging
// over a map, and feed a list's length before its items.
//
// It finds simulations that have drifted apart. It does not resist forgery.
type Hash struct{ state, size uint32 }

// Uint32 feeds one word.
func (h *Hash) Uint32(word uint32) {
	word = bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593
	h.state = bits.RotateLeft32(h.state^word, 13)*5 + 0xe6546b64
	h.size += 4
}

// Uint64 feeds two words, the low one first.
func (h *Hash) Uint64(n uint64) {
	h.Uint32(uint32(n))
	h.Uint32(uint32(n >> 32))
}

// Int feeds n as 64 bits, whatever the size of an int.
func (h *Hash) Int(n int) { h.Uint64(uint64(n)) }

// Bool feeds 1 or 0.
func (h *Hash) Bool(b bool) {
	var word uint32
	if b {
		word = 1
	}
	h.Uint32(word)
}

// Num feeds a number.
func (h *Hash) Num(a Num) { h.Uint32(uint32(a)) }

// Angle feeds an angle.
func (h *Hash) Angle(a Angle) { h.Uint32(uint32(a)) }

// Vec feeds X, then Y.
func (h *Hash) Vec(v Vec) {
	h.Num(v.X)
	h.Num(v.Y)
}

// Rand feeds a generator's state, which shows a stray draw at once.
func (h *Hash) Rand(r Rand) {
	for _, word := range [...]uint32{r.A, r.B, r.C, r.Counter} {
		h.Uint32(word)
	}
}

// Bytes feeds the length of data, then data.
func (h *Hash) Bytes(data []byte) { feed(h, data) }

// Text feeds the bytes of s as [Hash.Bytes] does.
func (h *Hash) Text(s string) { feed(h, s) }

// Sum returns the checksum of what was fed so far. More may be fed afterwards.
func (h *Hash) Sum() uint32 {
	sum := h.state ^ h.size
	sum = (sum ^ sum>>16) * 0x85ebca6b
	sum = (sum ^ sum>>13) * 0xc2b2ae35
	return sum ^ sum>>16
}

// feed packs data into little-endian words, and pads the last with zeros.
func feed[T string | []byte](h *Hash, data T) {
	h.Uint32(uint32(len(data)))
	for ; len(data) > 0; data = data[min(4, len(data)):] {
		var word uint32
		for i := range min(4, len(data)) {
			word |= uint32(data[i]) << (8 * i)
		}
		h.Uint32(word)
	}
}
