package bitio

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatIsWrittenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOf(rapid.Uint32Range(1, math.MaxUint32-1)).Draw(t, "numbers")
		var inner, w Writer
		for i, n := range numbers {
			inner.Small(n)
			inner.Wide(n)
			inner.Bits(n, i%33)
		}
		size := inner.Len()
		w.Bool(true)
		w.Copy(inner.Bytes(), size)
		r := NewReader(w.Bytes())
		r.Bool()
		for i, n := range numbers {
			if a, b, c := r.Small(), r.Wide(), r.Bits(i%33); a != n || b != n || c != n&(1<<(i%33)-1) {
				t.Fatalf("wrote %d, and read %d, %d and %d", n, a, b, c)
			}
		}
		if r.Failed() || !r.Done() {
			t.Fatal("the reader did not end with the message")
		}
		if r.Bits(8); !r.Failed() {
			t.Fatal("the reader went past the end")
		}
	})
}
