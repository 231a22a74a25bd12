package save

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// write appends the value at an address. Integers are varints, and floats are little-endian.
// It runs on a room's tick, where reflection would make it several times as slow.
func (s *shape) write(b []byte, at unsafe.Pointer, links Links) (_ []byte, err error) {
	switch s.form {
	case empty:
		b = append(b, 0)
	case boolean:
		b = append(b, *(*byte)(at))
	case signed:
		unused := 64 - 8*s.size
		b = binary.AppendVarint(b, int64(load(at, s.size)<<unused)>>unused)
	case unsigned:
		b = binary.AppendUvarint(b, load(at, s.size))
	case single:
		b = binary.LittleEndian.AppendUint32(b, *(*uint32)(at))
	case double:
		b = binary.LittleEndian.AppendUint64(b, *(*uint64)(at))
	case text:
		b = append(binary.AppendUvarint(b, uint64(len(*(*string)(at)))), *(*string)(at)...)
	case array:
		return s.elem.writeAll(b, at, s.of.Len(), links)
	case record:
		for i := 0; i < len(s.fields) && err == nil; i++ {
			b, err = s.fields[i].write(b, unsafe.Add(at, s.fields[i].offset), links)
		}
	default:
		return s.writeIndirect(b, reflect.NewAt(s.of, at).Elem(), links)
	}
	return b, err
}

func load(at unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(at))
	case 2:
		return uint64(*(*uint16)(at))
	case 4:
		return uint64(*(*uint32)(at))
	}
	return *(*uint64)(at)
}

func (s *shape) writeAll(b []byte, first unsafe.Pointer, count int, links Links) (_ []byte, err error) {
	for i := 0; i < count && err == nil; i++ {
		b, err = s.write(b, unsafe.Add(first, uintptr(i)*s.size), links)
	}
	return b, err
}

func (s *shape) writeIndirect(b []byte, v reflect.Value, links Links) ([]byte, error) {
	switch s.form {
	case blob:
		return append(appendLength(b, v), v.Bytes()...), nil
	case list:
		return s.elem.writeAll(appendLength(b, v), v.UnsafePointer(), v.Len(), links)
	case table:
		return s.writeTable(appendLength(b, v), v, links)
	case link:
		if v.IsNil() {
			return append(b, 0), nil
		}
		return binary.AppendUvarint(b, links.Name(v.Interface())), nil
	}
	data, err := v.Addr().Interface().(marshaler).MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf("save: %v: %w", s.of, err)
	}
	return append(binary.AppendUvarint(b, uint64(len(data))), data...), nil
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
		if keys, err = s.key.write(keys, key.Addr().UnsafePointer(), links); err != nil {
			return nil, err
		}
		entries = append(entries, entry{keys[start:], value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	for i := 0; i < len(entries) && err == nil; i++ {
		b, err = s.elem.write(append(b, entries[i].key...), entries[i].value.Addr().UnsafePointer(), links)
	}
	return b, err
}
