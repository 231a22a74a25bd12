package save

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// shape is how one type is saved. Each takes a byte or more, so the size of the input bounds a reader's work.
type shape struct {
	of        reflect.Type
	form      form
	size      uintptr
	key, elem *shape
	fields    []field
}

type form uint8

const (
	empty form = iota // a zero byte
	boolean
	signed
	unsigned
	single
	double
	text
	blob
	array
	list
	table
	record
	link
	custom
)

type field struct {
	*shape
	name   string
	offset uintptr
}

// in returns the field of an addressable struct, in a form that can be set even if it is not exported.
func (f *field) in(record reflect.Value) reflect.Value {
	return reflect.NewAt(f.of, unsafe.Add(record.Addr().UnsafePointer(), f.offset)).Elem()
}

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

type describer struct {
	linked []reflect.Type
	within []reflect.Type
}

func (d *describer) describe(t reflect.Type, path string) (*shape, error) {
	if slices.Contains(d.within, t) {
		return nil, fmt.Errorf("%s cannot be saved: %v contains itself", path, t)
	}
	d.within = append(d.within, t)
	defer func() { d.within = d.within[:len(d.within)-1] }()

	// The methods come second, since a struct inherits those of an embedded field, which know nothing of the others.
	s, err := d.parts(t, path)
	if err != nil && reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]()) && !inherits(t) {
		return &shape{of: t, form: custom, size: t.Size()}, nil
	}
	return s, err
}

func inherits(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool {
		_, byValue := reflect.PointerTo(f.Type).MethodByName("MarshalBinary")
		_, byPointer := f.Type.MethodByName("MarshalBinary")
		return f.Anonymous && (byValue || byPointer)
	})
}

func (d *describer) parts(t reflect.Type, path string) (s *shape, err error) {
	s = &shape{of: t, size: t.Size()}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		s.form = boolean
	case kind >= reflect.Int && kind <= reflect.Int64:
		s.form = signed
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		s.form = unsigned
	case kind == reflect.Float32:
		s.form = single
	case kind == reflect.Float64:
		s.form = double
	case kind == reflect.String:
		s.form = text
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.form = blob
	case kind == reflect.Slice:
		s.form = list
		s.elem, err = d.describe(t.Elem(), path+"[]")
	case kind == reflect.Array && t.Len() == 0:
	case kind == reflect.Array:
		s.form = array
		s.elem, err = d.describe(t.Elem(), path+"[]")
	case kind == reflect.Map:
		s.form = table
		if s.key, err = d.describe(t.Key(), "a key of "+path); err == nil {
			s.elem, err = d.describe(t.Elem(), path+"[]")
		}
	case kind == reflect.Struct:
		err = d.fields(s, path)
	case kind == reflect.Pointer && slices.Contains(d.linked, t.Elem()):
		s.form = link
	default:
		err = fmt.Errorf("%s cannot be saved, being a %v; keep plain data or an id there, or tag the field `save:\"-\"` and set it on restoring", path, t)
	}
	return s, err
}

func (d *describer) fields(s *shape, path string) error {
	for f := range s.of.Fields() {
		tag := f.Tag.Get("save")
		if tag == "-" || f.Name == "_" {
			continue
		}
		if tag != "" {
			return fmt.Errorf("%s.%s has the tag `save:%q`; the only one is `save:\"-\"`", path, f.Name, tag)
		}
		part, err := d.describe(f.Type, path+"."+f.Name)
		if err != nil {
			return err
		}
		s.form, s.fields = record, append(s.fields, field{part, f.Name, f.Offset})
	}
	return nil
}

func (s *shape) String() string {
	switch s.form {
	case blob:
		return "[]uint8"
	case array:
		return fmt.Sprintf("[%d]%v", s.of.Len(), s.elem)
	case list:
		return fmt.Sprintf("[]%v", s.elem)
	case table:
		return fmt.Sprintf("map[%v]%v", s.key, s.elem)
	case record:
		var fields []string
		for _, f := range s.fields {
			fields = append(fields, f.name+" "+f.String())
		}
		return "{" + strings.Join(fields, "; ") + "}"
	case link, custom:
		return s.of.String()
	}
	return s.of.Kind().String()
}
