package sim

import (
	"errors"
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

var errInjected = errors.New("injected store error")

// disk is the lobby's connection to SQLite, with faults.
type disk struct {
	store.Conn
	world *world
	// forced, if set, lets a script choose a commit's fault from the statements before it.
	forced func(statements []string) fault
	// failures counts the errors injected so far.
	failures int
	// changed says that a player, a room or a rating may differ from when the judge last looked.
	changed    bool
	statements []string
	skew       time.Duration // of the database's own clock
}

func newDisk(w *world, db store.Conn) *disk {
	var tables []string
	err := db.Query(`SELECT name FROM sqlite_schema WHERE type = 'table'`, nil, func(row store.Scanner) error {
		tables = append(tables, "")
		return row.Scan(&tables[len(tables)-1])
	})
	// Emptying a database is much quicker than making one.
	for _, table := range tables {
		err = errors.Join(err, db.Exec(`DELETE FROM `+table))
	}
	if err != nil {
		w.fail("emptying the store: %v", err)
	}
	return &disk{Conn: db, world: w}
}

func (d *disk) Begin() error {
	d.statements = d.statements[:0]
	return d.Conn.Begin()
}

func (d *disk) Exec(query string, args ...any) error {
	if d.world.strikes(storeError, 0.1) {
		return d.inject(storeError)
	}
	d.statements = append(d.statements, query)
	// Every heartbeat, sweep and checkpoint runs these, and no run is long enough for retention to delete anything.
	routine := strings.Contains(query, " nodes ") || strings.Contains(query, " sweeps ") || strings.HasPrefix(query, "DELETE FROM r") ||
		strings.HasPrefix(query, "INSERT INTO checkpoint") || strings.Contains(query, " changes ") || strings.HasPrefix(query, "INSERT INTO lobbies")
	d.changed = d.changed || !routine
	return d.Conn.Exec(query, args...)
}

func (d *disk) Query(query string, args []any, row func(store.Scanner) error) error {
	if d.world.strikes(storeError, 0.1) {
		return d.inject(storeError)
	}
	if rewrite := d.world.plant.query; rewrite != nil {
		query = rewrite(query)
	}
	return d.Conn.Query(query, args, row)
}

func (d *disk) Commit() error {
	var f fault
	switch weight := d.weight(); {
	case d.forced != nil:
		f = d.forced(d.statements)
	case d.world.strikes(storeError, weight):
		f = storeError
	case d.world.strikes(failedButCommitted, weight):
		f = failedButCommitted
	}
	if f == storeError {
		return d.inject(f)
	}
	if err := d.Conn.Commit(); err != nil || f == "" {
		return err
	}
	return d.inject(f)
}

// weight aims faults at the commits that change something.
func (d *disk) weight() float64 {
	if d.changed {
		return 3
	}
	return 1
}

func (d *disk) inject(f fault) error {
	d.failures++
	d.world.note("store", "%s", f)
	return errInjected
}
