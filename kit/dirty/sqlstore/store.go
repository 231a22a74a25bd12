// Package sqlstore keeps a dirty.Saver's records in a table of SQLite or
// PostgreSQL, one row each. It imports no driver and creates no table.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/skirmish/skirmish/kit/dirty"
)

type store struct {
	db         *sql.DB
	table, key string // quoted
}

// New returns a store on a table, which may be written schema.table. keyColumn
// must be unique, and each field needs a column of its name. A field named as
// the key column is loaded but never written. The database stays the caller's.
func New(db *sql.DB, table, keyColumn string) dirty.Store {
	return store{db, strings.ReplaceAll(quote(table), ".", `"."`), quote(keyColumn)}
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Save writes the records in one transaction. If that fails, it tries again
// with a savepoint around each, to find those at fault.
func (s store) Save(ctx context.Context, records []dirty.Record) error {
	err := s.transact(ctx, records, s.write)
	if err != nil && ctx.Err() == nil {
		err = s.transact(ctx, records, s.writeOrRefuse)
	}
	if err != nil {
		return fmt.Errorf("table %s: %w", s.table, err)
	}
	return nil
}

func (s store) transact(ctx context.Context, records []dirty.Record, write func(context.Context, *sql.Tx, *dirty.Record) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for i := range records {
		if err := write(ctx, tx, &records[i]); err != nil {
			_ = tx.Rollback() // the write's error is the cause
			return err
		}
	}
	return tx.Commit()
}

func (s store) writeOrRefuse(ctx context.Context, tx *sql.Tx, record *dirty.Record) error {
	if _, err := tx.ExecContext(ctx, "SAVEPOINT record"); err != nil {
		return err
	}
	if record.Err = s.write(ctx, tx, record); record.Err != nil {
		if _, err := tx.ExecContext(ctx, "ROLLBACK TO SAVEPOINT record"); err != nil {
			return errors.Join(record.Err, err)
		}
	}
	_, err := tx.ExecContext(ctx, "RELEASE SAVEPOINT record")
	return err
}

// write updates the changed columns, and inserts the whole row if there is none.
// An upsert of only those columns would break the others' NOT NULL.
func (s store) write(ctx context.Context, tx *sql.Tx, record *dirty.Record) error {
	var assignments []string
	var changed []any
	for _, f := range record.Fields {
		if column := quote(f.Name); f.Changed && column != s.key {
			changed = append(changed, f.Value)
			assignments = append(assignments, column+" = "+placeholder(len(changed)))
		}
	}
	if len(changed) > 0 {
		update := fmt.Sprintf("UPDATE %s AS t SET %s WHERE t.%s = %s", s.table, strings.Join(assignments, ", "), s.key, placeholder(len(changed)+1))
		result, err := tx.ExecContext(ctx, update, append(changed, record.Key)...)
		if err != nil {
			return err
		}
		if n, err := result.RowsAffected(); n > 0 || err != nil {
			return err
		}
	}

	columns, placeholders, values := []string{s.key}, []string{placeholder(1)}, []any{record.Key}
	for _, f := range record.Fields {
		if column := quote(f.Name); column != s.key {
			values = append(values, f.Value)
			columns, placeholders = append(columns, column), append(placeholders, placeholder(len(values)))
		}
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", s.table, strings.Join(columns, ", "), strings.Join(placeholders, ", "))
	if len(changed) == 0 { // no update has shown that the row is missing
		insert += " ON CONFLICT (" + s.key + ") DO NOTHING"
	}
	_, err := tx.ExecContext(ctx, insert, values...)
	return err
}

// placeholder has the form that both databases understand.
func placeholder(n int) string { return "$" + strconv.Itoa(n) }

func (s store) Load(ctx context.Context, key any, fields []string) (map[string]string, bool, error) {
	columns, texts, targets := make([]string, len(fields)), make([]sql.NullString, len(fields)), make([]any, len(fields))
	for i, name := range fields {
		// Without the table's name, SQLite takes an unknown column for a string.
		columns[i], targets[i] = "t."+quote(name), &texts[i]
	}
	query := fmt.Sprintf("SELECT %s FROM %s AS t WHERE t.%s = $1", strings.Join(columns, ", "), s.table, s.key)
	if err := s.db.QueryRowContext(ctx, query, key).Scan(targets...); errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, fmt.Errorf("table %s: %w", s.table, err)
	}
	values := make(map[string]string, len(fields))
	for i, text := range texts {
		if text.Valid {
			values[fields[i]] = text.String
		}
	}
	return values, true, nil
}
