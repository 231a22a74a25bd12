package schema

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skirmish/skirmish/internal/state/bitio"
)

type point struct{ X, Y int32 }

type sample struct {
	point  `sync:"position"`
	On     bool
	Small  int8
	Count  uint16
	Large  int64
	Huge   uint64
	Native int
	Exact  float32
	Double float64
	Text   string `sync:"len=400"`
	Grid   [2][2]uint8
	Path   []point `sync:"len=4"`
}

type bounded struct {
	Aim   float32  `sync:"angle,bits=8"`
	Power float32  `sync:"min=0,max=1,step=0.25"`
	Share float64  `sync:"min=0,max=1,bits=4"`
	Move  int8     `sync:"min=-1,max=1"`
	Free  float32  `sync:"snap"`
	Name  string   `sync:"len=4"`
	Picks []uint16 `sync:"len=2"`
	Fire  bool
}

func layoutOf[T any](t testing.TB, entity bool) *Layout {
	t.Helper()
	l, err := NewLayout(reflect.TypeFor[T](), entity)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func rowOf[T any](l *Layout, value T) (Row, error) {
	row := make(Row, l.Words())
	return row, l.Pack(row, reflect.ValueOf(value))
}

func valueOf[T any](l *Layout, b Blend) (value T) {
	l.Unpack(reflect.ValueOf(&value).Elem(), b)
	return value
}

func drawSample(t *rapid.T) sample {
	points := rapid.Custom(func(t *rapid.T) point { return point{rapid.Int32().Draw(t, "x"), rapid.Int32().Draw(t, "y")} })
	return sample{
		point: points.Draw(t, "at"), On: rapid.Bool().Draw(t, "on"), Small: rapid.Int8().Draw(t, "small"), Count: rapid.Uint16().Draw(t, "count"),
		Large: rapid.Int64().Draw(t, "large"), Huge: rapid.Uint64().Draw(t, "huge"), Native: rapid.Int().Draw(t, "native"),
		Exact: rapid.Float32().Draw(t, "exact"), Double: rapid.Float64().Draw(t, "double"), Text: rapid.StringN(0, 100, 400).Draw(t, "text"),
		Grid: [2][2]uint8{{1: rapid.Uint8().Draw(t, "cell")}}, Path: append([]point(nil), rapid.SliceOfN(points, 0, 4).Draw(t, "path")...),
	}
}

func TestAnyChangeSurvivesTheWire(t *testing.T) {
	l := layoutOf[sample](t, true)
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawSample(t), drawSample(t)
		from, _ := rowOf(l, before)
		to, err := rowOf(l, after)
		var w bitio.Writer
		l.WriteDelta(&w, from, to, Public)
		r := bitio.NewReader(w.Bytes())
		l.ReadDelta(&r, from)
		if got := valueOf[sample](l, Exactly(from)); err != nil || r.Failed() || !reflect.DeepEqual(got, after) || len(w.Bytes()) > l.MaxBytes() {
			t.Fatalf("sent %+v in %d bytes and got %+v, %v", after, len(w.Bytes()), got, err)
		}
	})
}

func TestTagsRoundAndClamp(t *testing.T) {
	l := layoutOf[bounded](t, false)
	row, err := rowOf(l, bounded{Aim: 2.5 * math.Pi, Power: 0.4, Share: 7, Move: -100})
	if got, want := valueOf[bounded](l, Exactly(row)), (bounded{Aim: math.Pi / 2, Power: 0.5, Share: 1, Move: -1}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	row, err = rowOf(l, bounded{Name: "aéé", Picks: []uint16{1, 2, 3}})
	if got := valueOf[bounded](l, Exactly(row)); err == nil || got.Name != "aé" || len(got.Picks) != 2 {
		t.Errorf("what is too long became %+v, %v", got, err)
	}
}

func TestBlendsTurnTheShortWayAndLeaveTheRest(t *testing.T) {
	l := layoutOf[bounded](t, false)
	from, _ := rowOf(l, bounded{Aim: 0.75 * math.Pi, Power: 0, Free: 1, Move: -1})
	to, _ := rowOf(l, bounded{Aim: -0.75 * math.Pi, Power: 1, Free: 9, Move: 1, Fire: true})
	got := valueOf[bounded](l, Blend{From: from, To: to, Fraction: 0.75})
	if math.Abs(float64(got.Aim)+0.875*math.Pi) > 1e-6 || got.Power != 0.75 || got.Free != 1 || got.Move != -1 || got.Fire {
		t.Errorf("got %+v", got)
	}
}

func TestCheckRefusesWhatPackWouldNotMake(t *testing.T) {
	l := layoutOf[bounded](t, false)
	good, _ := rowOf(l, bounded{Name: "ab", Picks: []uint16{7}})
	into := reflect.New(l.Go).Elem()
	if err := l.Check(into, good); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []struct {
		field string
		word  int
		value uint32
	}{
		{"Aim", 0, 128}, {"Power", 1, 5}, {"Move", 3, 2}, {"Move", 3, 257},
		{"Free", 4, math.Float32bits(float32(math.NaN()))}, {"Free", 4, math.Float32bits(float32(math.Inf(1)))},
		{"Name", 5, 5}, {"Name", 6, 0xffff}, {"Picks", 7, math.MaxUint32}, {"Picks", 8, 1 << 16}, {"Picks", 9, 1}, {"Fire", 10, 2},
	} {
		row := slices.Clone(good)
		row[bad.word] = bad.value
		if err := l.Check(into, row); err == nil || !strings.Contains(err.Error(), "bounded."+bad.field) {
			t.Errorf("word %d = %#x: %v", bad.word, bad.value, err)
		}
	}
}

type tree struct {
	Children []tree `sync:"len=1"`
}

func TestWhatCannotTravelIsRefusedByName(t *testing.T) {
	for want, value := range map[string]any{
		"struct.Next has type *int":           struct{ Next *int }{},
		"struct.Bag[].M has type map[int]int": struct{ Bag [1]struct{ M map[int]int } }{},
		"struct.Any has type interface":       struct{ Any any }{},
		"struct.Z has type complex64":         struct{ Z complex64 }{},
		"struct.At has type time.Time":        struct{ At time.Time }{},
		"struct.Path is a slice without a":    struct{ Path []int }{},
		"does its type contain itself":        tree{},
		"struct.Map takes over 2048 words":    struct{ Map [4096]uint8 }{},
		"int is not a struct":                 0,
	} {
		if _, err := NewLayout(reflect.TypeOf(value), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
	for _, bad := range []struct {
		tag  string
		of   any
		want string
	}{
		{"onwer", 0, `"onwer" is unknown`},
		{"owner=1", 0, `"owner=1" is unknown`},
		{"step=0,01", 0.0, "step must be above zero"},
		{"step", 0.0, "step needs a number"},
		{"step=2", 0, "are for floats"},
		{"bits=16", 0.0, "needs both min and max"},
		{"min=2,max=1", 0, "min must be below max"},
		{"angle,step=1", 0.0, "an angle takes bits"},
		{"len=3", 0, "for slices and strings"},
		{"position", 0.0, "it needs two"},
		{"position,owner", point{}, "everyone must see it"},
		{"position,nobody", point{}, "everyone must see it"},
		{"position,len=1", []point{}, "cannot be in a slice"},
	} {
		of := reflect.StructOf([]reflect.StructField{{Name: "Field", Type: reflect.TypeOf(bad.of), Tag: reflect.StructTag(`sync:"` + bad.tag + `"`)}})
		if _, err := NewLayout(of, true); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v, want %q in it", bad.tag, err, bad.want)
		}
	}
}

func TestTheNodesOwnFieldsMayBeAnything(t *testing.T) {
	type monster struct {
		Health int32          `sync:" owner , min = 0 "`
		Memory map[string]int `sync:"nobody"`
		target *monster
	}
	l := layoutOf[monster](t, true)
	if row, err := rowOf(l, monster{Health: -5, target: &monster{}}); err != nil || !slices.Equal(row, Row{0, 0}) || l.Secrecy() != Owner {
		t.Errorf("got %v, %v", row, err)
	}
}

func newSchema[Entity any](t testing.TB) *Schema {
	s, err := New(reflect.TypeFor[point](), []reflect.Type{reflect.TypeFor[Entity]()}, []reflect.Type{reflect.TypeFor[bounded]()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestADescriptionGivesTheSameLayoutAndNamesADifference(t *testing.T) {
	ours := newSchema[sample](t)
	parsed, err := Parse(ours.JSON)
	if err != nil || !slices.Equal(parsed.Entities[0].ends, ours.Entities[0].ends) || !parsed.Entities[0].Placed() || ours.Match(ours.JSON) != nil {
		t.Fatalf("%s: %v", ours.JSON, err)
	}
	if err := ours.Match(newSchema[point](t).JSON); err == nil || !strings.Contains(err.Error(), "sample is not the node's point") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(newSchema[sample](f).JSON, []byte{0xff, 0x13})
	f.Fuzz(func(t *testing.T, description, data []byte) {
		s, err := Parse(description)
		if err != nil {
			return
		}
		for _, l := range slices.Concat(s.Entities, s.Commands, s.Events) {
			if row, err := l.Decode(data); err == nil && (len(row) != l.Words() || l.Words() > MaxWords+1) {
				t.Fatalf("a row of %d words for a layout of %d", len(row), l.Words())
			}
		}
	})
}

func FuzzCommand(f *testing.F) {
	l := layoutOf[bounded](f, false)
	seed, _ := l.Encode(reflect.ValueOf(bounded{Aim: 1, Power: 1, Move: 1, Free: 2, Name: "é", Picks: []uint16{9}}))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var c bounded
		if row, err := l.Decode(data); err != nil || l.Check(reflect.ValueOf(&c).Elem(), row) != nil {
			return
		}
		if c.Free-c.Free != 0 || c.Power < 0 || c.Power > 1 || c.Move < -1 || c.Move > 1 || len(c.Name) > 4 || len(c.Picks) > 2 {
			t.Fatalf("%+v would reach the game", c)
		}
	})
}
