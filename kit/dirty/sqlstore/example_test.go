package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	_ "modernc.org/sqlite"

	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/dirty/sqlstore"
)

func Example() {
	type Hero struct {
		Name string
		Gold int
	}
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	db, err := sql.Open("sqlite", ":memory:")
	check(err)
	defer db.Close()
	_, err = db.Exec(`CREATE TABLE heroes (id INTEGER PRIMARY KEY, name TEXT NOT NULL, gold INTEGER NOT NULL);
		INSERT INTO heroes VALUES (7, 'Ann', 100)`)
	check(err)

	saver, err := dirty.NewSaver[int, Hero](sqlstore.New(db, "heroes", "id"), dirty.Options{})
	check(err)
	hero, _, err := saver.Load(ctx, 7)
	check(err)
	hero.Gold += 25
	check(saver.Put(7, hero)) // returns at once
	check(saver.Close(ctx))   // writes gold alone

	var gold int
	check(db.QueryRow("SELECT gold FROM heroes WHERE id = 7").Scan(&gold))
	fmt.Println(hero.Name, gold)
	// Output: Ann 125
}
