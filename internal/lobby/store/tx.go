package store

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// tx is one operation's view of a transaction. Its first failure sticks: later
// statements do nothing, later reads find nothing, and the operation fails whatever it returns.
type tx struct {
	conn    Conn
	options *Options
	recent  *recent
	written written
	ahead   *ahead
	// shared and view are set in a write to a database that other lobbies use.
	shared Shared
	view   *view
	now    time.Time
	// sweptAt is the database's time, in a sweep among other lobbies.
	sweptAt time.Time
	changes Changes
	wrote   bool
	err     error
}

func (t *tx) exec(query string, args ...any) {
	if t.wrote = true; t.err == nil {
		t.ahead.forget(query, args)
		t.err = t.conn.Exec(query, args...)
	}
}

// each calls row for each row. It must not run other statements.
func (t *tx) each(row func(Scanner) error, query string, args ...any) {
	if t.err == nil {
		t.err = t.conn.Query(query, args, row)
	}
}

// all returns every row of a query.
func all[T any](t *tx, scan func(Scanner, *T) error, query string, args ...any) []T {
	var rows []T
	t.each(func(row Scanner) error {
		var zero T
		rows = append(rows, zero)
		return scan(row, &rows[len(rows)-1])
	}, query, args...)
	if t.err != nil {
		return nil
	}
	return rows
}

// one returns the only row of a query, if there is one.
func one[T any](t *tx, scan func(Scanner, *T) error, query string, args ...any) (row T, found bool) {
	if rows := all(t, scan, query, args...); len(rows) > 0 {
		return rows[0], true
	}
	return row, false
}

func scanValue[T any](row Scanner, value *T) error { return row.Scan(value) }

// random returns 128 random bits as text.
func (t *tx) random() string {
	return fmt.Sprintf("%016x%016x", t.options.Random.Uint64(), t.options.Random.Uint64())
}

// encode returns value as the text of a JSON column.
func (t *tx) encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a studio's JSON reads back as it was given
	if err := encoder.Encode(value); t.err == nil {
		t.err = err
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// encodeUnlessNil is encode for a column that may be NULL.
func encodeUnlessNil[T any](t *tx, value *T) any {
	if value == nil {
		return nil
	}
	return t.encode(value)
}

// decoded scans a JSON column into what it points to. NULL leaves that as it is.
type decoded struct{ into any }

func (d decoded) Scan(column any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(text), d.into)
	default:
		return fmt.Errorf("a JSON column holds a %T", column)
	}
}

// instant scans a column of Unix microseconds. NULL leaves the time zero.
type instant struct{ into *time.Time }

func (i instant) Scan(column any) error {
	switch micros := column.(type) {
	case nil:
		return nil
	case int64:
		*i.into = time.UnixMicro(micros).UTC()
		return nil
	default:
		return fmt.Errorf("a time column holds a %T", column)
	}
}

// span scans a column of microseconds.
type span struct{ into *time.Duration }

func (s span) Scan(column any) error {
	micros, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a duration column holds a %T", column)
	}
	*s.into = time.Duration(micros) * time.Microsecond
	return nil
}

// micros is the column value of a time, NULL for the zero time.
func micros(at time.Time) any {
	if at.IsZero() {
		return nil
	}
	return at.UnixMicro()
}
