// Package bitio packs numbers into bits, the least significant first.
package bitio

import (
	"encoding/binary"
	"math/bits"
)

// Writer gathers bits. The zero value is ready.
type Writer struct {
	bytes []byte
	tail  uint64 // the bits that are not in bytes yet
	held  int    // how many those are; under 32
}

// Reset empties the writer, and overwrites what Bytes returned.
func (w *Writer) Reset() { *w = Writer{bytes: w.bytes[:0]} }

// Len is the number of bits written.
func (w *Writer) Len() int { return 8*len(w.bytes) + w.held }

// Bits writes the low n bits of v, 32 at most.
func (w *Writer) Bits(v uint32, n int) {
	w.tail |= uint64(v) & (1<<n - 1) << w.held
	if w.held += n; w.held >= 32 {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(w.tail))
		w.tail, w.held = w.tail>>32, w.held-32
	}
}

// Bool writes one bit.
func (w *Writer) Bool(yes bool) {
	if yes {
		w.Bits(1, 1)
	} else {
		w.Bits(0, 1)
	}
}

// Small writes a number that is mostly near zero, in Elias's gamma code: 0 takes one bit.
// It must be below 2^32 - 1.
func (w *Writer) Small(n uint32) {
	size := bits.Len32(n+1) - 1
	if size < 16 {
		w.Bits(((n+1)<<1|1)<<size, 2*size+1)
		return
	}
	w.Bits(1<<size, size+1)
	w.Bits(n+1, size)
}

// Wide writes a number above zero, of any size: its length, then its bits below the highest.
func (w *Writer) Wide(n uint32) {
	size := bits.Len32(n) - 1
	if size <= 27 {
		w.Bits(n<<5|uint32(size), 5+size)
		return
	}
	w.Bits(uint32(size), 5)
	w.Bits(n, size)
}

// Copy writes the first n bits of b.
func (w *Writer) Copy(b []byte, n int) {
	for ; n > 0 && len(b) >= 4; n, b = n-32, b[4:] {
		w.Bits(binary.LittleEndian.Uint32(b), min(n, 32))
	}
	for ; n > 0; n, b = n-8, b[1:] {
		w.Bits(uint32(b[0]), min(n, 8))
	}
}

// Bytes pads to a whole byte with zeros, and returns all that was written.
func (w *Writer) Bytes() []byte {
	for ; w.held > 0; w.held -= 8 {
		w.bytes, w.tail = append(w.bytes, byte(w.tail)), w.tail>>8
	}
	w.held = 0
	return w.bytes
}

// Reader takes bits off a message. Once it has failed, it yields zeros.
type Reader struct {
	rest   []byte
	head   uint64
	held   int
	failed bool
}

// NewReader reads b.
func NewReader(b []byte) Reader { return Reader{rest: b} }

// Fail marks the message as malformed.
func (r *Reader) Fail() { *r = Reader{failed: true} }

// Failed reports whether the message was malformed, or ended too soon.
func (r *Reader) Failed() bool { return r.failed }

// Done reports whether only padding is left.
func (r *Reader) Done() bool { return len(r.rest) == 0 && r.head == 0 }

// Bits reads n bits, 32 at most.
func (r *Reader) Bits(n int) uint32 {
	for ; r.held < n; r.held += 8 {
		if len(r.rest) == 0 {
			r.Fail()
			return 0
		}
		r.head, r.rest = r.head|uint64(r.rest[0])<<r.held, r.rest[1:]
	}
	v := r.head & (1<<n - 1)
	r.head, r.held = r.head>>n, r.held-n
	return uint32(v)
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) == 1 }

// Small reads what Writer.Small wrote.
func (r *Reader) Small() uint32 {
	for size := range 32 {
		if r.Bool() {
			return (1<<size | r.Bits(size)) - 1
		}
	}
	r.Fail()
	return 0
}

// Wide reads what Writer.Wide wrote.
func (r *Reader) Wide() uint32 {
	size := int(r.Bits(5))
	return 1<<size | r.Bits(size)
}
