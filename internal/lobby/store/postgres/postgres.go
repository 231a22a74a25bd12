// Package postgres gives the store its connections and its schema on a
// PostgreSQL database, which any number of lobbies may share.
//
// Every operation of the store is written for one writer at a time, so each
// write transaction first takes one lock. The tables are in the connection's
// current schema, and two schemas of one database are two separate stores.
package postgres

import (
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// readers is how many reads run at once. With the writer and the listener, a lobby has eight connections.
const readers = 6

// limits bound a connection's waits.
type limits struct {
	// silence is how long the server may leave a statement unanswered before its connection counts as lost.
	silence time.Duration
	// patience is how long failures that may pass are retried. It outlasts a restart of the server.
	patience time.Duration
}

var (
	serving = limits{silence: 5 * time.Second, patience: 5 * time.Second}
	// A migration, an audit or a copy may go over every row in one statement.
	bulk = limits{silence: time.Hour, patience: serving.patience}
)

// DB is an open database.
type DB struct {
	store.Database
	server *server
	conns  []*conn
}

// Open opens a database for one of any number of lobbies, and brings its schema up to date.
func Open(url string) (*DB, error) {
	return open(url, func(db *DB) error { return db.serve(serving) })
}

// OpenReadOnly opens a database for long reads, whether or not lobbies are using it. It has no Writer.
func OpenReadOnly(url string) (*DB, error) {
	return open(url, func(db *DB) error {
		reader := db.newConn(bulk, readOnly)
		db.Readers = []store.Conn{reader}
		return requireCurrent(reader, migrations)
	})
}

func open(url string, prepare func(*DB) error) (*DB, error) {
	server, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	db := &DB{server: server}
	if err := prepare(db); err != nil {
		_ = db.Close() // the cause is in err
		if sqlState(err) == noPrivilege {
			err = fmt.Errorf("%w; the user must own the database or the store's schema, and its tables, or for an audit may be granted SELECT on them all", err)
		}
		return nil, fmt.Errorf("database %s: %w", server, err)
	}
	return db, nil
}

func (db *DB) serve(within limits) error {
	db.server.avoidStandbys()
	if err := db.upgrade(migrations, nil); err != nil {
		return err
	}
	w := newWriter(db.newConn(within, writing+byIndex))
	db.Writer, db.Shared, db.Pipeline = w, w, w
	for range readers {
		db.Readers = append(db.Readers, db.newConn(within, readOnly+byIndex))
	}
	return nil
}

func (db *DB) newConn(within limits, settings string) *conn {
	c := &conn{server: db.server, limits: within, settings: settings}
	db.conns = append(db.conns, c)
	return c
}

// Close closes every connection. None may be in use.
func (db *DB) Close() error {
	for _, c := range db.conns {
		c.drop()
	}
	return nil
}
