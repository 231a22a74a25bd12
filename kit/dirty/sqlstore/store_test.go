package sqlstore_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/dirty/internal/storetest"
	"github.com/skirmish/skirmish/kit/dirty/sqlstore"
)

func open(t *testing.T, schema string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "game.db"))
	storetest.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Exec(schema)
	storetest.Must(t, err)
	return db
}

func TestStore(t *testing.T) {
	db := open(t, `CREATE TABLE "our ""heroes""" (
		id TEXT PRIMARY KEY CHECK (id <> 'cursed'), name TEXT NOT NULL, gold BIGINT NOT NULL, "order" SMALLINT NOT NULL,
		seed TEXT NOT NULL, speed REAL NOT NULL, online BOOLEAN NOT NULL, avatar BLOB NOT NULL,
		last_seen TIMESTAMP NOT NULL, bag TEXT NOT NULL)`)
	storetest.Exercise(t, sqlstore.New(db, `main.our "heroes"`, "id"), func(key string) {
		_, err := db.Exec(`DELETE FROM "our ""heroes""" WHERE id = $1`, key)
		storetest.Must(t, err)
	})
}

func TestMissingColumnIsNamedAndLosesNothing(t *testing.T) {
	type pet struct {
		ID   uint16
		Name string
	}
	db := open(t, `CREATE TABLE pets (id INTEGER PRIMARY KEY); INSERT INTO pets VALUES (2)`)
	store := sqlstore.New(db, "pets", "id")
	saver, err := dirty.NewSaver[uint16, pet](store, dirty.Options{})
	storetest.Must(t, err)
	storetest.Must(t, saver.Put(1, pet{1, "Rex"}))
	_, _, loadErr := saver.Load(t.Context(), 2)
	for _, err := range []error{loadErr, saver.Flush(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "name") {
			t.Errorf("got %v", err)
		}
	}
	_, err = db.Exec(`ALTER TABLE pets ADD COLUMN name TEXT`)
	storetest.Must(t, err)
	if got, found, err := saver.Load(t.Context(), 2); got != (pet{ID: 2}) || !found || err != nil {
		t.Errorf("a NULL loaded as %v, %v, %v", got, found, err)
	}
	storetest.Must(t, saver.Put(2, pet{ID: 3})) // the key is never written
	storetest.Must(t, saver.Close(t.Context()))
	if got, _, err := store.Load(t.Context(), 1, []string{"name"}); got["name"] != "Rex" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
