package dirty

import (
	"encoding"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
)

// cell is a copy of one field's value that shares no mutable memory with it, and compares with ==.
type cell struct {
	bits uint64
	text string
}

// codec is how a field becomes a cell, a store's value and a field again.
type codec uint8

const (
	asBool codec = iota
	asInt
	asUint
	asFloat
	asString
	asBytes
	asText // by its own methods, like time.Time
	asJSON
)

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

func codecOf(t reflect.Type) (c codec, supported bool) {
	switch v := reflect.Zero(t); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[textual]()):
		return asText, true
	case t.Kind() == reflect.Bool:
		return asBool, true
	case v.CanInt():
		return asInt, true
	case v.CanUint():
		return asUint, true
	case v.CanFloat():
		return asFloat, true
	case t.Kind() == reflect.String:
		return asString, true
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return asBytes, true
	default:
		_, err := json.Marshal(v.Interface())
		return asJSON, err == nil
	}
}

func (c codec) read(to *cell, v reflect.Value, scratch *[]byte) (err error) {
	var encoded []byte
	switch c {
	case asBool:
		if to.bits = 0; v.Bool() {
			to.bits = 1
		}
	case asInt:
		to.bits = uint64(v.Int())
	case asUint:
		to.bits = v.Uint()
	case asFloat:
		to.bits = math.Float64bits(v.Float()) // so that NaN equals itself
	case asString:
		to.text = v.String()
		return nil
	case asBytes:
		encoded = v.Bytes()
	case asText:
		if appender, ok := v.Addr().Interface().(encoding.TextAppender); ok {
			*scratch, err = appender.AppendText((*scratch)[:0])
			encoded = *scratch
		} else {
			encoded, err = v.Addr().Interface().(textual).MarshalText()
		}
	case asJSON:
		encoded, err = json.Marshal(v.Addr().Interface())
	}
	if to.text != string(encoded) {
		to.text = string(encoded)
	}
	return err
}

// value returns a cell as one of the types that [Field] lists.
func (c codec) value(from cell) any {
	switch c {
	case asBool:
		return from.bits != 0
	case asInt:
		return int64(from.bits)
	case asUint:
		if from.bits > math.MaxInt64 {
			return strconv.FormatUint(from.bits, 10)
		}
		return int64(from.bits)
	case asFloat:
		return math.Float64frombits(from.bits)
	case asBytes:
		return []byte(from.text)
	}
	return from.text
}

// text returns a cell in the form that parse reads.
func (c codec) text(from cell) string {
	switch v := c.value(from).(type) {
	case bool:
		return strconv.FormatBool(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case string:
		return v
	}
	return from.text
}

func (c codec) parse(to reflect.Value, text string) error {
	switch c {
	case asBool:
		b, err := strconv.ParseBool(text)
		to.SetBool(b)
		return err
	case asInt:
		n, err := strconv.ParseInt(text, 10, to.Type().Bits())
		to.SetInt(n)
		return err
	case asUint:
		n, err := strconv.ParseUint(text, 10, to.Type().Bits())
		to.SetUint(n)
		return err
	case asFloat:
		f, err := strconv.ParseFloat(text, to.Type().Bits())
		to.SetFloat(f)
		return err
	case asString:
		to.SetString(text)
	case asBytes:
		if text != "" {
			to.SetBytes([]byte(text))
		}
	case asText:
		return to.Addr().Interface().(textual).UnmarshalText([]byte(text))
	case asJSON:
		return json.Unmarshal([]byte(text), to.Addr().Interface())
	}
	return nil
}
