package cli

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

// database is an open store of either kind.
type database struct {
	store.Database
	io.Closer
}

func openDatabase(address string) (database, error) {
	return openEither(address, sqlite.Open, postgres.Open)
}

func openDatabaseReadOnly(address string) (database, error) {
	return openEither(address, sqlite.OpenReadOnly, postgres.OpenReadOnly)
}

func openEither(address string, openFile func(string) (*sqlite.DB, error), openURL func(string) (*postgres.DB, error)) (database, error) {
	if postgres.IsURL(address) {
		db, err := openURL(address)
		if err != nil {
			return database{}, err
		}
		return database{db.Database, db}, nil
	}
	if err := checkPath(address); err != nil {
		return database{}, err
	}
	db, err := openFile(address)
	if err != nil {
		return database{}, err
	}
	return database{db.Database, db}, nil
}

// notAPath matches libpq's other form of address, and a URL with a slip in its scheme.
var notAPath = regexp.MustCompile(`(?i)(^|\s)(host|dbname|user|password)\s*=|^\W*postgres(ql)?:|^[^/\\]+:[^/\\]+@`)

// checkPath keeps an address that was meant for a server, password and all, from becoming the name of a file.
func checkPath(address string) error {
	const want = "a store is the path of a SQLite file, or a URL that starts with postgres://"
	if address == "" {
		return fmt.Errorf("%s, and this is empty", want)
	}
	if scheme, _, isURL := strings.Cut(address, "://"); isURL && !strings.ContainsAny(scheme, "=@") {
		return fmt.Errorf("%s, and this starts with %q", want, scheme+"://")
	} else if isURL || notAPath.MatchString(address) {
		return errors.New(want)
	}
	return nil
}

// credentials matches a URL's user and password, and a password among its options or libpq's keywords.
var credentials = regexp.MustCompile(`(?i)(postgres(?:ql)?://)\S*@|(password=)[^\s&"]+`)

// withoutPasswords is for errors of usage, which quote what was typed.
func withoutPasswords(err error) string {
	return credentials.ReplaceAllString(err.Error(), "$1$2…")
}
