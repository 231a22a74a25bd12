// Package dirty tracks which fields changed, and saves only those.
//
// [Mask] and [Set] are dirty flags. A [Tracker] finds the changed fields of
// structs, and a [Saver] writes them behind the game's back to a [Store]; the
// subpackages redisstore and sqlstore are two. Only a Saver is safe for
// concurrent use.
package dirty

import (
	"fmt"
	"iter"
	"math/bits"
)

// maskFields is how many fields a [Mask] holds.
const maskFields = 64

// Mask holds a flag for each of the fields 0 to 63. Any other number panics.
// Combine masks with | and &^, and clear one by assigning 0.
type Mask uint64

func bit(field int) Mask {
	if uint(field) >= maskFields {
		panic(outOfRange(field))
	}
	return 1 << field
}

type outOfRange int

func (field outOfRange) Error() string {
	return fmt.Sprintf("dirty: field %d is out of range: a Mask holds 0 to %d, and a Set 0 and up", int(field), maskFields-1)
}

// Mark flags a field.
func (m *Mask) Mark(field int) { *m |= bit(field) }

// Unmark takes a field's flag off.
func (m *Mask) Unmark(field int) { *m &^= bit(field) }

// Has reports whether a field is flagged.
func (m Mask) Has(field int) bool { return m&bit(field) != 0 }

// Len returns the number of flagged fields.
func (m Mask) Len() int { return bits.OnesCount64(uint64(m)) }

// All yields the flagged fields in rising order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(m); rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}

// Assign stores value in *to and flags the field, unless it is there already.
// flags is a [*Mask] or a [*Set]. It reports whether anything changed.
func Assign[V comparable](flags interface{ Mark(field int) }, field int, to *V, value V) bool {
	if *to == value {
		return false
	}
	flags.Mark(field)
	*to = value
	return true
}
