package sqlite

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// migrations run in the order of their names. A file's user_version counts those that it has had.
//
//go:embed migrations/*.sql
var migrations embed.FS

// applicationID marks a file as ours. It spells "Skrm".
const applicationID = 0x536b726d

// ErrNewerSchema means that a later release has migrated the file.
var ErrNewerSchema = errors.New("its schema is newer than this binary")

var errForeign = errors.New("it is not a Skirmish store")

// migrate applies what the file lacks in one transaction, so a failure leaves it as it was.
func migrate(c *conn, from fs.FS) error {
	if err := c.Begin(); err != nil {
		return err
	}
	if err := applyPending(c, from); err != nil {
		_ = c.Rollback() // the cause is in err
		return err
	}
	return c.Commit()
}

func applyPending(c *conn, from fs.FS) error {
	version, names, err := schemaVersion(c, from)
	if err != nil {
		return err
	}
	for i, name := range names[version:] {
		script, err := fs.ReadFile(from, name)
		if err == nil {
			err = c.Exec(fmt.Sprintf("%s\n;PRAGMA application_id = %d; PRAGMA user_version = %d", script, applicationID, version+i+1))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func requireCurrent(c *conn, from fs.FS) error {
	version, names, err := schemaVersion(c, from)
	switch {
	case err != nil:
		return err
	case version == 0:
		return errForeign
	case version < len(names):
		return fmt.Errorf("its schema is at version %d; start a lobby on it once to reach version %d", version, len(names))
	}
	return nil
}

// schemaVersion returns how many of the named migrations the file has had.
func schemaVersion(c *conn, from fs.FS) (version int, names []string, err error) {
	if names, err = fs.Glob(from, "migrations/*.sql"); err != nil {
		return 0, nil, err
	}
	var owner, objects int
	err = c.Query(`SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id`,
		nil, func(row store.Scanner) error { return row.Scan(&version, &owner, &objects) })
	switch {
	case err != nil:
	case version < 0, owner != applicationID && (objects > 0 || version > 0):
		err = errForeign
	case version > len(names):
		err = fmt.Errorf("%w: it is at version %d, and this binary knows up to %d; upgrade Skirmish", ErrNewerSchema, version, len(names))
	}
	return version, names, err
}
