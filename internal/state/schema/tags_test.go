package schema

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestBoundsAndRoundingAreInheritedApart(t *testing.T) {
	type vec struct {
		X float64 `sync:"step=0.25"`
		Y float64 `sync:"min=-100,max=0.5"`
		A float64 `sync:"angle"`
	}
	type aim struct {
		V vec `sync:"min=-1,max=1,step=0.5"`
	}
	l, got := layoutOf[aim](t, false), aim{}
	for sent, want := range map[vec]vec{{X: 9, Y: -9, A: -math.Pi / 2}: {X: 1, Y: -1, A: -math.Pi / 2}, {X: 0.3, Y: 0.3}: {X: 0.25, Y: 0.5}} {
		row, _ := rowOf(l, aim{sent})
		if l.Unpack(reflect.ValueOf(&got).Elem(), Exactly(row)); got.V != want {
			t.Errorf("%v arrived as %v, want %v", sent, got.V, want)
		}
	}
}

func TestATagThatWouldLeakInSilenceIsRefused(t *testing.T) {
	for tag, want := range map[reflect.StructTag]string{
		`sync:owner`: "malformed", `sync: "owner"`: "malformed", `json:"gold",sync:"owner"`: "malformed", `Sync:"owner"`: "malformed",
		`sync:"owner,team"`: "only one of", `sync:"nobody,all"`: "only one of",
		`async:"yes" json:"sync"`: "",
	} {
		_, err := NewLayout(reflect.StructOf([]reflect.StructField{{Name: "Gold", Type: reflect.TypeFor[int](), Tag: tag}}), true)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tag, err, want)
		}
	}
}

func TestAMessageThatWouldArriveEmptyIsRefused(t *testing.T) {
	if _, err := NewLayout(reflect.TypeOf(struct{ dx int8 }{dx: 1}), false); err == nil || !strings.Contains(err.Error(), "no exported field") {
		t.Errorf("got %v", err)
	}
}

func TestACorrectionNeverWrapsAWholePosition(t *testing.T) {
	type cell struct {
		X, Y uint8 `sync:"position"`
	}
	l, got := layoutOf[cell](t, true), cell{}
	row, _ := rowOf(l, cell{0, 255})
	if l.Unpack(reflect.ValueOf(&got).Elem(), Blend{From: row, To: row, Shift: [2]float64{-2, 2}}); got != (cell{0, 255}) {
		t.Errorf("it is shown at %v", got)
	}
}
