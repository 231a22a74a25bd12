package lobby

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skirmish/skirmish/bench/gauge"
	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
)

const (
	lookups  = 2000
	counts   = 15
	pageSize = 50
	// Player n has the id firstID + n*idStride, so the tables fill in order.
	firstID, idStride = 1 << 62, 1 << 40
)

// fill writes, in SQL, what $1 players would have left after one duel each. A fifth of them
// share one rating, and the others are spread like N(1500, 300) by a hash of their number.
var fill = []string{
	`CREATE TEMP TABLE crowd AS WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < $1)
		SELECT n, (1 << 62) + (n << 40) AS id, printf('%028x', n / 2) AS room, CASE WHEN n % 5 = 0 THEN 151600 ELSE
		60000 + n * n % 1000003 * 48271 % 60013 + n * n % 999983 * 69621 % 60017 + n * 2654435761 % 59999 END AS score FROM numbers`,
	`INSERT INTO players (id, device_hash, state, cause, revision, version) SELECT id, CAST(printf('%032x', n) AS BLOB), 'idle', 'finished', 5, 5 FROM crowd`,
	`INSERT INTO profiles (player_id, name) SELECT id, 'Player ' || n FROM crowd`,
	`INSERT INTO ratings (player_id, ladder, rating, score, games) SELECT id, 'q', score / 100.0, score, 1 FROM crowd`,
	`INSERT INTO score_counts SELECT 'q', 0, score, count(*) FROM ratings WHERE ladder = 'q' AND score IS NOT NULL GROUP BY score`,
	`INSERT INTO score_counts SELECT 'q', 7, bucket >> 7, sum(players) FROM score_counts WHERE shift = 0 GROUP BY bucket >> 7`,
	`INSERT INTO score_counts SELECT 'q', 14, bucket >> 7, sum(players) FROM score_counts WHERE shift = 7 GROUP BY bucket >> 7`,
	`INSERT INTO past_seats SELECT id, room, TRUE FROM crowd`,
	`INSERT INTO rooms (id, state, version, created_at, ended_at, setup, seats, result) SELECT room, 'finished', 4, n, n, '{"queue":"q"}',
		'[{"player_id":"' || id || '"},{"player_id":"' || (id + (1 << 40)) || '","team":1}]', '{"outcome":"finished","ranks":[1,2]}' FROM crowd WHERE n % 2 = 0`,
	`DROP TABLE crowd`,
}

// ladder is a filled store, and how long each kind of read took in it.
type ladder struct {
	players int
	db      *sqlite.DB
	store   *store.Store

	rank, top, next, history, count []time.Duration
}

// ranks compares reads among a million players with the same among ten thousand.
func ranks(r *report.Report, dir string) error {
	small, large := &ladder{players: 10_000}, &ladder{players: 1_000_000}
	for _, l := range []*ladder{small, large} {
		start, err := time.Now(), error(nil)
		if l.db, err = sqlite.Open(filepath.Join(dir, fmt.Sprint("ranks", l.players))); err != nil {
			return err
		}
		defer l.db.Close()
		if err := l.fill(); err != nil {
			return fmt.Errorf("filling: %w", err)
		}
		fmt.Fprintf(os.Stderr, "filled %d players in %.1f s\n", l.players, time.Since(start).Seconds())
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range lookups {
		if err := errors.Join(small.sample(random, i < counts), large.sample(random, i < counts)); err != nil {
			return err
		}
	}

	rows := [][]string{{"players", "own rank", "first page", "any page", "match history", "rank by counting"}}
	for _, l := range []*ladder{small, large} {
		row := []string{fmt.Sprint(l.players)}
		for _, times := range [][]time.Duration{l.rank, l.top, l.next, l.history, l.count} {
			row = append(row, fmt.Sprintf("%.3f ms", median(times)))
		}
		rows = append(rows, row)
	}
	r.Table(fmt.Sprintf("Reads of the store, medians; a page has %d players", pageSize), rows...)
	r.Figure("rank_ms_1m", median(large.rank))
	r.Figure("page_ms_1m", median(large.next))
	r.Figure("history_ms_1m", median(large.history))
	r.Figure("rank_vs_counting_1m", median(large.rank)/median(large.count))
	r.Ratio("rank_1m_over_10k", median(large.rank), median(small.rank), 5)
	return nil
}

func (l *ladder) fill() error {
	l.store = store.New(l.db.Database, store.Options{})
	// Nothing needs to survive a crash here.
	for _, statement := range slices.Concat([]string{`PRAGMA synchronous = OFF`, `PRAGMA secure_delete = OFF`, `PRAGMA cache_size = -500000`, `BEGIN`}, fill, []string{`COMMIT`}) {
		if err := l.db.Writer.Exec(statement, l.players); err != nil {
			return err
		}
	}
	return nil
}

// sample makes each read once, for a random player. With check, it also counts their rank the slow way, and compares.
func (l *ladder) sample(random *rand.Rand, check bool) error {
	ctx, id := context.Background(), store.PlayerID(firstID+random.Int64N(int64(l.players))*idStride)
	last := time.Now()
	lap := func(times *[]time.Duration) {
		*times, last = append(*times, time.Since(last)), time.Now()
	}
	own, rankErr := l.store.Leaderboard(ctx, "q", id, store.Paging{Limit: 1})
	lap(&l.rank)
	if rankErr != nil {
		return rankErr
	}
	// The cursor of a page that ended with this player.
	cursor := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"n":%.0f,"i":"%s"}`, own.Me.Rating.Rating*100, id))
	_, topErr := l.store.Leaderboard(ctx, "q", 0, store.Paging{Limit: pageSize})
	lap(&l.top)
	page, nextErr := l.store.Leaderboard(ctx, "q", 0, store.Paging{After: cursor, Limit: pageSize})
	lap(&l.next)
	matches, historyErr := l.store.Matches(ctx, id, store.Paging{Limit: pageSize})
	lap(&l.history)
	if err := errors.Join(topErr, nextErr, historyErr); err != nil || !check {
		return err
	}
	var counted int
	err := l.db.Readers[0].Query(`SELECT 1 + count(*) FROM ratings WHERE ladder = 'q' AND score > (SELECT score FROM ratings WHERE player_id = $1)`,
		[]any{int64(id)}, func(row store.Scanner) error { return row.Scan(&counted) })
	lap(&l.count)
	if err == nil && (own.Me.Rank != counted || own.Players != l.players || len(matches.Items) != 1 || len(page.Items) > 0 && page.Items[0].Rank < counted) {
		err = fmt.Errorf("player %s has rank %d of %d and %d matches; counting gives rank %d of %d", id, own.Me.Rank, own.Players, len(matches.Items), counted, l.players)
	}
	return err
}

// median is in milliseconds.
func median(times []time.Duration) float64 { return gauge.Median(times).Seconds() * 1000 }
