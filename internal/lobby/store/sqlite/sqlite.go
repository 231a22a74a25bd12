// Package sqlite gives the store its connections and its schema on one SQLite file.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// readers is how many reads run at once. Each takes microseconds.
const readers = 4

// ErrInUse means that another lobby has the file.
var ErrInUse = errors.New("another lobby is using it")

// DB is an open database.
type DB struct {
	store.Database
	pool  *sql.DB
	conns []*conn
	lock  *flock.Flock
}

// Open opens a file for one lobby, creating it and its folder if need be, and
// brings its schema up to date.
func Open(path string) (*DB, error) {
	db := &DB{}
	return db.opened(path, db.open(path))
}

// OpenReadOnly opens a file for reading, whether or not a lobby is using it. It has no Writer.
func OpenReadOnly(path string) (*DB, error) {
	db := &DB{}
	return db.opened(path, db.openReadOnly(path))
}

// OpenMemory returns an empty database whose one connection both writes and
// reads, so only one goroutine may use it at a time.
func OpenMemory() (*DB, error) {
	db := &DB{}
	err := db.openWriter(":memory:")
	db.Readers = []store.Conn{db.Writer}
	return db.opened(":memory:", err)
}

func (db *DB) opened(path string, err error) (*DB, error) {
	if err != nil {
		_ = db.Close() // the cause is in err
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	return db, nil
}

func (db *DB) open(path string) error {
	if err := db.claim(path); err != nil {
		return err
	}
	if err := db.openWriter(address(path, "rw")); err != nil {
		return err
	}
	for range readers {
		if _, err := db.openReader(); err != nil {
			return err
		}
	}
	return nil
}

// claim makes the file, readable by its owner alone as it holds keys, and locks
// it. The system drops the lock with the process, however that ends.
func (db *DB) claim(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Closing a file drops the process's SQLite locks on it, so one that exists is left alone.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := isFile(path); err != nil {
		return err
	}
	return db.takeLock(path)
}

func (db *DB) takeLock(path string, options ...flock.Option) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	db.lock = flock.New(target+"-lock", options...)
	locked, err := db.lock.TryLock()
	if err == nil && !locked {
		return ErrInUse
	}
	return err
}

func (db *DB) openWriter(address string) (err error) {
	if db.pool, err = sql.Open("sqlite", address); err != nil {
		return err
	}
	// FULL syncs the log at each commit; anything less could lose what was acknowledged.
	// secure_delete overwrites what is deleted, so that an erased player does not linger in free pages.
	writer, err := db.connect("BEGIN IMMEDIATE", "synchronous = FULL", "fullfsync = ON", "cache_size = -65536",
		"journal_size_limit = 67108864", "temp_store = MEMORY", "secure_delete = ON")
	if err != nil {
		return err
	}
	db.Writer, db.SoleWriter = writer, true
	if err := migrate(writer, migrations); err != nil {
		return err
	}
	return writer.Exec("PRAGMA journal_mode = WAL")
}

func (db *DB) openReadOnly(path string) (err error) {
	if err := isFile(path); err != nil {
		return err
	}
	if db.pool, err = sql.Open("sqlite", address(path, "ro")); err != nil {
		return err
	}
	reader, err := db.openReader()
	if err != nil {
		return err
	}
	return requireCurrent(reader, migrations)
}

func (db *DB) openReader() (*conn, error) {
	reader, err := db.connect("BEGIN", "query_only = ON")
	db.Readers = append(db.Readers, reader)
	return reader, err
}

// Close closes every connection. None may be in use.
func (db *DB) Close() error {
	var errs []error
	for _, c := range db.conns {
		errs = append(errs, c.close())
	}
	if db.pool != nil {
		errs = append(errs, db.pool.Close())
	}
	if db.lock != nil {
		errs = append(errs, db.lock.Close())
	}
	*db = DB{}
	return errors.Join(errs...)
}

func isFile(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return errors.New("it is a folder, not a file")
	}
	return err
}

// address escapes a path, in which ? and % would otherwise mean something.
func address(path, mode string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: "mode=" + mode}).String()
}
