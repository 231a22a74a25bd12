package fixed

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"testing"
)

// operations are the functions that testdata/vectors.json pins, by its names.
var operations = map[string]any{
	"FromInt": FromInt, "Degrees": Degrees, "Atan2": Atan2,
	"Num.Int": Num.Int, "Num.Floor": Num.Floor, "Num.Ceil": Num.Ceil, "Num.Round": Num.Round,
	"Num.Abs": Num.Abs, "Num.Clamp": Num.Clamp, "Num.Mul": Num.Mul, "Num.Div": Num.Div,
	"Num.Lerp": Num.Lerp, "Num.Sqrt": Num.Sqrt, "Num.String": Num.String, "Num.Exact": Num.Exact,
	"Vec.Add": Vec.Add, "Vec.Sub": Vec.Sub, "Vec.Neg": Vec.Neg, "Vec.Mul": Vec.Mul, "Vec.Div": Vec.Div,
	"Vec.Lerp": Vec.Lerp, "Vec.Dot": Vec.Dot, "Vec.Cross": Vec.Cross, "Vec.Len": Vec.Len, "Vec.Dist": Vec.Dist,
	"Vec.Normalize": Vec.Normalize, "Vec.Limit": Vec.Limit, "Vec.Rotate": Vec.Rotate, "Vec.Angle": Vec.Angle,
	"Angle.Sin": Angle.Sin, "Angle.Cos": Angle.Cos, "Angle.Vec": Angle.Vec,
	"Angle.To": Angle.To, "Angle.Toward": Angle.Toward,
	"NewRand": NewRand, "Rand.Uint32": (*Rand).Uint32, "Rand.IntN": (*Rand).IntN,
	"Rand.Range": (*Rand).Range, "Rand.Chance": (*Rand).Chance, "Rand.Angle": (*Rand).Angle,
	"Hash.Uint32": (*Hash).Uint32, "Hash.Int": (*Hash).Int, "Hash.Bool": (*Hash).Bool, "Hash.Num": (*Hash).Num,
	"Hash.Angle": (*Hash).Angle, "Hash.Vec": (*Hash).Vec, "Hash.Rand": (*Hash).Rand, "Hash.Text": (*Hash).Text,
	"Rand.Shuffle": func(seed uint64, n int) []int {
		r := NewRand(seed)
		return shuffled(&r, n)
	},
	"Parse": func(text string) any {
		a, err := Parse(text)
		switch {
		case errors.Is(err, strconv.ErrSyntax):
			return "syntax"
		case errors.Is(err, strconv.ErrRange):
			return "range"
		}
		return a
	},
}

func TestVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors map[string][]struct{ In, Out []any }
	if err := json.Unmarshal(data, &vectors); err != nil {
		t.Fatal(err)
	}
	if len(vectors) != len(operations) {
		t.Errorf("the file has %d operations, want %d", len(vectors), len(operations))
	}
	for name, operation := range operations {
		if len(vectors[name]) == 0 {
			t.Errorf("%s has no vectors", name)
		}
		for _, c := range vectors[name] {
			if got := evaluate(operation, c.In); !reflect.DeepEqual(got, c.Out) {
				t.Errorf("%s%v = %v, want %v", name, c.In, got, c.Out)
			}
		}
	}
}

// evaluate calls operation with a case's input, and returns its output as JSON decodes it.
func evaluate(operation any, in []any) (out []any) {
	f := reflect.ValueOf(operation)
	args := make([]reflect.Value, f.Type().NumIn())
	for i := range args {
		args[i] = reflect.New(f.Type().In(i)).Elem()
		in = fill(args[i], in)
	}
	switch receiver := args[0].Interface().(type) {
	case *Hash:
		for range 2 {
			f.Call(args)
			out = append(out, float64(receiver.Sum()))
		}
	case *Rand:
		for range 8 {
			out = flatten(out, f.Call(args)[0])
		}
	default:
		out = flatten(out, f.Call(args)[0])
	}
	return out
}

// fill sets v from the front of in, and returns the rest.
func fill(v reflect.Value, in []any) []any {
	switch v.Interface().(type) {
	case *Hash:
		v.Set(reflect.ValueOf(new(Hash)))
		return in
	case Vec, Rand:
		for i := range v.NumField() {
			in = fill(v.Field(i), in)
		}
		return in
	case *Rand:
		r := NewRand(parseSeed(in[0]))
		v.Set(reflect.ValueOf(&r))
	case uint64:
		v.SetUint(parseSeed(in[0]))
	case bool:
		v.SetBool(in[0] == 1.0)
	default:
		v.Set(reflect.ValueOf(in[0]).Convert(v.Type()))
	}
	return in[1:]
}

func parseSeed(text any) uint64 {
	seed, err := strconv.ParseUint(fmt.Sprint(text), 10, 64)
	if err != nil {
		panic(err)
	}
	return seed
}

func flatten(out []any, v reflect.Value) []any {
	switch value := v.Interface().(type) {
	case Vec:
		return append(out, float64(value.X), float64(value.Y))
	case Rand:
		return append(out, float64(value.A), float64(value.B), float64(value.C), float64(value.Counter))
	case []int:
		for _, n := range value {
			out = append(out, float64(n))
		}
		return out
	case string:
		return append(out, value)
	case bool:
		if value {
			return append(out, 1.0)
		}
		return append(out, 0.0)
	default:
		return append(out, reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float())
	}
}
