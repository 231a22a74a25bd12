package schema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/state/bitio"
)

// zeros is the row that a first delta starts from.
var zeros = make(Row, MaxWords+1)

// WriteDelta writes what a viewer at some level needs to get from one row to another. A nil
// from is all zeros. Words above the level are never read, so no bit can depend on them.
func (l *Layout) WriteDelta(w *bitio.Writer, from, to Row, level Level) {
	if from == nil {
		from = zeros
	}
	start := 0
	for _, end := range l.ends {
		changed := 0
		for i := start; i < end; i++ {
			if l.see[i] <= level && from[i] != to[i] {
				changed++
			}
		}
		w.Bool(changed > 0)
		several := end-start > 1
		if several && changed > 0 {
			w.Small(uint32(changed - 1))
		}
		for i, next := start, start; changed > 0; i++ {
			if l.see[i] > level || from[i] == to[i] {
				continue
			}
			if several {
				w.Small(uint32(i - next))
			}
			delta := int32(to[i] - from[i])
			w.Wide(uint32(delta<<1 ^ delta>>31))
			next, changed = i+1, changed-1
		}
		start = end
	}
}

// ReadDelta changes a row as WriteDelta said.
func (l *Layout) ReadDelta(r *bitio.Reader, row Row) {
	start := 0
	for _, end := range l.ends {
		field := row[start:end]
		start = end
		if !r.Bool() {
			continue
		}
		changed, several := uint32(1), len(field) != 1
		if several {
			changed += r.Small()
		}
		for range changed {
			skipped := uint32(0)
			if several {
				skipped = r.Small()
			}
			if skipped >= uint32(len(field)) {
				r.Fail()
				return
			}
			zigzag := r.Wide()
			field[skipped] += zigzag>>1 ^ -(zigzag & 1)
			field = field[skipped+1:]
		}
	}
}

// MaxBytes is above the size of any delta.
func (l *Layout) MaxBytes() int {
	const word = 36 + 1 + 2 // the number, its gap and its share of the count
	return (l.Words()*word+len(l.ends))/8 + 1
}

// Encode returns a struct as the bytes of a command or an event.
func (l *Layout) Encode(value reflect.Value) ([]byte, error) {
	row := make(Row, l.Words())
	fault := l.Pack(row, value)
	var w bitio.Writer
	l.WriteDelta(&w, nil, row, Owner)
	return w.Bytes(), fault
}

// Decode is the reverse of Encode, as far as the row.
func (l *Layout) Decode(data []byte) (Row, error) {
	r, row := bitio.NewReader(data), make(Row, l.Words())
	if l.ReadDelta(&r, row); r.Failed() || !r.Done() {
		return nil, fmt.Errorf("%d bytes are not a %s", len(data), l.Name)
	}
	return row, nil
}

// Check unpacks a row that a player sent into value. It refuses every row that Pack would
// not have made: one with a NaN, a number out of bounds, too long a slice or broken text.
func (l *Layout) Check(value reflect.Value, row Row) error {
	l.Unpack(value, Exactly(row))
	again := make(Row, 0, 32)
	again = slices.Grow(again, len(row))[:len(row)]
	if err := l.Pack(again, value); err != nil {
		return err
	}
	start := 0
	for i, end := range l.ends {
		if !slices.Equal(row[start:end], again[start:end]) {
			return fmt.Errorf("%s is out of its bounds", l.Fields[i].path)
		}
		start = end
	}
	return nil
}
