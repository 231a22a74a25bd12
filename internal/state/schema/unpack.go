package schema

import (
	"math"
	"reflect"
)

// Blend is a moment between two rows. Smooth numbers lie Fraction of the way, and the rest is From's.
type Blend struct {
	From, To Row
	Fraction float64
	// Shift is added to the position.
	Shift [2]float64
}

// Exactly is the Blend that is one row.
func Exactly(row Row) Blend { return Blend{From: row, To: row} }

// Unpack sets the synced fields of a struct. Any words are safe.
func (l *Layout) Unpack(value reflect.Value, b Blend) { l.unpack(&l.Type, value, &b, l.lead) }

// LocateBlend is the position that Unpack would give, before its shift.
func (l *Layout) LocateBlend(b Blend) (position [2]float64) {
	for i, axis := range l.position {
		position[i] = axis.blend(&b, axis.at)
	}
	return position
}

func (l *Layout) unpack(t *Type, v reflect.Value, b *Blend, at int) {
	switch t.form {
	case boolean:
		v.SetBool(b.From[at] != 0)
	case signed, unsigned:
		n := t.integer(b.From[at:])
		if t.Smooth {
			if moved := n + int64(math.Round(t.blend(b, at)+l.shift(t, b, at)-t.number(b.From[at:]))); fits(v, n, moved) {
				n = moved
			}
		}
		if t.form == signed {
			v.SetInt(n)
		} else {
			v.SetUint(uint64(n))
		}
	case stepped, float:
		f := t.blend(b, at)
		if shift := l.shift(t, b, at); shift != 0 {
			f += shift
		}
		v.SetFloat(f)
	case text:
		t.unpackText(v, b.From[at:])
	case record:
		for _, field := range t.Fields {
			l.unpack(field, v.Field(field.index), b, at)
			at += field.words
		}
	case slice:
		n := int(min(b.From[at], uint32(t.Len)))
		if b.To[at] != b.From[at] { // its elements may have moved
			still := Exactly(b.From)
			b = &still
		}
		v.Grow(max(0, n-v.Len()))
		v.SetLen(n)
		at++
		fallthrough
	case array:
		for i := range v.Len() {
			l.unpack(t.Of, v.Index(i), b, at+i*t.Of.words)
		}
	}
}

// fits reports whether a whole number can move from one value to another without wrapping round.
func fits(v reflect.Value, from, to int64) bool {
	if v.CanInt() {
		return !v.OverflowInt(to)
	}
	return (to >= 0 || from < 0) && !v.OverflowUint(uint64(to))
}

func (l *Layout) shift(t *Type, b *Blend, at int) float64 {
	switch {
	case !t.Position || !l.Placed():
		return 0
	case at == l.position[0].at:
		return b.Shift[0]
	}
	return b.Shift[1]
}

func (t *Type) blend(b *Blend, at int) float64 {
	from := t.number(b.From[at:])
	if !t.Smooth || b.Fraction == 0 {
		return from
	}
	way := t.number(b.To[at:]) - from
	if t.Turn > 0 {
		return shortest(from+shortest(way, 2*math.Pi)*b.Fraction, 2*math.Pi)
	}
	return from + way*b.Fraction
}

func (t *Type) unpackText(v reflect.Value, row Row) {
	bytes := make([]byte, 0, defaultText)
	for i := range min(row[0], uint32(t.Len)) {
		bytes = append(bytes, byte(row[1+i/4]>>(i%4*8)))
	}
	if v.String() != string(bytes) {
		v.SetString(string(bytes))
	}
}
