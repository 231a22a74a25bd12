package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/storetest"
)

func mustOpen(t *testing.T, path string) *DB {
	t.Helper()
	db, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "skirmish.db") }

func newStore(db *DB) *store.Store {
	return store.New(db.Database, store.Options{
		Retention: config.Default().Retention, Now: time.Now, Random: rand.NewPCG(1, 1),
		Publish: func(store.Changes) {}, Committed: func(time.Duration, error) {},
	})
}

func exec(t *testing.T, db *DB, query string, args ...any) {
	t.Helper()
	if err := db.Writer.Exec(query, args...); err != nil {
		t.Fatal(err)
	}
}

func value(t *testing.T, db *DB, query string) (text string) {
	t.Helper()
	if err := db.Writer.Query(query, nil, func(row store.Scanner) error { return row.Scan(&text) }); err != nil {
		t.Fatal(err)
	}
	return text
}

func TestStore(t *testing.T) {
	var explained sync.Map
	storetest.Run(t, func(t *testing.T) store.Database {
		db := mustOpen(t, newPath(t))
		t.Cleanup(func() {
			for _, query := range slices.Collect(maps.Keys(db.conns[0].prepared)) {
				if _, done := explained.LoadOrStore(query, true); !done && !strings.Contains(t.Name(), "audit") {
					forbidScans(t, db, query)
				}
			}
		})
		return db.Database
	})
}

var fullScan = regexp.MustCompile(`^SCAN (players|history|rooms|replays|ratings|rating_changes|profiles|past_seats|results|score_counts)( USING (COVERING )?INDEX sqlite_autoindex.*)?$`)

// forbidScans catches a write that is quick in every test and would stall a lobby with a million players.
func forbidScans(t *testing.T, db *DB, query string) {
	if !strings.Contains(query, "WHERE") || strings.Contains(query, "CREATE") {
		return
	}
	err := db.Writer.Query("EXPLAIN QUERY PLAN "+query, make([]any, 32), func(row store.Scanner) error {
		var step string
		err := row.Scan(new(int), new(int), new(int), &step)
		if fullScan.MatchString(step) {
			t.Errorf("%s: %s", step, query)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestEachCommitIsSynced(t *testing.T) {
	db := mustOpen(t, newPath(t))
	if got := value(t, db, "PRAGMA journal_mode") + " " + value(t, db, "PRAGMA synchronous"); got != "wal 2" {
		t.Errorf("journal mode and synchronous are %s, want wal 2", got)
	}
}

func TestAnyPathWorksAndIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "100% 游戏 #1.db")
	if _, err := newStore(mustOpen(t, path)).Login(t.Context(), []byte("d")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{path, path + "-wal"} {
		info, err := os.Stat(name)
		if err != nil || info.Size() == 0 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestASecondLobbyIsRefusedAndAReaderIsNot(t *testing.T) {
	path := newPath(t)
	first := mustOpen(t, path)
	names := []string{path}
	if alias := filepath.Join(t.TempDir(), "alias.db"); os.Symlink(path, alias) == nil {
		names = append(names, alias)
	}
	for _, name := range names {
		if _, err := Open(name); !errors.Is(err, ErrInUse) {
			t.Errorf("opening %s again: %v", name, err)
		}
	}
	reader, err := OpenReadOnly(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := reader.Readers[0].Exec("DELETE FROM players"); err == nil {
		t.Error("a reader could write")
	}
	if err := errors.Join(reader.Close(), first.Close()); err != nil {
		t.Fatal(err)
	}
	mustOpen(t, path)
}

func TestAFileThatIsNotOursIsRefusedUntouched(t *testing.T) {
	changed := func(statement string) func(string) {
		return func(path string) {
			db := mustOpen(t, path)
			exec(t, db, statement)
			_ = db.Close()
		}
	}
	for want, prepare := range map[string]func(path string){
		"newer than this binary": changed("PRAGMA user_version = 99"),
		"not a Skirmish store":   changed("PRAGMA application_id = 0"),
		"not a database":         func(path string) { _ = os.WriteFile(path, []byte(strings.Repeat("queues:\n", 200)), 0o600) },
		"is a folder":            func(path string) { _ = os.Mkdir(path, 0o700) },
	} {
		path := newPath(t)
		prepare(path)
		before, _ := os.ReadFile(path)
		for _, open := range []func(string) (*DB, error){Open, OpenReadOnly} {
			if _, err := open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v, want %q and the path", err, want)
			}
		}
		if after, _ := os.ReadFile(path); string(after) != string(before) {
			t.Errorf("%s: the file was changed", want)
		}
	}
	if _, err := OpenReadOnly(newPath(t)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a missing file: %v", err)
	}
}

func TestMigrationsRunOnceAndAllOrNothing(t *testing.T) {
	db := mustOpen(t, newPath(t))
	released, _ := fs.Glob(migrations, "migrations/*.sql")
	later := fstest.MapFS{}
	for _, name := range released {
		later[name] = &fstest.MapFile{Data: []byte("this would fail if it ran again")}
	}
	later["migrations/9001_good.sql"] = &fstest.MapFile{Data: []byte("CREATE TABLE added (n INTEGER); -- a comment")}
	later["migrations/9002_bad.sql"] = &fstest.MapFile{Data: []byte("INSERT INTO missing VALUES (1)")}
	if err := migrate(db.conns[0], later); err == nil || !strings.Contains(err.Error(), "9002_bad.sql") {
		t.Fatalf("got %v, want the name of the bad file", err)
	}

	later["migrations/9002_bad.sql"].Data = []byte("INSERT INTO added VALUES (1)")
	if err := errors.Join(migrate(db.conns[0], later), migrate(db.conns[0], later)); err != nil {
		t.Fatal(err)
	}
	if got, want := value(t, db, "SELECT count(*) || ' ' || user_version FROM added, pragma_user_version"), fmt.Sprint(1, len(released)+2); got != want {
		t.Errorf("rows and version are %s, want %s", got, want)
	}
}

func TestTheSchemaForbidsTwoPlaces(t *testing.T) {
	db := mustOpen(t, newPath(t))
	if _, err := newStore(db).Login(t.Context(), []byte("d")); err != nil {
		t.Fatal(err)
	}
	const twoPlaces = `UPDATE players SET state = 'queued', queue = 'q', room_id = 'r'`
	if err := db.Writer.Exec(twoPlaces); err == nil {
		t.Fatal("a player is queued and in a room")
	}

	exec(t, db, "PRAGMA ignore_check_constraints = ON")
	exec(t, db, twoPlaces)
	var findings []string
	if _, err := store.Audit(db.Readers[0], func(f string) { findings = append(findings, f) }); err != nil || len(findings) != 1 || !strings.Contains(findings[0], "does not fit") {
		t.Errorf("the audit found %q, %v", findings, err)
	}
}

func TestAFullDiskLosesNothingThatWasAcknowledged(t *testing.T) {
	path := newPath(t)
	db := mustOpen(t, path)
	exec(t, db, "PRAGMA max_page_count = "+value(t, db, "PRAGMA page_count"))
	s := newStore(db)
	device := func(i int) []byte { return fmt.Appendf(nil, "%0200d", i) }
	var acknowledged []store.PlayerID
	for {
		id, err := s.Login(t.Context(), device(len(acknowledged)))
		if err != nil {
			if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "full") || len(acknowledged) == 0 {
				t.Fatalf("after %d logins: %v", len(acknowledged), err)
			}
			break
		}
		if acknowledged = append(acknowledged, id); len(acknowledged) > 1000 {
			t.Fatal("the disk never filled")
		}
	}

	exec(t, db, "PRAGMA max_page_count = 1000000")
	if _, err := s.Login(t.Context(), []byte("once there is space")); err != nil {
		t.Fatal(err)
	}
	_ = db.Close()
	s = newStore(mustOpen(t, path))
	for i, want := range acknowledged {
		if id, err := s.Login(t.Context(), device(i)); id != want {
			t.Fatalf("device %d is player %v, want %v: %v", i, id, want, err)
		}
	}
}
