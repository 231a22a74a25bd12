package bt

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

// maxMillis is a century, so that adding a wait to an agent's time cannot overflow.
const maxMillis = 100 * 365 * 24 * 3600 * 1000

// valueOf turns a Go value into a blackboard entry.
func valueOf[T any](value T) script.Value {
	if d, ok := any(value).(time.Duration); ok {
		return script.Num(float64(d) / float64(time.Millisecond))
	}
	switch r := reflect.ValueOf(value); {
	case !r.IsValid(), r.Kind() == reflect.Pointer && r.IsNil():
		return script.Value{}
	case r.CanFloat():
		return script.Num(r.Float())
	case r.Kind() == reflect.Bool:
		return script.Bool(r.Bool())
	case r.Kind() == reflect.String:
		return script.Str(r.String())
	// A larger integer, such as an id, is kept whole as an object.
	case r.CanInt() && -script.MaxWhole <= r.Int() && r.Int() <= script.MaxWhole:
		return script.Num(float64(r.Int()))
	case r.CanUint() && r.Uint() <= script.MaxWhole:
		return script.Num(float64(r.Uint()))
	}
	return script.Value{Kind: script.Object, Obj: value}
}

// convert turns an entry that is set, or a literal, into a Go value.
func convert[T any](v script.Value) (out T, err error) {
	if object, ok := v.Obj.(T); ok {
		return object, nil
	}
	if _, ok := any((*T)(nil)).(encoding.TextUnmarshaler); ok && v.Kind == script.Text && !v.Numeric {
		return unmarshal[T](v)
	}
	whole := v.Numeric && v.Num == math.Trunc(v.Num) && math.Abs(v.Num) <= script.MaxWhole
	switch p := any(&out).(type) {
	case *time.Duration:
		if !v.Numeric || !(math.Abs(v.Num) <= maxMillis) {
			return out, fmt.Errorf("%s is not a number of milliseconds up to a century", v.Describe())
		}
		*p = time.Duration(math.Round(v.Num * float64(time.Millisecond)))
		return out, nil
	case *any:
		if v.Kind == script.Number {
			*p = v.Num
		} else {
			*p = v.Str
		}
		return out, nil
	}
	switch r := reflect.ValueOf(&out).Elem(); {
	case r.CanFloat() && v.Numeric && !r.OverflowFloat(v.Num):
		r.SetFloat(v.Num)
	case r.CanInt() && whole && !r.OverflowInt(int64(v.Num)):
		r.SetInt(int64(v.Num))
	case r.CanUint() && whole && v.Num >= 0 && !r.OverflowUint(uint64(v.Num)):
		r.SetUint(uint64(v.Num))
	case r.Kind() == reflect.Bool && v.Numeric:
		r.SetBool(v.Num != 0)
	case r.Kind() == reflect.String && v.Kind != script.Object:
		r.SetString(v.String())
	default:
		return unmarshal[T](v)
	}
	return out, nil
}

// unmarshal lets a type read itself from text. It is apart from convert because its result escapes.
func unmarshal[T any](v script.Value) (out T, err error) {
	reader, ok := any(&out).(encoding.TextUnmarshaler)
	if !ok || v.Kind != script.Text && v.Str == "" {
		return out, fmt.Errorf("%s does not convert to %v", v.Describe(), reflect.TypeFor[T]())
	}
	if err := reader.UnmarshalText([]byte(v.Str)); err != nil {
		return *new(T), fmt.Errorf("%s: %w", v.Describe(), err)
	}
	return out, nil
}
