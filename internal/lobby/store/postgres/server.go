package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// connectTimeout is for each host of a URL that sets no connect_timeout.
const connectTimeout = 3 * time.Second

// Settings are statements rather than startup parameters, which a pooler may refuse.
const (
	// The sessions of a machine that is gone would otherwise count against max_connections for two hours,
	// and a listener that reads nothing would keep every notification queued.
	keepAlive = `SET tcp_keepalives_idle = '30s'; SET tcp_keepalives_interval = '10s'; SET tcp_user_timeout = '1min';`
	// The server ends the session of a lobby that is paused amid a transaction, and so frees the lock.
	// What a lobby acknowledges must be on disk, whatever the server's default.
	writing = `SET idle_in_transaction_session_timeout = '2s'; SET lock_timeout = '1s';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';`
	readOnly = `SET default_transaction_read_only = on; SET idle_in_transaction_session_timeout = '10min';`
	// Each of a lobby's statements is written for an index, and is planned once. Left to
	// itself, the planner would scan a table that was empty then, however large it has grown.
	byIndex = `SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
		SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off; SET max_parallel_workers_per_gather = 0;`
)

// server is where the database is. It prints without the password.
type server struct {
	config *pgconn.Config
	outage outage
	// checked is set once a connection has proved to be a session of its own.
	checked atomic.Bool
}

// IsURL reports whether a store's address is that of a PostgreSQL database.
func IsURL(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// parseURL quotes no part of a URL that it refuses, since any part may be a piece of the password.
func parseURL(url string) (*server, error) {
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the PostgreSQL URL is ambiguous: in a user name or a password, write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL cannot be read%s; its form is postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with a space written as %%20 and %% as %%25", faultyOption(url, err))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "skirmish")
	config.RuntimeParams["client_encoding"] = "UTF8"
	return &server{config: config}, nil
}

// faultyOption is the cause of err, if that lies in the URL's options, which follow the password.
func faultyOption(url string, err error) string {
	base, options, _ := strings.Cut(url, "?")
	if _, baseErr := pgconn.ParseConfig(base); baseErr != nil {
		return ""
	}
	if strings.Contains(strings.ToLower(options), "password") {
		return " because of an option"
	}
	_, cause, _ := strings.Cut(err.Error(), "`: ")
	if strings.Contains(cause, "://") {
		return " because of an option"
	}
	return ": " + cause
}

// avoidStandbys matters when a URL names several hosts. A standby's reads may be behind.
func (s *server) avoidStandbys() {
	s.config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
}

func (s *server) String() string {
	c := s.config
	return cmp.Or(c.Database, c.User) + " at " + net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port)))
}

// connect calls notified, if it is set, for each notification.
func (s *server) connect(ctx context.Context, settings string, notified pgconn.NotificationHandler) (*pgconn.PgConn, error) {
	config := s.config.Copy()
	config.OnNotification = notified
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
	defer cancel()
	if !s.checked.Load() {
		err = s.requireOwnSession(ctx, pg)
	}
	if err == nil {
		s.checked.Store(true)
		err = pg.Exec(ctx, keepAlive+settings).Close()
	}
	if err != nil {
		_ = pg.Close(ctx) // the cause is in err
		return nil, err
	}
	return pg, nil
}
