package dirty

import "context"

// Store is where a [Saver] keeps records. A key is a string or an int64. Calls
// of Save never overlap, but Load may run beside anything.
type Store interface {
	// Save writes each record's changed fields, or all of them if the store
	// lacks the record. It sets Err on a record that it refuses, so that one bad
	// record does not hold up the rest. If it returns an error, all are sent
	// again, so writing twice must be harmless.
	Save(ctx context.Context, records []Record) error
	// Load returns the named fields as text, without those that have no value.
	Load(ctx context.Context, key any, fields []string) (values map[string]string, found bool, err error)
}

// Record is one record on its way to a [Store].
type Record struct {
	Key    any
	Fields []Field // all of them, changed or not
	Err    error
}

// Field is one field of a [Record].
type Field struct {
	Name    string
	Value   any // a bool, int64, float64, string or []byte
	Changed bool
}
