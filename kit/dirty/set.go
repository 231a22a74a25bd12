package dirty

import "iter"

// Set is a [Mask] for any number of fields. Its zero value is empty, and it
// grows to its highest field. Copy one with [Set.Merge], not by assigning.
type Set struct {
	masks []Mask
}

// Mark flags a field.
func (s *Set) Mark(field int) {
	s.reach(field/maskFields + 1)
	s.masks[index(field)].Mark(field % maskFields)
}

// Unmark takes a field's flag off.
func (s *Set) Unmark(field int) {
	if s.Has(field) {
		s.masks[index(field)].Unmark(field % maskFields)
	}
}

// Has reports whether a field is flagged.
func (s *Set) Has(field int) bool {
	return index(field) < len(s.masks) && s.masks[index(field)].Has(field%maskFields)
}

// Len returns the number of flagged fields.
func (s *Set) Len() int {
	n := 0
	for _, m := range s.masks {
		n += m.Len()
	}
	return n
}

// All yields the flagged fields in rising order.
func (s *Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, m := range s.masks {
			for field := range m.All() {
				if !yield(i*maskFields + field) {
					return
				}
			}
		}
	}
}

// Merge flags every field that other has.
func (s *Set) Merge(other *Set) {
	s.reach(len(other.masks))
	for i, m := range other.masks {
		s.masks[i] |= m
	}
}

// Clear takes all flags off, and keeps the memory.
func (s *Set) Clear() { clear(s.masks) }

func (s *Set) reach(masks int) {
	if missing := masks - len(s.masks); missing > 0 {
		s.masks = append(s.masks, make([]Mask, missing)...)
	}
}

func index(field int) int {
	if field < 0 {
		panic(outOfRange(field))
	}
	return field / maskFields
}
