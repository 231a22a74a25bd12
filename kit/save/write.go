package save

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// write appends an addressable value. Integers are varints, and floats are little-endian.
func (s *shape) write(b []byte, v reflect.Value, links Links) (_ []byte, err error) {
	switch s.form {
	case empty:
		b = append(b, 0)
	case boolean:
		if b = append(b, 0); v.Bool() {
			b[len(b)-1] = 1
		}
	case signed:
		b = binary.AppendVarint(b, v.Int())
	case unsigned:
		b = binary.AppendUvarint(b, v.Uint())
	case single:
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(v.Float())))
	case double:
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v.Float()))
	case text:
		b = append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	case blob:
		b = append(appendLength(b, v), v.Bytes()...)
	case list:
		b = appendLength(b, v)
		fallthrough
	case array:
		for i := 0; i < v.Len() && err == nil; i++ {
			b, err = s.elem.write(b, v.Index(i), links)
		}
	case table:
		return s.writeTable(appendLength(b, v), v, links)
	case record:
		for i := 0; i < len(s.fields) && err == nil; i++ {
			b, err = s.fields[i].write(b, s.fields[i].in(v), links)
		}
	case link:
		if v.IsNil() {
			return append(b, 0), nil
		}
		b = binary.AppendUvarint(b, links.Name(v.Interface()))
	case custom:
		data, err := v.Addr().Interface().(marshaler).MarshalBinary()
		if err != nil {
			return nil, fmt.Errorf("save: %v: %w", s.of, err)
		}
		b = append(binary.AppendUvarint(b, uint64(len(data))), data...)
	}
	return b, err
}

// appendLength writes 0 for nil, and otherwise one more than the length.
func appendLength(b []byte, v reflect.Value) []byte {
	if v.IsNil() {
		return append(b, 0)
	}
	return binary.AppendUvarint(b, uint64(v.Len())+1)
}

// writeTable goes by the keys' bytes, since a map has no order.
func (s *shape) writeTable(b []byte, v reflect.Value, links Links) (_ []byte, err error) {
	type entry struct {
		key   []byte
		value reflect.Value
	}
	var keys []byte
	entries, key := make([]entry, 0, v.Len()), reflect.New(s.key.of).Elem()
	values := reflect.MakeSlice(reflect.SliceOf(s.elem.of), v.Len(), v.Len())
	for it := v.MapRange(); it.Next(); {
		start, value := len(keys), values.Index(len(entries))
		key.SetIterKey(it)
		value.SetIterValue(it)
		if keys, err = s.key.write(keys, key, links); err != nil {
			return nil, err
		}
		entries = append(entries, entry{keys[start:], value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	for i := 0; i < len(entries) && err == nil; i++ {
		b, err = s.elem.write(append(b, entries[i].key...), entries[i].value, links)
	}
	return b, err
}
