package postgres

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// pool answers each query with the number of the session that it would have run in.
func pool(c net.Conn, session func() int64) {
	defer c.Close()
	client := pgproto3.NewBackend(c, c)
	_, _ = client.ReceiveStartupMessage()
	client.Send(&pgproto3.AuthenticationOk{})
	for {
		client.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		_ = client.Flush()
		message, _ := client.Receive()
		if _, isQuery := message.(*pgproto3.Query); !isQuery {
			return
		}
		client.Send(&pgproto3.RowDescription{Fields: make([]pgproto3.FieldDescription, 1)})
		client.Send(&pgproto3.DataRow{Values: [][]byte{strconv.AppendInt(nil, 100+session(), 10)}})
		client.Send(&pgproto3.CommandComplete{})
	}
}

func TestAPoolerIsRefusedUnlessEachClientKeepsItsSession(t *testing.T) {
	for name, c := range map[string]struct {
		session func(client, query int64) int64
		want    error
	}{
		"session mode":     {func(client, _ int64) int64 { return client }, nil},
		"the last freed":   {func(_, _ int64) int64 { return 1 }, errPooled},
		"the next in turn": {func(_, query int64) int64 { return query % 2 }, errPooled},
	} {
		server, err := parseURL("postgres://u@127.0.0.1/db?sslmode=disable")
		check(t, err)
		var clients, queries atomic.Int64
		server.config.DialFunc = func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			client := clients.Add(1)
			go pool(theirs, func() int64 { return c.session(client, queries.Add(1)) })
			return ours, nil
		}
		conn := &conn{server: server, limits: patient}
		if err := conn.connect(); !errors.Is(err, c.want) || err != nil && conn.mayPass(err) {
			t.Errorf("%s: got %v, want %v at once", name, err, c.want)
		}
		conn.drop()
	}
}
