package save

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// reader takes values off the front of its bytes. After a fault it yields zeros.
type reader struct {
	rest  []byte
	links Links
	err   error
}

func (r *reader) fail(err error) { r.rest, r.err = nil, cmp.Or(r.err, err) }

func (r *reader) need(holds bool) bool {
	if !holds {
		r.fail(ErrMalformed)
	}
	return r.err == nil
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if !r.need(size > 0) {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) take(n uint64) (taken []byte) {
	if r.need(n <= uint64(len(r.rest))) {
		taken, r.rest = r.rest[:n], r.rest[n:]
	}
	return taken
}

func (r *reader) bits(size uint64) uint64 {
	var word [8]byte
	copy(word[:], r.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (r *reader) read(s *shape, v reflect.Value) {
	switch s.form {
	case empty:
		r.need(r.number() == 0)
	case boolean:
		v.SetBool(r.number() != 0)
	case signed:
		folded := r.number()
		if n := int64(folded>>1) ^ -int64(folded&1); r.need(!v.OverflowInt(n)) {
			v.SetInt(n)
		}
	case unsigned:
		if n := r.number(); r.need(!v.OverflowUint(n)) {
			v.SetUint(n)
		}
	case single:
		v.SetFloat(float64(math.Float32frombits(uint32(r.bits(4)))))
	case double:
		v.SetFloat(math.Float64frombits(r.bits(8)))
	case text:
		v.SetString(string(r.take(r.number())))
	case blob, list, table:
		v.SetZero()
		if length := r.number(); length > 0 {
			r.fill(s, v, length-1)
		}
	case array:
		for i := range v.Len() {
			r.read(s.elem, v.Index(i))
		}
	case record:
		for _, f := range s.fields {
			r.read(f.shape, f.in(v))
		}
	case link:
		v.SetZero()
		if name := r.number(); name != 0 {
			if found := r.links.Find(s.of, name); r.need(found != nil) {
				v.Set(reflect.ValueOf(found))
			}
		}
	case custom:
		if data := r.take(r.number()); r.err == nil {
			if err := v.Addr().Interface().(marshaler).UnmarshalBinary(bytes.Clone(data)); err != nil {
				r.fail(fmt.Errorf("save: %v: %w", s.of, err))
			}
		}
	}
}

// fill makes a slice or a map. It grows as it reads, so a false length allocates nothing.
func (r *reader) fill(s *shape, v reflect.Value, length uint64) {
	switch s.form {
	case blob:
		v.SetBytes(append([]byte{}, r.take(length)...))
	case list:
		v.Set(reflect.MakeSlice(s.of, 0, 0))
		for i := 0; uint64(i) < length && r.err == nil; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			r.read(s.elem, v.Index(i))
		}
	case table:
		v.Set(reflect.MakeMap(s.of))
		for ; length > 0 && r.err == nil; length-- {
			key, value := reflect.New(s.key.of).Elem(), reflect.New(s.elem.of).Elem()
			r.read(s.key, key)
			r.read(s.elem, value)
			v.SetMapIndex(key, value)
		}
	}
}
