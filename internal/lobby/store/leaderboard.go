package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// A rank is one more than the number of higher scores. To find it without
// counting players, score_counts is a tree: each level counts the scores that
// agree but for their lowest bits. A rank sums at most 127 rows of each of the lower
// two levels, and one row of the top level for each 164 points up to the best rating.
const (
	bitsPerLevel = 7
	topShift     = 2 * bitsPerLevel
)

// scoreOf is a rating in hundredths, which is as finely as a leaderboard tells players apart.
func scoreOf(rating float64) int64 { return int64(math.Round(rating * 100)) }

// recount moves one player in the tree. Nil is no rating.
func (t *tx) recount(ladder string, from, to *float64) {
	for shift := 0; shift <= topShift; shift += bitsPerLevel {
		if from != nil && to != nil && scoreOf(*from)>>shift == scoreOf(*to)>>shift {
			return
		}
		if from != nil {
			t.exec(`UPDATE score_counts SET players = players - 1 WHERE ladder = $1 AND shift = $2 AND bucket = $3`, ladder, shift, scoreOf(*from)>>shift)
		}
		if to != nil {
			t.exec(`INSERT INTO score_counts (ladder, shift, bucket, players) VALUES ($1, $2, $3, 1)
				ON CONFLICT (ladder, shift, bucket) DO UPDATE SET players = score_counts.players + 1`, ladder, shift, scoreOf(*to)>>shift)
		}
	}
}

// setListed puts a player who is on no leaderboard on those of all their ratings, or takes one off who is on them.
func (t *tx) setListed(id PlayerID, listed bool) {
	record, _ := t.playerRecord(id)
	for _, ladder := range slices.Sorted(maps.Keys(record.Ratings)) {
		var score any
		if rating := record.Ratings[ladder].Rating; listed {
			score = scoreOf(rating)
			t.recount(ladder, nil, &rating)
		} else {
			t.recount(ladder, &rating, nil)
		}
		t.exec(`UPDATE ratings SET score = $3 WHERE player_id = $1 AND ladder = $2`, int64(id), ladder, score)
	}
}

func (t *tx) rankOf(ladder string, score int64) int {
	rank := 1
	for shift := 0; shift < topShift; shift += bitsPerLevel {
		rank += t.countBuckets(ladder, shift, score>>shift, score>>shift|(1<<bitsPerLevel-1))
	}
	return rank + t.countBuckets(ladder, topShift, score>>topShift, math.MaxInt64)
}

func (t *tx) countBuckets(ladder string, shift int, above, last int64) int {
	players, _ := one(t, scanValue[int], `SELECT coalesce(sum(players), 0) FROM score_counts
		WHERE ladder = $1 AND shift = $2 AND bucket > $3 AND bucket <= $4`, ladder, shift, above, last)
	return players
}

const selectStandings = `SELECT ratings.player_id, coalesce(name, ''), rating, games, deviation
	FROM ratings LEFT JOIN profiles ON profiles.player_id = ratings.player_id `

func scanStanding(row Scanner, s *protocol.Standing) error {
	return row.Scan(&s.PlayerID, &s.Name, &s.Rating.Rating, &s.Games, &s.Deviation)
}

// Leaderboard returns a page of a queue's ratings, best first, and a player's own standing unless they are zero.
func (s *Store) Leaderboard(ctx context.Context, queue string, player PlayerID, paging Paging) (board protocol.Leaderboard, err error) {
	after, err := paging.position(position{Number: math.MaxInt64})
	if err != nil {
		return board, err
	}
	last, _ := ParsePlayerID(after.ID)
	err = s.snapshot(ctx, func(t *tx) error {
		ladder := t.ladder(queue)
		if player != 0 {
			if own, found := one(t, scanStanding, selectStandings+`WHERE ratings.player_id = $1 AND ladder = $2 AND score IS NOT NULL`, int64(player), ladder); found {
				own.Rank, board.Me = t.rankOf(ladder, scoreOf(own.Rating.Rating)), &own
			} else if _, err := t.player(player); err != nil {
				return err
			}
		}
		rows := all(t, scanStanding, selectStandings+`WHERE ladder = $1 AND score IS NOT NULL AND (score, ratings.player_id) < ($2, $3)
			ORDER BY score DESC, ratings.player_id DESC LIMIT $4`, ladder, after.Number, int64(last), paging.Limit+1)
		page := paged(rows, paging.Limit, func(s *protocol.Standing) position { return position{Number: scoreOf(s.Rating.Rating), ID: s.PlayerID} })
		t.rankPage(ladder, page.Items)
		board.Items, board.Next = append([]protocol.Standing{}, page.Items...), page.Next
		board.Players = t.countBuckets(ladder, topShift, math.MinInt64, math.MaxInt64)
		return nil
	})
	return board, err
}

// rankPage asks the tree for the first two scores, since a page may start amid a tie, and counts on from the second.
func (t *tx) rankPage(ladder string, page []protocol.Standing) {
	scores, offset := 0, 0
	for i := range page {
		score := scoreOf(page[i].Rating.Rating)
		if i > 0 && score == scoreOf(page[i-1].Rating.Rating) {
			page[i].Rank = page[i-1].Rank
			continue
		}
		if scores++; scores <= 2 {
			offset = t.rankOf(ladder, score) - i
		}
		page[i].Rank = offset + i
	}
}

func (a *auditor) checkScoreCounts() {
	for shift := 0; shift <= topShift; shift += bitsPerLevel {
		a.each(func(row Scanner) error {
			var ladder string
			var bucket int64
			var surplus int
			err := row.Scan(&ladder, &bucket, &surplus)
			a.report("the leaderboard of %q miscounts the players from rating %v by %+d", ladder, float64(bucket<<shift)/100, surplus)
			return err
		}, `SELECT ladder, bucket, sum(players) FROM (
				SELECT ladder, bucket, players FROM score_counts WHERE shift = $1 UNION ALL
				SELECT ladder, coalesce(score, 0) >> $1, -1 FROM ratings WHERE player_id NOT IN (SELECT id FROM players WHERE banned)
			) AS both_sides GROUP BY ladder, bucket HAVING sum(players) <> 0 ORDER BY ladder, bucket`, shift)
	}
}
