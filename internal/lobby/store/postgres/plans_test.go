package postgres

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

func prepared(db *DB) (queries []string) {
	for _, c := range db.conns {
		if c.session != nil {
			queries = slices.AppendSeq(queries, maps.Keys(c.session.prepared))
		}
	}
	return queries
}

// pastMatches is a store in which much has happened and nothing is going on.
const pastMatches = `CREATE TEMP TABLE crowd AS SELECT n, n::text AS room FROM generate_series(1, 2000) n;
	INSERT INTO players (id, device_hash, state, cause, revision, version) SELECT n, room::bytea, 'idle', '', 1, 1 FROM crowd;
	INSERT INTO profiles (player_id) SELECT n FROM crowd;
	INSERT INTO history SELECT n, 1, n, 'idle', '', '', '' FROM crowd;
	INSERT INTO rooms (id, state, version, created_at, ended_at, setup, seats) SELECT room, 'finished', 1, n, n, '', '' FROM crowd;
	INSERT INTO replays SELECT room, n, '' FROM crowd;
	INSERT INTO past_seats SELECT n, room, TRUE FROM crowd;
	INSERT INTO results SELECT n, room FROM crowd;
	INSERT INTO ratings (player_id, ladder, rating, score, games) SELECT n, 'q', n, n, 1 FROM crowd;
	INSERT INTO rating_changes (player_id, ladder, change, cause, room_id, at) SELECT n, 'q', 1, '', room, n FROM crowd;
	ANALYZE players, profiles, history, rooms, replays, past_seats, results, ratings, rating_changes`

var growing = regexp.MustCompile(`^(players|profiles|history|rooms|replays|past_seats|results|ratings|rating_changes)$`)

type plan struct {
	Kind  string `json:"Node Type"`
	Table string `json:"Relation Name"`
	Index string `json:"Index Name"`
	Cond  string `json:"Index Cond"`
	Plans []plan
}

// forbidScans catches a statement that is quick in every test and would stall a lobby with a million players.
func forbidScans(t *testing.T, statements map[string]bool) {
	db := mustOpen(t, newURL(t))
	_, err := store.Audit(db.Readers[0], func(string) {})
	check(t, err)
	ofAudit := prepared(db)
	// An index is read whole unless it has only rows of interest, or is entered by its first column.
	entries := map[string]string{}
	for _, line := range column(t, db.Writer, `SELECT indexrelid::regclass || ' ' || CASE WHEN indpred IS NULL THEN pg_get_indexdef(indexrelid, 1, true) ELSE '' END FROM pg_index`) {
		index, first, _ := strings.Cut(line, " ")
		entries[index] = first
	}
	s := db.Writer.(*writer).session
	check(t, s.script(pastMatches))
	for query, wanted := range statements {
		if !wanted || slices.Contains(ofAudit, query) || !strings.Contains(query, "WHERE") {
			continue
		}
		var visit func(plan)
		visit = func(p plan) {
			if first, indexed := entries[p.Index]; p.Kind != "ModifyTable" && growing.MatchString(p.Table) && (!indexed || !strings.Contains(p.Cond, first)) {
				t.Errorf("it reads all of %s %s: %s", p.Table, p.Index, query)
			}
			for _, step := range p.Plans {
				visit(step)
			}
		}
		visit(explain(t, s, query))
	}
}

func explain(t *testing.T, s *session, query string) plan {
	statement, err := s.prepare(query)
	check(t, err)
	call := statement.Name
	if n := len(statement.ParamOIDs); n > 0 {
		call += "(NULL" + strings.Repeat(", NULL", n-1) + ")"
	}
	s.expectAnswer()
	results, err := s.pg.Exec(context.Background(), "EXPLAIN (FORMAT JSON) EXECUTE "+call).ReadAll()
	check(t, err)
	var plans []struct{ Plan plan }
	check(t, json.Unmarshal(results[0].Rows[0][0], &plans))
	return plans[0].Plan
}
