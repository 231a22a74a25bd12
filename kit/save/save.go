// Package save writes Go values as bytes and reads them back exactly: unexported fields,
// every bit of a float, and nil apart from empty. Equal values give equal bytes.
//
// It takes numbers, booleans, strings, and arrays, slices, maps and structs of those, and
// otherwise a type with MarshalBinary and UnmarshalBinary methods, such as time.Time. It skips
// a field tagged `save:"-"`. Anything else is an error that names the field, never a silent gap.
//
// The bytes name nothing, so only the same types can read them. It is made for
// snapshots of a running game, not for files that outlive a release.
package save

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
)

// ErrMalformed means that bytes are not what the same type wrote.
var ErrMalformed = errors.New("save: the bytes are cut short, damaged or of another type")

// Codec writes and reads the values of one type. It is safe for concurrent use.
type Codec struct {
	root    *shape
	pointer reflect.Type
}

// Links stands numbers in for pointers to things that are saved elsewhere.
type Links interface {
	// Name returns a pointer's number, which is never 0.
	Name(pointer any) uint64
	// Find returns the pointer of that type and number, or nil.
	Find(pointer reflect.Type, name uint64) any
}

// NewCodec checks a type. It may hold pointers to the linked types, which go through [Links].
func NewCodec(of reflect.Type, linked ...reflect.Type) (*Codec, error) {
	root, err := (&describer{linked: linked}).describe(of, of.String())
	if err != nil {
		return nil, err
	}
	return &Codec{root, reflect.PointerTo(of)}, nil
}

// Append adds the value behind a pointer to b. links may be nil if no type is linked.
func (c *Codec) Append(b []byte, pointer any, links Links) ([]byte, error) {
	value, err := c.target(pointer)
	if err != nil {
		return nil, err
	}
	return c.root.write(b, value.UnsafePointer(), links)
}

// Read fills the value behind a pointer from the front of b, and returns the rest. Any bytes are safe,
// and the value keeps none of them. Skipped fields stay as they are, except in slices and maps, which are new.
func (c *Codec) Read(b []byte, pointer any, links Links) (rest []byte, _ error) {
	value, err := c.target(pointer)
	if err != nil {
		return nil, err
	}
	r := reader{rest: b, links: links}
	r.read(c.root, value.Elem())
	return r.rest, r.err
}

// Layout describes the bytes, with the names of the fields. Two programs with the same layout can read each other's.
func (c *Codec) Layout() string { return c.root.String() }

func (c *Codec) target(pointer any) (reflect.Value, error) {
	v := reflect.ValueOf(pointer)
	if reflect.TypeOf(pointer) != c.pointer || v.IsNil() {
		return v, fmt.Errorf("save: got a %T, and need a *%v that is not nil", pointer, c.root.of)
	}
	return v, nil
}

var codecs sync.Map // *Codec by the type of a pointer

func codecOf(pointer any) (*Codec, error) {
	t := reflect.TypeOf(pointer)
	if c, ok := codecs.Load(t); ok {
		return c.(*Codec), nil
	}
	if t == nil || t.Kind() != reflect.Pointer {
		return nil, fmt.Errorf("save: got a %T, and need a pointer", pointer)
	}
	c, err := NewCodec(t.Elem())
	if err == nil {
		codecs.Store(t, c)
	}
	return c, err
}

// Marshal returns the value behind a pointer as bytes.
func Marshal(pointer any) ([]byte, error) {
	c, err := codecOf(pointer)
	if err != nil {
		return nil, err
	}
	return c.Append(nil, pointer, nil)
}

// Unmarshal reads what [Marshal] returned for the same type, as [Codec.Read] does.
func Unmarshal(b []byte, pointer any) error {
	c, err := codecOf(pointer)
	if err != nil {
		return err
	}
	if b, err = c.Read(b, pointer, nil); err == nil && len(b) > 0 {
		err = ErrMalformed
	}
	return err
}
