package postgres

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// These bound what waits to be sent.
const (
	maxPipelined      = 1024
	maxPipelinedBytes = 1 << 20
)

// session is one life of a connection. It gathers statements and sends them in one round trip.
// It prepares each once; the store's statements are constants, which bounds the cache.
type session struct {
	pg       *pgconn.PgConn
	silence  time.Duration
	types    *pgtype.Map
	encoder  pgx.ExtendedQueryBuilder
	prepared map[string]*pgconn.StatementDescription

	batch pgconn.Batch
	// waiting has, for each statement in the batch, what takes its rows, or nil.
	waiting []func(store.Scanner) error
	bytes   int
}

func newSession(pg *pgconn.PgConn, silence time.Duration) *session {
	return &session{pg: pg, silence: silence, types: pgtype.NewMap(), prepared: map[string]*pgconn.StatementDescription{}}
}

// expectAnswer uses the socket's deadline, which unlike a context's can be moved as answers come.
func (s *session) expectAnswer() {
	_ = s.pg.Conn().SetDeadline(time.Now().Add(s.silence)) // a closed socket fails its next use
}

func (s *session) add(query string, args []any, row func(store.Scanner) error) error {
	statement, err := s.prepare(query)
	if err != nil {
		return err
	}
	if err := s.encoder.Build(s.types, statement, escapeArgs(args)); err != nil {
		return err
	}
	formats := append([]int16(nil), s.encoder.ResultFormats...) // the batch keeps them
	s.batch.ExecStatement(statement, s.encoder.ParamValues, s.encoder.ParamFormats, formats)
	s.waiting = append(s.waiting, row)
	for _, value := range s.encoder.ParamValues {
		s.bytes += len(value)
	}
	return nil
}

func (s *session) full() bool { return len(s.waiting) >= maxPipelined || s.bytes >= maxPipelinedBytes }

func (s *session) prepare(query string) (*pgconn.StatementDescription, error) {
	if statement, ok := s.prepared[query]; ok {
		return statement, nil
	}
	s.expectAnswer()
	statement, err := s.pg.Prepare(context.Background(), "s"+strconv.Itoa(len(s.prepared)), query, nil)
	if err == nil {
		s.prepared[query] = statement
	}
	return statement, err
}

// send runs what was added. If one statement fails, unanswered counts it and those after it.
func (s *session) send() (unanswered int, err error) {
	batch, waiting := s.batch, s.waiting
	s.discard()
	s.expectAnswer()
	results := s.pg.ExecBatch(context.Background(), &batch)
	for len(waiting) > 0 && results.NextResult() {
		if err = s.deliver(results.ResultReader(), waiting[0]); err != nil {
			break
		}
		if waiting = waiting[1:]; len(waiting)%64 == 63 {
			s.expectAnswer()
		}
	}
	if closeErr := results.Close(); closeErr != nil {
		err = closeErr
	}
	return len(waiting), err
}

func (s *session) deliver(result *pgconn.ResultReader, take func(store.Scanner) error) (err error) {
	for n := 1; take != nil && err == nil && result.NextRow(); n++ {
		if err = take(row{s.types, result}); n%1024 == 0 {
			s.expectAnswer()
		}
	}
	if _, closeErr := result.Close(); closeErr != nil {
		return closeErr
	}
	return err
}

func (s *session) discard() { s.batch, s.waiting, s.bytes = pgconn.Batch{}, nil, 0 }

// script runs statements that have no parameters, at once.
func (s *session) script(statements string) error {
	s.expectAnswer()
	return s.pg.Exec(context.Background(), statements).Close()
}

func (s *session) close() {
	_ = s.pg.Conn().SetDeadline(time.Now().Add(100 * time.Millisecond))
	_ = s.pg.Close(context.Background()) // the server rolls back whatever is open
}

type row struct {
	types  *pgtype.Map
	result *pgconn.ResultReader
}

func (r row) Scan(dest ...any) error {
	fields := r.result.FieldDescriptions()
	return pgx.ScanRow(r.types, fields, unescapeRow(fields, r.result.Values()), dest...)
}
