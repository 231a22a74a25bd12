package game

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// codec turns a game's inputs into bytes and back.
type codec[I any] struct {
	size   int // or -1 if it varies
	encode func(I) ([]byte, error)
	decode func([]byte, *I) bool
}

func newCodec[I any]() (codec[I], error) {
	switch any(new(I)).(type) {
	case *[]byte:
		return codec[I]{
			size:   -1,
			encode: func(in I) ([]byte, error) { return slices.Clone(any(in).([]byte)), nil },
			decode: func(data []byte, in *I) bool { *any(in).(*[]byte) = slices.Clone(data); return true },
		}, nil
	case interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}:
		return codec[I]{
			size:   -1,
			encode: func(in I) ([]byte, error) { return any(&in).(encoding.BinaryMarshaler).MarshalBinary() },
			decode: func(data []byte, in *I) bool {
				return any(in).(encoding.BinaryUnmarshaler).UnmarshalBinary(slices.Clone(data)) == nil
			},
		}, nil
	}
	t := reflect.TypeFor[I]()
	if err := checkPlain(t, t.String()); err != nil {
		return codec[I]{}, err
	}
	size := binary.Size(new(I))
	if size > wire.MaxInput {
		return codec[I]{}, fmt.Errorf("the input %v has %d bytes; the limit is %d", t, size, wire.MaxInput)
	}
	return codec[I]{
		size:   size,
		encode: func(in I) ([]byte, error) { return binary.Append(nil, binary.BigEndian, in) },
		decode: func(data []byte, in *I) bool {
			n, err := binary.Decode(data, binary.BigEndian, in)
			return err == nil && n == len(data)
		},
	}, nil
}

// checkPlain names the first part of an input that is not the same bytes on every machine.
func checkPlain(t reflect.Type, path string) error {
	switch t.Kind() {
	case reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return nil
	case reflect.Array:
		return checkPlain(t.Elem(), path+"[]")
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() {
				return fmt.Errorf("the input's field %s.%s is not exported", path, field.Name)
			}
			if err := checkPlain(field.Type, path+"."+field.Name); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("the input's %s is of kind %v; use integers of a set size such as int16 or fixed.Num, booleans, "+
		"arrays and structs, or give the input MarshalBinary and UnmarshalBinary methods", path, t.Kind())
}
