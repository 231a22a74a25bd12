package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/save"
)

func Example() {
	type hero struct {
		Name  string
		items map[string]int
		onHit func() `save:"-"`
	}
	data, _ := save.Marshal(&hero{Name: "Ada", items: map[string]int{"key": 2}, onHit: func() {}})
	var restored hero
	err := save.Unmarshal(data, &restored)
	fmt.Println(restored.Name, restored.items, restored.onHit == nil, err)
	// Output: Ada map[key:2] true <nil>
}

type point struct{ x, y int8 }

type everything struct {
	point
	Flag   bool
	count  uint64
	widths struct {
		a int16
		b int32
		c uint8
		d uint16
		e uint32
	}
	small  float32
	large  float64
	text   string
	blobs  [3][]byte
	lists  [][]int
	byKey  map[point][]string
	sets   []map[string]struct{}
	none   []struct{}
	dice   rand.PCG
	born   time.Time
	_      int
	cached *int `save:"-"`
}

func sample() everything {
	e := everything{
		point: point{-128, 127}, Flag: true, count: math.MaxUint64, small: 0.1, large: math.Inf(-1), text: "\xff",
		blobs: [3][]byte{nil, {}, {1}}, lists: [][]int{nil, {}, {math.MinInt}}, byKey: map[point][]string{},
		sets: []map[string]struct{}{nil, {}, {"a": {}}}, none: make([]struct{}, 2), dice: *rand.NewPCG(1, 2), born: time.Unix(1, 2).UTC(),
	}
	w := &e.widths
	w.a, w.b, w.c, w.d, w.e = math.MinInt16, -1, math.MaxUint8, math.MaxUint16, math.MaxUint32
	for i := range int8(50) {
		e.byKey[point{i, -i}] = []string{fmt.Sprint(i)}
	}
	return e
}

func TestAValueComesBackExactlyAndAlwaysGivesTheSameBytes(t *testing.T) {
	want, got := sample(), everything{lists: [][]int{{9}}, byKey: map[point][]string{{9, 9}: nil}, cached: new(int)}
	data, err := save.Marshal(&want)
	want.cached = got.cached
	if err = errors.Join(err, save.Unmarshal(data, &got)); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if again, _ := save.Marshal(&got); !bytes.Equal(again, data) {
		t.Error("equal values gave other bytes")
	}
	for size := range data {
		if err := save.Unmarshal(data[:size], &got); !errors.Is(err, save.ErrMalformed) {
			t.Fatalf("%d of %d bytes: %v", size, len(data), err)
		}
	}
	if err := save.Unmarshal(append(data, 0), &got); !errors.Is(err, save.ErrMalformed) {
		t.Errorf("a byte too many: %v", err)
	}
}

type tree struct{ children []tree }

// stamped has the marshalling methods of its time, which would lose the rest.
type stamped struct {
	time.Time
	then func()
}

func TestWhatCannotBeSavedIsNamed(t *testing.T) {
	for want, pointer := range map[string]any{
		".all[].Next cannot be saved, being a *int": &struct{ all []struct{ Next *int } }{},
		"a key of map":                    &map[any]int{},
		"tree.children[] cannot be saved": &tree{children: nil},
		"stamped.then cannot be saved":    &stamped{then: nil},
		"the only one is": &struct {
			X int `save:"no"`
		}{},
		"need a pointer":  point{},
		"that is not nil": (*point)(nil),
	} {
		if _, err := save.Marshal(pointer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word of %q", err, want)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	e := sample()
	e.byKey = map[point][]string{{1, 2}: {"a"}}
	data, _ := save.Marshal(&e)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second everything
		if save.Unmarshal(data, &first) != nil {
			return
		}
		once, err := save.Marshal(&first)
		if err != nil { // a time that package time reads and does not write
			return
		}
		err = save.Unmarshal(once, &second)
		if twice, _ := save.Marshal(&second); err != nil || len(once) != len(twice) {
			t.Errorf("%x came back as %x, %v", once, twice, err)
		}
	})
}
