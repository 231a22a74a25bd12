package storetest

import (
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// scene is a sound store with one of everything.
type scene struct {
	queued                  store.PlayerID
	reserved, active, ended store.Room
}

// damage returns a test that runs statements on a sound store. The audit must
// then say what, about the offender whom harm returns.
func damage(what string, harm func(s scene, exec func(string, ...any)) (offender string)) func(*fixture) {
	return func(f *fixture) {
		s := scene{queued: f.enqueue(f.login()).ID, reserved: f.reserve(f.group()), active: f.active(), ended: f.active()}
		f.check(f.report(s.ended, finished(1, 2)))
		f.equal(len(f.audit()), 0)

		f.damaged = true
		offender := harm(s, func(query string, args ...any) { f.check(f.db.Writer.Exec(query, args...)) })
		if findings := f.audit(); !slices.ContainsFunc(findings, func(finding string) bool {
			return strings.Contains(finding, what) && strings.Contains(finding, offender)
		}) {
			f.Errorf("no finding says %q about %s: %q", what, offender, findings)
		}
	}
}

// onFirstSeat is harm done by one statement, whose $1 is the first player of a room.
func onFirstSeat(room func(scene) store.Room, query string) func(scene, func(string, ...any)) string {
	return func(s scene, exec func(string, ...any)) string {
		id := room(s).Seats[0].Player
		exec(query, int64(id))
		return id.String()
	}
}

func active(s scene) store.Room { return s.active }
func ended(s scene) store.Room  { return s.ended }

var auditTests = map[string]func(*fixture){
	"audit: a seat whose player is elsewhere": damage("has them as matched",
		onFirstSeat(active, `UPDATE players SET state = 'idle', queue = '', room_id = '', seat = NULL WHERE id = $1`)),
	"audit: a seat with no player": damage("does not exist",
		onFirstSeat(active, `DELETE FROM players WHERE id = $1`)),
	"audit: a key from no attempt": damage("holds a key",
		onFirstSeat(active, `UPDATE players SET seat = '{"key": "forged"}' WHERE id = $1`)),
	"audit: a row that cannot be read": damage("cannot be read",
		onFirstSeat(active, `UPDATE players SET seat = '[1]' WHERE id = $1`)),
	"audit: a rating that is not its sum": damage("add up to 1516",
		onFirstSeat(ended, `UPDATE ratings SET rating = rating + 0.01 WHERE player_id = $1`)),
	"audit: a wrong count of games": damage("after 5 games",
		onFirstSeat(ended, `UPDATE ratings SET games = 5 WHERE player_id = $1`)),
	"audit: changes with no rating": damage("add up to 1516",
		onFirstSeat(ended, `DELETE FROM ratings WHERE player_id = $1`)),
	"audit: a finished match that was not rated": damage("has 0 rating changes",
		onFirstSeat(ended, `DELETE FROM rating_changes WHERE player_id = $1 AND room_id IS NOT NULL`)),

	"audit: two changes from one room": damage("has 2 rating changes", func(s scene, exec func(string, ...any)) string {
		exec(`DROP INDEX one_change_a_room`)
		return onFirstSeat(ended, `UPDATE rating_changes SET player_id = $1 WHERE room_id IS NOT NULL`)(s, exec)
	}),
	"audit: a change from a void room": damage("from void room", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET state = 'void' WHERE id = $1`, s.ended.ID)
		return s.ended.Seats[1].Player.String()
	}),
	"audit: a player in a room that has ended": damage("no live room seats them", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET state = 'rolled_back' WHERE id = $1`, s.reserved.ID)
		return s.reserved.Seats[0].Player.String()
	}),
	"audit: a player in two rooms": damage("has two seats", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET seats = (SELECT seats FROM rooms WHERE id = $2) WHERE id = $1`, s.reserved.ID, s.active.ID)
		return s.active.Seats[0].Player.String()
	}),
	"audit: two attempts that count": damage("2 attempts that count", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET attempts = '[{"allocation_id": "x"}, {"allocation_id": "y"}]' WHERE id = $1`, s.active.ID)
		return s.active.ID
	}),
	"audit: a room filed under another node": damage("not its attempt", func(s scene, exec func(string, ...any)) string {
		exec(`UPDATE rooms SET node_id = 'b' WHERE id = $1`, s.active.ID)
		return s.active.ID
	}),
	"audit: a wrong count of tickets": damage("counted at 7 tickets and holds 1", func(_ scene, exec func(string, ...any)) string {
		exec(`UPDATE queue_sizes SET tickets = 7`)
		return `"q"`
	}),
}
