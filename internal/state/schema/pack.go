package schema

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"
)

// Pack writes a struct into a row. A number outside its bounds is clamped. What cannot
// travel at all is cut or zeroed, so the row is always valid, and the error names one such field.
func (l *Layout) Pack(row Row, value reflect.Value) error { return l.pack(row[l.lead:], value) }

func (t *Type) pack(row Row, v reflect.Value) (fault error) {
	switch t.form {
	case boolean:
		if row[0] = 0; v.Bool() {
			row[0] = 1
		}
	case signed:
		t.store(row, uint64(clampInteger(t, v.Int())))
	case unsigned:
		t.store(row, clampInteger(t, v.Uint()))
	case stepped, float:
		f := v.Float()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			f, fault = 0, fmt.Errorf("%s is not a finite number", t.path)
		}
		t.store(row, t.floatBits(f))
	case text:
		return t.packText(row, v.String())
	case record:
		for _, field := range t.Fields {
			if err := field.pack(row, v.Field(field.index)); err != nil {
				fault = err
			}
			row = row[field.words:]
		}
	case array, slice:
		n := min(v.Len(), t.Len)
		if v.Len() > n {
			fault = fmt.Errorf("%s has more than the %d elements that its len tag allows", t.path, t.Len)
		}
		if row = row[:t.words]; t.form == slice {
			row[0], row = uint32(n), row[1:]
		}
		for i := range n {
			if err := t.Of.pack(row, v.Index(i)); err != nil {
				fault = err
			}
			row = row[t.Of.words:]
		}
		clear(row)
	}
	return fault
}

func (t *Type) store(row Row, bits uint64) {
	if row[0] = uint32(bits); t.words == 2 {
		row[1] = uint32(bits >> 32)
	}
}

func clampInteger[N int64 | uint64](t *Type, n N) N {
	if t.Min != nil && float64(n) < *t.Min {
		return N(math.Ceil(*t.Min))
	}
	if t.Max != nil && float64(n) > *t.Max {
		return N(math.Floor(*t.Max))
	}
	return n
}

func (t *Type) floatBits(f float64) uint64 {
	if t.form == stepped {
		steps := t.steps(f)
		if math.Abs(steps) > 1<<22 && t.Kind == "float32" { // finer than a float32, and Check wants a count that survives being one
			steps = t.steps(float64(float32(steps * t.Step)))
		}
		return uint64(int64(steps))
	}
	if t.Min != nil {
		f = max(f, *t.Min)
	}
	if t.Max != nil {
		f = min(f, *t.Max)
	}
	if t.words == 1 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

func (t *Type) steps(f float64) float64 {
	steps := math.Floor(f/t.Step + 0.5)
	switch turn := float64(t.Turn); {
	case t.Turn > 0 && math.Abs(steps) < turn:
		return shortest(steps, turn)
	case t.Turn > 0:
		return shortest(float64(int64(max(-1e18, min(steps, 1e18)))%int64(t.Turn)), turn)
	case steps < t.least:
		return t.least
	case steps > t.most:
		return t.most
	}
	return steps
}

// stepRange returns the least and the most steps. A bound that rounding put a hair off a step still counts as on it.
func (t *Type) stepRange() (low, high float64) {
	const hair = 1e-6
	low, high = math.MinInt32, math.MaxInt32
	if t.Min != nil {
		low = max(low, math.Ceil(*t.Min/t.Step-hair))
	}
	if t.Max != nil {
		high = min(high, math.Floor(*t.Max/t.Step+hair))
	}
	return low, high
}

// shortest brings an angle that is within one turn of zero into the half turn on either side.
func shortest(angle, turn float64) float64 {
	switch {
	case angle >= turn/2:
		return angle - turn
	case angle < -turn/2:
		return angle + turn
	}
	return angle
}

func (t *Type) packText(row Row, s string) (fault error) {
	if len(s) > t.Len || !utf8.ValidString(s) {
		fault = fmt.Errorf("%s is not UTF-8 of at most %d bytes, which a len tag sets", t.path, t.Len)
		s = strings.ToValidUTF8(s[:min(len(s), t.Len)], "")
	}
	clear(row[:t.words])
	row[0] = uint32(len(s))
	for i := range len(s) {
		row[1+i/4] |= uint32(s[i]) << (i % 4 * 8)
	}
	return fault
}
