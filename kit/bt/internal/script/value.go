// Package script compiles and runs the expressions of BehaviorTree.CPP's scripting
// language. It owns the values that they compute, and leaves it to the caller to say
// where each variable is kept.
package script

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Kind says which field of a Value counts.
type Kind uint8

// The kinds of value. True and false are the numbers 1 and 0.
const (
	Unset Kind = iota
	Number
	Text
	Object
)

// Value is a blackboard entry or the result of an expression.
type Value struct {
	Kind    Kind
	Numeric bool // Num is valid: always for a Number, and for a Text that spells one
	Num     float64
	Str     string // of a Text, and of a Number that keeps its spelling
	Obj     any
}

// Num returns a number.
func Num(f float64) Value { return Value{Kind: Number, Numeric: true, Num: f} }

// Bool returns 1 or 0.
func Bool(b bool) Value {
	if b {
		return Num(1)
	}
	return Num(0)
}

// Str returns text, which also serves as the number or truth value that it spells.
func Str(s string) Value {
	v := Value{Kind: Text, Str: s}
	switch s = strings.TrimSpace(s); s {
	case "true", "True", "TRUE":
		v.Num, v.Numeric = 1, true
	case "false", "False", "FALSE":
		v.Numeric = true
	default:
		v.Num, v.Numeric = parseNumber(s)
	}
	return v
}

// Enums names numbers.
type Enums map[string]float64

// Literal is Str, except that the name of an enum also serves as its number.
func (e Enums) Literal(s string) Value {
	if f, ok := e[s]; ok {
		return Value{Kind: Text, Str: s, Numeric: true, Num: f}
	}
	return Str(s)
}

// Argument is Literal, except that digits are a number, so that two of them add
// and order as numbers do. It is still read as text in its own spelling.
func (e Enums) Argument(s string) Value {
	v := e.Literal(s)
	if _, ok := parseNumber(strings.TrimSpace(s)); ok {
		v.Kind = Number
	}
	return v
}

func parseNumber(s string) (float64, bool) {
	if hex, ok := strings.CutPrefix(s, "0x"); ok {
		n, err := strconv.ParseUint(hex, 16, 53)
		return float64(n), err == nil
	}
	// Ordinary words stop here, since a failed ParseFloat allocates.
	if strings.Trim(s, "0123456789+-.eE") != "" || !strings.ContainsAny(s, "0123456789") {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// String returns the value as the concatenation operator writes it.
func (v Value) String() string {
	switch {
	case v.Kind == Number && v.Str == "":
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	case v.Kind == Object:
		return fmt.Sprint(v.Obj)
	}
	return v.Str
}

// Describe names the value for an error message.
func (v Value) Describe() string {
	switch v.Kind {
	case Text:
		return fmt.Sprintf("%.40q", v.Str)
	case Object:
		return fmt.Sprintf("a %T", v.Obj)
	}
	return v.String()
}

// Truth returns the value as a condition.
func (v Value) Truth() (bool, error) {
	if !v.Numeric {
		return false, fmt.Errorf("%s is neither true nor false", v.Describe())
	}
	return v.Num != 0, nil
}

// Store assigns v. An entry that holds a number goes on holding one, unless that is an Argument.
func (v Value) Store(entry *Value) error {
	if entry.Kind == Number && entry.Str == "" {
		if !v.Numeric {
			return fmt.Errorf("cannot assign %s to an entry that holds a number", v.Describe())
		}
		v = Num(v.Num)
	}
	*entry = v
	return nil
}

// epsilon is how far apart equal numbers may be: the precision of a float32, as in BehaviorTree.CPP.
const epsilon = 0x1p-23

// Matches reports whether a and b are the same number or the same text.
func Matches(a, b Value) bool {
	if a.Numeric && b.Numeric {
		return a.Num == b.Num || math.Abs(a.Num-b.Num) <= epsilon
	}
	return a.Kind == Text && b.Kind == Text && a.Str == b.Str
}

func equal(a, b Value) (bool, error) {
	switch {
	case a.Kind == Text && b.Kind == Text:
		return a.Str == b.Str, nil
	case a.Numeric && b.Numeric:
		return Matches(a, b), nil
	case a.Str != "" && b.Kind == Text, b.Str != "" && a.Kind == Text: // an Argument and a word
		return false, nil
	case a.Kind == Object && b.Kind == Object && reflect.ValueOf(a.Obj).Comparable():
		return a.Obj == b.Obj, nil
	case a.Kind == Object && b.Numeric && wholeObject(a), b.Kind == Object && a.Numeric && wholeObject(b):
		return false, nil
	}
	return false, fmt.Errorf("cannot compare %s with %s", a.Describe(), b.Describe())
}

// wholeObject reports whether v is an integer that is an Object for being too large for a Number.
func wholeObject(v Value) bool {
	r := reflect.ValueOf(v.Obj)
	return r.CanInt() || r.CanUint()
}
