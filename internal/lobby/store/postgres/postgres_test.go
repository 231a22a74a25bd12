package postgres

import (
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest"
	"github.com/skirmish/skirmish/internal/lobby/store/storetest"
)

// common serves every test that does not stop its server.
var (
	common    *pgtest.Server
	commonErr error
)

func TestMain(m *testing.M) {
	common, commonErr = pgtest.New(pgtest.Quick...)
	code := m.Run()
	if commonErr == nil {
		common.Close()
	}
	os.Exit(code)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newURL(t testing.TB) string {
	t.Helper()
	pgtest.Require(t, commonErr)
	url, err := common.NewURL()
	check(t, err)
	return url
}

func mustOpen(t testing.TB, url string) *DB {
	t.Helper()
	db, err := Open(url)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func newStore(db store.Database) *store.Store {
	return store.New(db, store.Options{
		Retention: config.Default().Retention, Now: time.Now, Random: rand.NewPCG(rand.Uint64(), 1),
		Publish: func(store.Changes) {}, Committed: func(time.Duration, error) {},
	})
}

func column(t testing.TB, c store.Conn, query string, args ...any) (values []string) {
	t.Helper()
	check(t, c.Query(query, args, func(row store.Scanner) error {
		values = append(values, "")
		return row.Scan(&values[len(values)-1])
	}))
	return values
}

func TestStore(t *testing.T) {
	pgtest.Require(t, commonErr)
	// Emptying a database costs a tenth of making one.
	var mu sync.Mutex
	var free []*DB
	suite, statements := t, map[string]bool{}
	t.Cleanup(func() { forbidScans(t, statements) })
	storetest.Run(t, func(t *testing.T) store.Database {
		mu.Lock()
		defer mu.Unlock()
		if len(free) == 0 {
			free = append(free, mustOpen(suite, newURL(t)))
		}
		db := free[0]
		free = free[1:]
		t.Cleanup(func() {
			mu.Lock()
			defer mu.Unlock()
			for _, query := range prepared(db) {
				if _, seen := statements[query]; !seen {
					statements[query] = !strings.Contains(t.Name(), "audit") // those damage the store with statements of their own
				}
			}
			empty(t, db)
			free = append(free, db)
		})
		return db.Database
	})
}

func empty(t *testing.T, db *DB) {
	statements := column(t, db.Writer, `SELECT 'DELETE FROM ' || tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT LIKE 'skirmish%'
		UNION ALL SELECT format('SELECT setval(%L, 1, false)', sequencename) FROM pg_sequences WHERE schemaname = current_schema()`)
	check(t, db.Writer.(*writer).session.script(strings.Join(statements, ";")))
}
