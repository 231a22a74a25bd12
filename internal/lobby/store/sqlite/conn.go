package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// conn is one connection that prepares each statement once. The store's
// statements are constants, which bounds the cache.
type conn struct {
	sql      *sql.Conn
	begin    string
	prepared map[string]*sql.Stmt
}

func (db *DB) connect(begin string, pragmas ...string) (*conn, error) {
	raw, err := db.pool.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	c := &conn{sql: raw, begin: begin, prepared: map[string]*sql.Stmt{}}
	db.conns = append(db.conns, c)
	for _, pragma := range append([]string{"busy_timeout = 2000"}, pragmas...) {
		if err := c.Exec("PRAGMA " + pragma); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *conn) Begin() error    { return c.Exec(c.begin) }
func (c *conn) Commit() error   { return c.Exec("COMMIT") }
func (c *conn) Rollback() error { return c.Exec("ROLLBACK") }

func (c *conn) Exec(query string, args ...any) error {
	stmt, err := c.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

func (c *conn) Query(query string, args []any, row func(store.Scanner) error) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (c *conn) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := c.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := c.sql.PrepareContext(context.Background(), query)
	if err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

func (c *conn) close() error {
	var errs []error
	for _, stmt := range c.prepared {
		errs = append(errs, stmt.Close())
	}
	return errors.Join(append(errs, c.sql.Close())...)
}
