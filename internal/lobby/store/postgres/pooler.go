package postgres

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

var errPooled = errors.New("a pooler in between shares the server's sessions among its clients; " +
	"connect to the server itself, or set the pooler to session mode, as with PgBouncer's pool_mode = session")

// requireOwnSession refuses a pooler in transaction or statement mode, before any setting is left in one of its sessions.
// Behind one that passes prepared statements on, a lobby would seem to work, and never be evicted when it is paused.
func (s *server) requireOwnSession(ctx context.Context, pg *pgconn.PgConn) error {
	own, err := serverProcess(ctx, pg)
	if err != nil || own == strconv.Itoa(int(pg.PID())) { // a pooler announces a number of its own
		return err
	}
	second, err := pgconn.ConnectConfig(ctx, s.config)
	if err != nil {
		return err
	}
	defer newSession(second, 0).close()
	// A pool hands out the session that was freed last, or the next in turn.
	for _, client := range []*pgconn.PgConn{pg, second, pg} {
		if process, err := serverProcess(ctx, client); err != nil {
			return err
		} else if (process == own) != (client == pg) {
			return errPooled
		}
	}
	return nil
}

func serverProcess(ctx context.Context, pg *pgconn.PgConn) (string, error) {
	results, err := pg.Exec(ctx, `SELECT pg_backend_pid()`).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[0].Rows[0][0]), nil
}
