package postgres

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// migrations run in the order of their names. skirmish_schema counts those that a database has had.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationWait is how long a starting lobby waits for another's migration.
const migrationWait = 10 * time.Minute

// bookkeeping is this package's own tables, which SQLite has no need of.
const bookkeeping = `CREATE TABLE skirmish_schema (version INTEGER PRIMARY KEY);
	INSERT INTO skirmish_schema VALUES (0);
	CREATE TABLE skirmish_receipts (writer TEXT PRIMARY KEY, number BIGINT NOT NULL, at TIMESTAMPTZ NOT NULL)`

// upgrade applies what the database lacks and runs then, if it is set, all in one
// transaction. That holds the writers' lock, so lobbies may start at the same time.
func (db *DB) upgrade(from fs.FS, then func(*writer) error) error {
	w := newWriter(db.newConn(bulk, writing))
	defer w.drop()
	if err := checkServer(w.conn); err != nil {
		return err
	}
	for deadline := time.Now().Add(migrationWait); ; w.troubleSince = (time.Time{}) {
		err := w.transact(func() error {
			if err := applyPending(w, from); err != nil || then == nil {
				return err
			}
			return then(w)
		})
		if sqlState(err) != lockNotAvailable || time.Now().After(deadline) {
			return err
		}
	}
}

func checkServer(c store.Conn) error {
	var encoding, path string
	var hasSchema bool
	err := c.Query(`SELECT current_setting('server_encoding'), current_setting('search_path'), current_schema() IS NOT NULL`, nil,
		func(row store.Scanner) error { return row.Scan(&encoding, &path, &hasSchema) })
	switch {
	case err != nil:
		return err
	case encoding != "UTF8" && encoding != "SQL_ASCII":
		return fmt.Errorf("its encoding is %s, which cannot hold every name; create it with ENCODING 'UTF8'", encoding)
	case !hasSchema:
		return fmt.Errorf("it has no schema that this user may use on the search path %s", path)
	}
	return nil
}

func applyPending(w *writer, from fs.FS) error {
	version, names, err := schemaVersion(w, from)
	if err == nil && version == 0 {
		err = w.check(w.session.script(bookkeeping))
	}
	if err != nil {
		return err
	}
	for i, name := range names[version:] {
		script, err := fs.ReadFile(from, name)
		if err == nil {
			err = w.check(w.session.script(fmt.Sprintf("%s\n;UPDATE skirmish_schema SET version = %d", script, version+i+1)))
		}
		if sqlState(err) == duplicateTable && version == 0 {
			return fmt.Errorf("it holds another program's tables; give Skirmish a database or a schema of its own: %w", err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return w.Exec(dropReceipts)
}

func requireCurrent(c store.Conn, from fs.FS) error {
	version, names, err := schemaVersion(c, from)
	switch {
	case err != nil:
		return err
	case version == 0:
		return errors.New("it holds no Skirmish store")
	case version < len(names):
		return fmt.Errorf("its schema is at version %d; start a lobby on it once to reach version %d", version, len(names))
	}
	return nil
}

// schemaVersion returns how many of the named migrations the database has had.
func schemaVersion(c store.Conn, from fs.FS) (version int, names []string, err error) {
	if names, err = fs.Glob(from, "migrations/*.sql"); err != nil {
		return 0, nil, err
	}
	scan := func(row store.Scanner) error { return row.Scan(&version) }
	err = c.Query(`SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'skirmish_schema'`, nil, scan)
	if err == nil && version > 0 {
		err = c.Query(`SELECT version FROM skirmish_schema`, nil, scan)
	}
	if err == nil && version > len(names) {
		err = fmt.Errorf("its schema is newer than this binary: it is at version %d, and this binary knows up to %d; upgrade Skirmish", version, len(names))
	}
	return version, names, err
}
