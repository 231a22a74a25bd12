package vectors

import (
	"math"
	"reflect"
	"strconv"
)

type Input struct {
	DX, DY int8    `sync:"min=-100,max=100"`
	Aim    float32 `sync:"angle"`
	Fire   bool
}

// Mover has what only an entity can: a position, and fields that not everyone sees.
type Mover struct {
	X, Y   float32 `sync:"position,step=0.01"`
	Facing float32 `sync:"angle,bits=8"`
	Size   float64 `sync:"snap"`
	Trail  []Point `sync:"len=2,step=0.5"`
	Name   string  `sync:"len=6,all"`
	Plan   uint8   `sync:"team"`
	Gold   int     `sync:"owner"`
	Secret int     `sync:"nobody"`
}

type Point struct{ X, Y float64 }

// Tile has a position of whole numbers, in an array.
type Tile struct {
	At [2]int16 `sync:"position"`
}

// Everything has each kind, and each way to round and bound a number.
type Everything struct {
	Point
	Bool    bool
	I8      int8
	I16     int16
	I32     int32
	I64     int64
	Int     int
	U8      uint8
	U16     uint16
	U32     uint32
	U64     uint64
	Uint    uint
	F32     float32
	Bounded int32   `sync:"min=-2.5,max=9.5"`
	Capped  float32 `sync:"min=0.05,max=0.1"`
	Stepped float32 `sync:"step=0.1"`
	Bits    float64 `sync:"min=-1,max=1,bits=4"`
	Fine    float32 `sync:"min=0,max=0.7,bits=30"`
	Angle   float64 `sync:"angle"`
	Text    string
	Array   [2][2]uint8
	Slice   []int16  `sync:"len=3"`
	Words   []string `sync:"len=2"`
	Empty   struct{}
}

type Nothing struct{}

var commands = []any{
	Nothing{},
	Everything{},
	Everything{
		Point: Point{1.5, -math.Pi}, Bool: true, I8: -128, I16: -300, I32: math.MinInt32, I64: math.MinInt64 + 1, Int: -1 << 30,
		U8: 255, U16: 65535, U32: math.MaxUint32, U64: math.MaxUint64, Uint: 1 << 31, F32: 0.1, Bounded: 3, Capped: 0.07, Stepped: -0.25,
		Bits: 0.3, Fine: 0.123, Angle: math.Pi, Text: "é 好 🚀", Array: [2][2]uint8{{0, 1}, {2, 0}}, Slice: []int16{-1, 0}, Words: []string{"", "ab"},
	},
	Everything{Bounded: 50, Capped: 1, Stepped: 1e30, Bits: 7, Fine: 1, Angle: 100},
	Everything{Bounded: -50, Capped: -1, Stepped: -1e30, Bits: -7, Fine: -1, Angle: -7},
}

// plain returns a value as a client without Go's types has it. A 64-bit number is written as "7n".
func plain(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Int64:
		return strconv.FormatInt(v.Int(), 10) + "n"
	case reflect.Uint64:
		return strconv.FormatUint(v.Uint(), 10) + "n"
	case reflect.Float32:
		return v.Float()
	case reflect.Array, reflect.Slice:
		items := []any{}
		for i := range v.Len() {
			items = append(items, plain(v.Index(i)))
		}
		return items
	case reflect.Struct:
		fields := map[string]any{}
		for field, value := range v.Fields() {
			if field.Tag.Get("sync") != "nobody" {
				fields[field.Name] = plain(value)
			}
		}
		return fields
	default:
		return v.Interface()
	}
}
