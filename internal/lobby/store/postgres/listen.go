package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// channel is an expression for the name of this schema's channel.
const channel = `'skirmish_' || ` + schemaOID

// LISTEN takes no expression.
const listen = `DO $$ BEGIN EXECUTE 'LISTEN ' || ` + channel + `; END $$`

// Listen has a connection of its own, so it may run beside the writer's transactions.
func (w *writer) Listen(ctx context.Context, wake func()) {
	for ctx.Err() == nil {
		pg, err := w.server.connect(ctx, listen, func(_ *pgconn.PgConn, n *pgconn.Notification) {
			if n.Payload != w.id {
				wake()
			}
		})
		if err == nil {
			wake()
			for alive := true; alive; {
				alive = w.hear(ctx, pg)
			}
			newSession(pg, 0).close()
		}
		select {
		case <-ctx.Done():
		case <-time.After(maxPause):
		}
	}
}

// hear takes notifications for a while, and then reports whether the server is still there.
func (w *writer) hear(ctx context.Context, pg *pgconn.PgConn) bool {
	listening, stop := context.WithTimeout(ctx, w.silence)
	defer stop()
	for heard := true; heard; {
		heard = pg.WaitForNotification(listening) == nil
	}
	asking, stop := context.WithTimeout(ctx, w.silence)
	defer stop()
	return pg.Ping(asking) == nil
}
