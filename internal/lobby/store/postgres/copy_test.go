package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/protocol"
)

// play has two new players finish a duel, and returns the winner.
func play(t *testing.T, s *store.Store, names ...string) store.PlayerID {
	ctx, queue := t.Context(), config.DefaultQueue("q", "relay")
	g := store.Group{Queue: &queue, LogicVersion: 1}
	for team, name := range names {
		id := login(t, s, name)
		check(t, s.SetName(ctx, id, name))
		p, err := s.Enqueue(ctx, id, &queue, protocol.Ticket{HeroID: 1, LogicVersion: 1, NoBots: true})
		check(t, err)
		g.Picks = append(g.Picks, store.Pick{Player: id, Rating: p.Ticket.Rating, QueuedAt: p.Ticket.QueuedAt, Team: team})
	}
	check(t, s.Reserve(ctx, []store.Group{g}))
	p, err := s.Player(ctx, g.Picks[0].Player)
	check(t, err)
	for i, step := range []store.Step{store.BeginAttempt, store.Activate} {
		_, err := s.Advance(ctx, store.Transition{Room: p.RoomID, Version: int64(i + 1), Step: step, Node: "a"})
		check(t, err)
	}
	r, err := s.Room(ctx, p.RoomID)
	check(t, err)
	check(t, s.Report(ctx, r.ID, protocol.Result{AllocationID: r.Attempt().ID, Outcome: protocol.Finished, Ranks: []int{1, 2}}))
	check(t, s.SetBan(ctx, g.Picks[1].Player, true, "odd \x00\xff text"))
	return p.ID
}

// dump returns every row of the tables, the same for both databases.
func dump(t *testing.T, c store.Conn, schema store.Conn, tables []string) (rows []string) {
	for _, table := range tables {
		names := column(t, schema, `SELECT '"' || name || '"' FROM pragma_table_info($1)`, table)
		check(t, c.Query(`SELECT `+strings.Join(names, ", ")+` FROM `+table, nil, func(row store.Scanner) error {
			values, err := scanAny(row, make([]tableColumn, len(names)))
			for i, value := range values {
				if yes, ok := value.(bool); ok {
					values[i] = map[bool]int{true: 1}[yes]
				}
			}
			rows = append(rows, fmt.Sprintln(table, values))
			return err
		}))
	}
	slices.Sort(rows)
	return rows
}

func newSource(t *testing.T) (*sqlite.DB, Source) {
	file, err := sqlite.OpenMemory()
	check(t, err)
	t.Cleanup(func() { _ = file.Close() })
	tables, err := sqlite.Tables(file.Writer)
	check(t, err)
	return file, Source{file.Writer, tables}
}

func TestACopyIsWholeOrNothingAndTheStoreGoesOn(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	file, source := newSource(t)
	old := newStore(file.Database)
	winner, queue := play(t, old, "Ada", "Bo"), config.DefaultQueue("q", "relay")
	_, enqueueErr := old.Enqueue(t.Context(), winner, &queue, protocol.Ticket{HeroID: 1, LogicVersion: 1})
	secret, err := old.Secret(t.Context(), "tokens")
	check(t, errors.Join(enqueueErr, err, file.Writer.Exec(`INSERT INTO replays VALUES ('empty', 1, x''), ('large', 2, randomblob(1100000))`)))

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = Copy(ctx, source, url, func(string, int64) { interrupt() })
	wantError(t, err, "canceled")
	_, err = OpenReadOnly(url)
	wantError(t, err, "no Skirmish store")

	total, err := Copy(t.Context(), source, url, func(string, int64) {})
	check(t, err)
	_, err = Copy(t.Context(), source, url, func(string, int64) {})
	wantError(t, err, "not empty")
	db := mustOpen(t, url)
	if want, got := dump(t, source, source, source.Tables), dump(t, db.Writer, source, source.Tables); !slices.Equal(got, want) || int(total) != len(want) {
		t.Errorf("it counts %d rows, and has\n%.300s\nin place of\n%.300s", total, got, want)
	}

	db.Shared = nil // so that no lease is needed
	s := newStore(db.Database)
	play(t, s, "Cy", "Di")
	if kept, err := s.Secret(t.Context(), "tokens"); string(kept) != string(secret) || login(t, s, "Ada") != winner {
		t.Errorf("the secret or the player changed: %v", err)
	}
	_, err = store.Audit(db.Readers[0], func(finding string) { t.Error(finding) })
	check(t, err)
}

func TestAnErasedPlayerIsInNoRowAndNoStatistic(t *testing.T) {
	t.Parallel()
	db := mustOpen(t, newURL(t))
	shared := newStore(db.Database)
	db.Shared = nil
	id := play(t, newStore(db.Database), "Ada Lovelace", "Bo")
	check(t, errors.Join(shared.SetBan(t.Context(), id, true, ""), correct(shared, id, 1))) // which names them in the lobbies' log
	file, source := newSource(t)
	check(t, db.Writer.Exec(`ANALYZE `+strings.Join(source.Tables, ", ")))
	traces := func() []string {
		rows := append(dump(t, db.Writer, file.Writer, source.Tables), column(t, db.Writer, `SELECT s::text FROM pg_stats s WHERE schemaname = current_schema()`)...)
		return slices.DeleteFunc(rows, func(row string) bool {
			return !strings.Contains(row, id.String()) && !strings.Contains(row, "Lovelace")
		})
	}
	if len(traces()) == 0 {
		t.Fatal("the search finds nothing even before")
	}
	check(t, shared.Erase(t.Context(), id))
	if left := traces(); len(left) > 0 {
		t.Errorf("they live on in %q", left)
	}
}
