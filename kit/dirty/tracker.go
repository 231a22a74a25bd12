package dirty

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
)

// Tracker finds out which fields of which records changed. A record is a
// struct of type T under a key.
//
// Its exported fields are tracked, also those of embedded structs, and numbered
// from 0. A field's name is its own in snake_case, or what its `dirty:"name"`
// tag says; `dirty:"-"` leaves it out. Numbers, booleans, strings and byte
// slices are compared as they are, types with text methods (time.Time) as their
// text, and all others as JSON.
type Tracker[K comparable, T any] struct {
	schema schema
	rows   map[K]*row[K]
	// The rows with changes, oldest first.
	first, last *row[K]
	waiting     int

	// Scratch, so that Put allocates nothing.
	value   T
	cells   []cell
	encoded []byte
	taken   Set
}

// row is the last known state of one record.
type row[K comparable] struct {
	key        K
	cells      []cell
	changed    Set
	queued     bool
	prev, next *row[K]
	// For a Saver: saving marks a row in a flush, and released one to drop once saved.
	saving, released bool
}

// NewTracker returns an empty tracker, or an error that names a field of T which cannot be tracked.
func NewTracker[K comparable, T any]() (*Tracker[K, T], error) {
	s, err := schemaOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return &Tracker[K, T]{schema: s, rows: map[K]*row[K]{}, cells: make([]cell, len(s))}, nil
}

// Fields returns the names of the fields, by number.
func (t *Tracker[K, T]) Fields() []string { return t.schema.names() }

// Put copies a record, and flags the fields that differ from its last copy: all
// of them for a new key. It fails, changing nothing, if a field cannot be encoded.
func (t *Tracker[K, T]) Put(key K, value T) error {
	if t.rows == nil {
		return errors.New("dirty: make a Tracker with NewTracker")
	}
	r, known := t.rows[key]
	if known {
		copy(t.cells, r.cells)
	}
	t.value = value
	if err := t.schema.read(t.cells, reflect.ValueOf(&t.value).Elem(), &t.encoded); err != nil {
		return fmt.Errorf("dirty: record %v: %w", key, err)
	}
	if !known {
		r = &row[K]{key: key, cells: slices.Clone(t.cells)}
		t.rows[key] = r
	}
	for i, c := range t.cells {
		if !known || c != r.cells[i] {
			r.cells[i] = c
			r.changed.Mark(i)
			t.enqueue(r)
		}
	}
	return nil
}

// Reset copies a record as unchanged, such as one that was just loaded.
func (t *Tracker[K, T]) Reset(key K, value T) error {
	if err := t.Put(key, value); err != nil {
		return err
	}
	t.clean(t.rows[key])
	return nil
}

// Delete stops tracking a record, and drops its changes.
func (t *Tracker[K, T]) Delete(key K) {
	if r, ok := t.rows[key]; ok {
		t.clean(r)
		delete(t.rows, key)
	}
}

// Changes yields each changed record's key and fields, oldest change first, and
// takes their flags off. The set is valid until the next step of the loop. The
// loop may call Put; it takes no more steps than there were records at its start.
func (t *Tracker[K, T]) Changes() iter.Seq2[K, *Set] {
	return func(yield func(K, *Set) bool) {
		for n := t.waiting; n > 0 && t.first != nil; n-- {
			r := t.first
			t.taken.Clear()
			t.taken.Merge(&r.changed)
			t.clean(r)
			if !yield(r.key, &t.taken) {
				return
			}
		}
	}
}

func (t *Tracker[K, T]) enqueue(r *row[K]) {
	if r.queued {
		return
	}
	if t.last == nil {
		t.first = r
	} else {
		t.last.next = r
	}
	r.queued, r.prev, t.last = true, t.last, r
	t.waiting++
}

// clean takes a row's flags off, and the row out of the queue.
func (t *Tracker[K, T]) clean(r *row[K]) {
	if !r.queued {
		return
	}
	if r.prev == nil {
		t.first = r.next
	} else {
		r.prev.next = r.next
	}
	if r.next == nil {
		t.last = r.prev
	} else {
		r.next.prev = r.prev
	}
	r.queued, r.prev, r.next = false, nil, nil
	r.changed.Clear()
	t.waiting--
}
