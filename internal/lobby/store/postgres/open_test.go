package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func TestLobbiesMayStartAtOnce(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	var starting sync.WaitGroup
	for range 5 {
		starting.Go(func() {
			db, err := Open(url)
			if err == nil {
				_, err = newStore(db.Database).Login(t.Context(), []byte("d"))
				_ = db.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	if players := column(t, mustOpen(t, url).Writer, `SELECT id::text FROM players`); len(players) != 1 {
		t.Errorf("one device is the players %v", players)
	}
}

func TestMigrationsRunOnceAndAllOrNothing(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	db := mustOpen(t, url)
	released, _ := fs.Glob(migrations, "migrations/*.sql")
	later := fstest.MapFS{}
	for _, name := range released {
		later[name] = &fstest.MapFile{Data: []byte("this would fail if it ran again")}
	}
	later["migrations/9001_good.sql"] = &fstest.MapFile{Data: []byte("CREATE TABLE added (n INTEGER); -- a comment")}
	later["migrations/9002_bad.sql"] = &fstest.MapFile{Data: []byte("INSERT INTO missing VALUES (1)")}
	wantError(t, db.upgrade(later, nil), "9002_bad.sql")

	later["migrations/9002_bad.sql"].Data = []byte("INSERT INTO added VALUES (1)")
	check(t, errors.Join(db.upgrade(later, nil), db.upgrade(later, nil)))
	if got, want := column(t, db.Writer, `SELECT count(*) || ' ' || max(version) FROM added, skirmish_schema`)[0], fmt.Sprint(1, len(released)+2); got != want {
		t.Errorf("rows and version are %s, want %s", got, want)
	}
	for _, open := range []func(string) (*DB, error){Open, OpenReadOnly} {
		_, err := open(url)
		wantError(t, err, "newer than this binary")
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestADatabaseThatIsNotOursIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	_, schema, _ := strings.Cut(url, "search_path=")
	check(t, common.Exec("CREATE TABLE "+schema+".profiles (theirs TEXT)"))
	_, err := Open(url)
	wantError(t, err, "another program's tables")
	_, err = OpenReadOnly(url)
	wantError(t, err, "no Skirmish store")
	check(t, common.Exec("DROP TABLE "+schema+".profiles; DROP SCHEMA "+schema)) // which fails unless it is empty
	_, err = Open(url)
	wantError(t, err, "no schema")
}

func TestAnOwnerWithAPasswordIsEnoughAndNoErrorShowsIt(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	_, schema, _ := strings.Cut(url, "search_path=")
	check(t, common.Exec("SET password_encryption = 'scram-sha-256'; CREATE USER guarded PASSWORD 'hunter2/@%'; ALTER USER guarded SET synchronous_commit = off; ALTER SCHEMA "+schema+" OWNER TO guarded; REVOKE CREATE ON SCHEMA public FROM PUBLIC"))
	t.Cleanup(func() { check(t, common.Exec("DROP OWNED BY guarded; DROP USER guarded")) })
	as := func(user string) string { return strings.Replace(url, "skirmish@", user+"@", 1) }
	right := as("guarded:hunter2%2F%40%25")
	if got := column(t, mustOpen(t, right).Writer, `SHOW synchronous_commit`)[0]; got != "on" {
		t.Errorf("synchronous_commit is %s", got)
	}
	for url, want := range map[string]string{
		as("guarded:hunter2"):                            "password authentication failed",
		as("guarded") + "&password=hunter2":              "password authentication failed",
		strings.Replace(right, "/postgres?", "/nil?", 1): `"nil" does not exist`,
		right + "&colour=blue":                           "colour",
		right + "&connect_timeout=soon":                  "connect_timeout",
		right + "&connect_timeout=soon&password=hunter2": "an option",
		as("guarded:hunter2%zz"):                         "%25",
		as("guarded:hunter 2"):                           "%20",
		strings.Replace(right, schema, "public", 1):      "must own the database",
		as("guarded:12/hunter2"):                         "%2F",
		as("guarded:x@hunter2"):                          "%40",
		as("guarded:12?hunter2"):                         "%3F",
		as("guarded:12#hunter2"):                         "%23",
		"postgres://guarded:hunter2/db":                  "cannot be read",
	} {
		_, err := Open(url)
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "hunter") {
			t.Errorf("the password is in: %v", err)
		}
	}
}
