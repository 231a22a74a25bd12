package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// progressRows take a few seconds.
const progressRows = 250_000

// Source is a store at the current schema.
type Source struct {
	store.Conn
	Tables []string
}

// Copy fills an empty database with one snapshot of another store, in one transaction
// that also makes the schema. It calls copied after each table and amid a long one, and returns the sum of the rows.
func Copy(ctx context.Context, from Source, url string, copied func(table string, rows int64)) (total int64, err error) {
	if err := from.Begin(); err != nil {
		return 0, err
	}
	defer func() { _ = from.Rollback() }() // nothing was written
	db, err := open(url, func(db *DB) error {
		db.server.avoidStandbys()
		return db.upgrade(migrations, func(w *writer) error {
			total = 0
			if err := requireEmpty(w, from.Tables); err != nil {
				return err
			}
			if err := w.Exec(`SET LOCAL idle_in_transaction_session_timeout = '1min'`); err != nil { // the source may be slow
				return err
			}
			for _, table := range from.Tables {
				rows, err := copyTable(ctx, from, w, table, copied)
				if err != nil {
					return fmt.Errorf("copying %s: %w", table, err)
				}
				copied(table, rows)
				total += rows
			}
			return nil
		})
	})
	if err != nil {
		return 0, err
	}
	return total, db.Close()
}

func requireEmpty(c store.Conn, tables []string) error {
	for _, table := range tables {
		err := c.Query(`SELECT 1 FROM `+quote(table)+` LIMIT 1`, nil, func(store.Scanner) error {
			return fmt.Errorf("it is not empty: %s has rows; copy into a new database, before any lobby is started on it", table)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type tableColumn struct {
	name              string
	boolean, identity bool
}

func copyTable(ctx context.Context, from store.Conn, w *writer, table string, copied func(string, int64)) (rows int64, err error) {
	var columns []tableColumn
	var names, places []string
	err = w.Query(`SELECT attname, atttypid = 'boolean'::regtype, attidentity <> '' FROM pg_attribute
		WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, []any{quote(table)}, func(row store.Scanner) error {
		var c tableColumn
		err := row.Scan(&c.name, &c.boolean, &c.identity)
		columns, names, places = append(columns, c), append(names, quote(c.name)), append(places, fmt.Sprint("$", len(places)+1))
		return err
	})
	if err != nil {
		return 0, err
	}
	list := strings.Join(names, ", ")
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, quote(table), list, strings.Join(places, ", "))
	err = from.Query(`SELECT `+list+` FROM `+quote(table), nil, func(row store.Scanner) error {
		values, err := scanAny(row, columns)
		if rows++; err != nil {
			return err
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		if rows%progressRows == 0 {
			copied(table, rows)
		}
		return w.Exec(insert, values...)
	})
	if err != nil {
		return 0, err
	}
	return rows, finishTable(w, table, columns, rows)
}

func scanAny(row store.Scanner, columns []tableColumn) ([]any, error) {
	values, dest := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		dest[i] = &values[i]
	}
	err := row.Scan(dest...)
	for i, value := range values {
		if number, ok := value.(int64); ok && columns[i].boolean {
			values[i] = number != 0
		} else if blob, ok := value.([]byte); ok && blob == nil {
			values[i] = []byte{} // nil would be NULL
		}
	}
	return values, err
}

// finishTable moves the table's sequences past its rows, and counts them.
func finishTable(w *writer, table string, columns []tableColumn, want int64) error {
	for _, c := range columns {
		if !c.identity {
			continue
		}
		if err := w.Exec(`SELECT setval(pg_get_serial_sequence($1, $2), max(`+quote(c.name)+`)) FROM `+quote(table), quote(table), c.name); err != nil {
			return err
		}
	}
	return w.Query(`SELECT count(*) FROM `+quote(table), nil, func(row store.Scanner) error {
		var got int64
		if err := row.Scan(&got); err != nil || got == want {
			return err
		}
		return fmt.Errorf("it holds %d rows, and %d were read", got, want)
	})
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }
