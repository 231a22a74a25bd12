// Package saved is the encoding in which matches save themselves: varints and sized bytes, with no names.
package saved

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed is a Reader's error.
var ErrMalformed = errors.New("the saved match is malformed")

// Int appends numbers.
func Int(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.AppendVarint(b, int64(n))
	}
	return b
}

// Uint64 appends a number that uses all its bits.
func Uint64(b []byte, n uint64) []byte { return binary.AppendUvarint(b, n) }

// Bool appends flags.
func Bool(b []byte, flags ...bool) []byte {
	for _, yes := range flags {
		if b = append(b, 0); yes {
			b[len(b)-1] = 1
		}
	}
	return b
}

// Bytes appends a field with its size.
func Bytes[T []byte | string](b []byte, field T) []byte { return append(Int(b, len(field)), field...) }

// Ints appends a list with its length.
func Ints(b []byte, list []int) []byte { return Int(Int(b, len(list)), list...) }

// Reader takes fields off the front of its bytes. After a fault it yields zeros.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader reads b, which the fields that it returns point into.
func NewReader(b []byte) *Reader { return &Reader{rest: b} }

// Fail marks the bytes as malformed.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// More reports whether bytes are left.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Close returns ErrMalformed after a fault, or if bytes are left.
func (r *Reader) Close() error {
	if r.failed || r.More() {
		return ErrMalformed
	}
	return nil
}

// Uint64 reads what Uint64 wrote.
func (r *Reader) Uint64() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Int reads one number.
func (r *Reader) Int() int {
	n := r.Uint64()
	return int(int64(n>>1) ^ -int64(n&1))
}

// Below reads a number from zero up to limit, which is left out.
func (r *Reader) Below(limit int) int {
	n := r.Int()
	if n < 0 || n >= limit {
		r.Fail()
		return 0
	}
	return n
}

// Count reads the length of a list whose items take a byte or more each.
func (r *Reader) Count() int {
	n := r.Int()
	if n < 0 || n > len(r.rest) {
		r.Fail()
		return 0
	}
	return n
}

// Bool reads one flag.
func (r *Reader) Bool() bool { return r.Uint64() != 0 }

// Bytes reads a field with its size.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	field := r.rest[:n:n]
	r.rest = r.rest[n:]
	return field
}

// Ints reads a list, which is nil if it is empty.
func (r *Reader) Ints() (list []int) {
	for range r.Count() {
		list = append(list, r.Int())
	}
	return list
}

// Rest takes all that is left.
func (r *Reader) Rest() (rest []byte) {
	rest, r.rest = r.rest, nil
	return rest
}
