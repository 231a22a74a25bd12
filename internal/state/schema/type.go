// Package schema turns a game's structs into rows of 32-bit words, and rows into bits.
// A row is all that replication knows of an entity. docs/state-protocol.md specifies both steps.
package schema

import (
	"fmt"
	"math"
	"slices"
)

// MaxWords is the most words in a row. Whatever they hold, they fit one unreliable message.
const MaxWords = 2048

// maxDepth stops a type that contains itself.
const maxDepth = 16

// Row is a value as words. The zero value of any type is a row of zeros.
type Row []uint32

// Level is how close a viewer is to an entity, and how close one must be to see a field.
type Level uint8

// The levels.
const (
	Public Level = iota
	Team
	Owner
	Levels
)

// Type describes a struct, a field or an element. It is sent to clients as JSON.
type Type struct {
	Name string `json:"name,omitempty"`
	// Kind is Go's name for it, such as uint8, string, slice or struct.
	Kind string `json:"kind"`
	See  Level  `json:"see,omitempty"`
	// Len is an array's length, or the most that a slice or a string may have.
	Len int `json:"len,omitempty"`
	// Step is what a float is rounded to. Without one it travels exactly.
	Step float64  `json:"step,omitempty"`
	Min  *float64 `json:"min,omitempty"`
	Max  *float64 `json:"max,omitempty"`
	// Turn is the number of steps in a full turn, if the number is an angle.
	Turn int `json:"turn,omitempty"`
	// Smooth numbers are interpolated.
	Smooth   bool    `json:"smooth,omitempty"`
	Position bool    `json:"position,omitempty"`
	Of       *Type   `json:"of,omitempty"`
	Fields   []*Type `json:"fields,omitempty"`

	index int    // among its Go struct's fields
	path  string // for errors
	form  form
	words int
	// least and most are the stepRange of a stepped number.
	least, most float64
}

// form is how a kind is stored.
type form uint8

const (
	boolean form = iota + 1
	signed
	unsigned
	stepped
	float
	text
	array
	slice
	record
)

var scalars = map[string]struct {
	form  form
	words int
}{
	"bool": {boolean, 1}, "float32": {float, 1}, "float64": {float, 2},
	"int8": {signed, 1}, "int16": {signed, 1}, "int32": {signed, 1}, "int64": {signed, 2}, "int": {signed, 2},
	"uint8": {unsigned, 1}, "uint16": {unsigned, 1}, "uint32": {unsigned, 1}, "uint64": {unsigned, 2}, "uint": {unsigned, 2},
}

// measure works out how the type is stored. The type may come from a file.
func (t *Type) measure(path string, depth int) error {
	if t == nil || depth > maxDepth || t.Len < 0 || t.See >= Levels {
		return fmt.Errorf("%s has no valid description", path)
	}
	t.path, t.words = path, 0
	length := min(t.Len, 4*MaxWords)
	switch scalar, ok := scalars[t.Kind]; {
	case ok && scalar.form == float && t.Step > 0:
		t.form, t.words = stepped, 1
		t.least, t.most = t.stepRange()
	case ok:
		t.form, t.words = scalar.form, scalar.words
	case t.Kind == "string":
		t.form, t.words = text, 1+(length+3)/4
	case t.Kind == "array", t.Kind == "slice":
		if err := t.Of.measure(path+"[]", depth+1); err != nil {
			return err
		}
		if t.form, t.words = array, length*t.Of.words; t.Kind == "slice" {
			t.form, t.words = slice, t.words+1
		}
	case t.Kind == "struct" && !slices.Contains(t.Fields, nil):
		t.form = record
		for _, field := range t.Fields {
			if err := field.measure(path+"."+field.Name, depth+1); err != nil {
				return err
			}
			t.words += field.words
		}
	default:
		return fmt.Errorf("%s is of the unknown kind %q", path, t.Kind)
	}
	if t.words > MaxWords || t.Len > length {
		return fmt.Errorf("%s takes over %d words of 4 bytes, which is the limit; split it into several entities", path, MaxWords)
	}
	return nil
}

// integer reads a whole number, a count of steps or a boolean.
func (t *Type) integer(row Row) int64 {
	switch {
	case t.words == 2:
		return int64(row[0]) | int64(row[1])<<32
	case t.form == unsigned:
		return int64(row[0])
	}
	return int64(int32(row[0]))
}

// number reads a number of any kind.
func (t *Type) number(row Row) float64 {
	switch n := t.integer(row); {
	case t.form == stepped:
		return float64(n) * t.Step
	case t.form == unsigned:
		return float64(uint64(n))
	case t.form != float:
		return float64(n)
	case t.words == 1:
		return float64(math.Float32frombits(row[0]))
	default:
		return math.Float64frombits(uint64(n))
	}
}
