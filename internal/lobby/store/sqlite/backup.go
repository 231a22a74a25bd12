package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// Backup copies one snapshot of a store to a new file, whether or not a lobby is
// using it. The file appears under its name only once it is whole and on disk.
func Backup(from, to string) (size int64, err error) {
	db, err := OpenReadOnly(from)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if size, err = db.backup(to); err != nil {
		return 0, fmt.Errorf("backup %s: %w", to, err)
	}
	return size, nil
}

func (db *DB) backup(to string) (size int64, err error) {
	_, file := filepath.Split(to)
	if info, err := os.Stat(to); file == "" || err == nil && info.IsDir() {
		return 0, errors.New("it is a folder; name a new file in it")
	}
	for _, name := range []string{to, to + "-wal"} { // SQLite would apply another file's log to the backup
		if _, err := os.Lstat(name); err == nil {
			return 0, fmt.Errorf("%s exists, and a backup replaces nothing", filepath.Base(name))
		}
	}
	dir, err := filepath.Abs(filepath.Dir(to))
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return 0, err
	}
	draft, err := os.CreateTemp(dir, filepath.Base(to)+".partial-*") // for its owner alone, as it holds keys
	if err != nil {
		return 0, err
	}
	defer os.Remove(draft.Name())
	reader := db.Readers[0]
	// The connection still cannot write to the store, which it opened read-only.
	if err = reader.Exec("PRAGMA query_only = OFF"); err == nil {
		err = reader.Exec("VACUUM INTO $1", draft.Name())
	}
	info, statErr := draft.Stat()
	if err := errors.Join(err, statErr, draft.Sync(), draft.Close()); err != nil {
		return 0, err
	}
	if err := os.Rename(draft.Name(), to); err != nil {
		return 0, err
	}
	if folder, err := os.Open(dir); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close()) // Windows cannot sync a folder
	}
	return info.Size(), nil
}

// OpenIdle is OpenReadOnly for a file that no lobby is using, and keeps lobbies out until Close.
func OpenIdle(path string) (*DB, error) {
	db := &DB{}
	if err := db.openReadOnly(path); err != nil {
		return db.opened(path, err)
	}
	err := db.takeLock(path, flock.SetFlag(os.O_RDONLY))
	if errors.Is(err, fs.ErrNotExist) { // no lobby has had it, and its folder may be read-only
		err = nil
	}
	return db.opened(path, err)
}

// Tables names the store's tables.
func Tables(conn store.Conn) (names []string, err error) {
	err = conn.Query(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid`, nil, func(row store.Scanner) error {
		names = append(names, "")
		return row.Scan(&names[len(names)-1])
	})
	return names, err
}
