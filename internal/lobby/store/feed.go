package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skirmish/skirmish/internal/protocol"
)

// ErrCursorExpired means that results after a cursor have been deleted unread.
var ErrCursorExpired = errors.New("the cursor is older than retention.rooms")

// Outcome is one entry of the feed of results.
type Outcome struct {
	Cursor string `json:"cursor" doc:"Pass it as after to read what follows this result"`
	protocol.Match
}

// appendToFeed numbers a result. The counter is a row, not a sequence: its lock
// is held until the commit, so numbers have no gaps and become visible in order,
// however many lobbies write. A reader who has seen one can never meet a lower one later.
func (t *tx) appendToFeed(roomID string) {
	t.exec(`INSERT INTO feed (id, last, pruned) VALUES (1, 1, 0) ON CONFLICT (id) DO UPDATE SET last = feed.last + 1`)
	t.exec(`INSERT INTO results (number, room_id) SELECT last, $1 FROM feed`, roomID)
}

var resultNumber = lookup[int64]{"results", `SELECT number FROM results WHERE room_id = $1`, scanValue[int64]}

// pruneFeed cuts the feed after the last result whose room is gone, so that what remains has no hole.
func (t *tx) pruneFeed(gone []Room) {
	for _, r := range gone {
		resultNumber.ask(t, r.ID)
	}
	var last int64
	for _, r := range gone {
		number, _ := resultNumber.get(t, r.ID)
		last = max(last, number)
	}
	if last > 0 {
		t.exec(`DELETE FROM results WHERE number <= $1`, last)
		t.exec(`UPDATE feed SET pruned = $1`, last)
	}
}

// feedEntry is also a cursor. With the room in it, a cursor from another store, or from
// the lost future of one that was restored from a backup, is noticed instead of skipping results.
type feedEntry struct {
	number int64
	room   string
}

func (e feedEntry) String() string {
	return strings.TrimSuffix(strconv.FormatInt(e.number, 10)+"-"+e.room, "-")
}

// Results returns the ends of played rooms in commit order, from the oldest that is kept
// if there is no cursor. Its Next is never empty, and an empty page is the end for now.
func (s *Store) Results(ctx context.Context, paging Paging) (page Page[Outcome], err error) {
	err = s.snapshot(ctx, func(t *tx) error {
		after, err := t.feedCursor(paging.After)
		if err != nil {
			return err
		}
		ids := all(t, scanValue[string], `SELECT room_id FROM results WHERE number > $1 ORDER BY number LIMIT $2`, after.number, paging.Limit)
		for _, r := range t.pageOfRooms(ids) {
			after = feedEntry{after.number + 1, r.ID}
			page.Items = append(page.Items, Outcome{after.String(), t.forStudio(&r)})
		}
		page.Next = after.String()
		return nil
	})
	return page, err
}

// LatestResults reads the feed backwards, for people. Unlike Results it may miss what is committed meanwhile.
func (s *Store) LatestResults(ctx context.Context, paging Paging) (page Page[Outcome], err error) {
	before, err := paging.position(position{Number: math.MaxInt64})
	if err != nil {
		return page, err
	}
	err = s.snapshot(ctx, func(t *tx) error {
		var ids []string
		entries := all(t, func(row Scanner, e *feedEntry) error {
			err := row.Scan(&e.number, &e.room)
			ids = append(ids, e.room)
			return err
		}, `SELECT number, room_id FROM results WHERE number < $1 ORDER BY number DESC LIMIT $2`, before.Number, paging.Limit+1)
		for i, r := range t.pageOfRooms(ids[:min(len(ids), paging.Limit)]) {
			page.Items = append(page.Items, Outcome{entries[i].String(), t.forStudio(&r)})
		}
		page.Next = paged(entries, len(page.Items), func(e *feedEntry) position { return position{Number: e.number} }).Next
		return nil
	})
	return page, err
}

func (t *tx) feedCursor(cursor string) (at feedEntry, err error) {
	var last, pruned int64
	t.each(func(row Scanner) error { return row.Scan(&last, &pruned) }, `SELECT last, pruned FROM feed`)
	if cursor == "" {
		return feedEntry{number: pruned}, nil
	}
	number, room, _ := strings.Cut(cursor, "-")
	if at.number, err = strconv.ParseInt(number, 10, 64); err != nil {
		return at, fmt.Errorf("%w: %.64q", ErrBadCursor, cursor)
	}
	at.room = room
	stored, kept := one(t, scanValue[string], `SELECT room_id FROM results WHERE number = $1`, at.number)
	switch {
	case at.number < pruned:
		return at, fmt.Errorf("%w: the %d results after it are deleted; go on without a cursor to read from the oldest that is kept", ErrCursorExpired, pruned-at.number)
	case at.number > last || kept && room != "" && room != stored:
		return at, fmt.Errorf("%w: this store has no result %.64q; is it another store, or was it restored from a backup?", ErrBadCursor, cursor)
	}
	return at, nil
}

// forStudio adds what a backend needs to grant a reward, and other players must not see.
func (t *tx) forStudio(r *Room) protocol.Match {
	m := r.match()
	for i, seat := range r.Seats {
		shown := &m.Seats[i]
		shown.Account = t.profile(seat.Player).account
		shown.Flagged = r.Result != nil && slices.Contains(flagged(*r.Result), shown.PlayerID)
	}
	return m
}

// checkFeed wants one entry for each number that was given out and not pruned, each of an ended room.
func (a *auditor) checkFeed() {
	a.each(func(row Scanner) error {
		var due, held int64
		err := row.Scan(&due, &held)
		if due != held {
			a.report("the feed should hold %d results of ended rooms, and holds %d", due, held)
		}
		return err
	}, `SELECT last - pruned, (SELECT count(*) FROM results JOIN rooms ON rooms.id = room_id
		WHERE number > pruned AND number <= last AND ended_at IS NOT NULL) FROM feed`)
}
