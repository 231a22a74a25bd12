package store

import "time"

const (
	// maxPruned bounds the rooms, the replays and the actions that one sweep deletes. It is above the rate at which rooms can end.
	maxPruned = 5000
	// maxPrunedSeats keeps a backlog of large rooms from holding the writer. It too is above the rate at which seats are freed.
	maxPrunedSeats = 20_000
	// forgetNodeAfter is how long a lost node stays known.
	forgetNodeAfter = 24 * time.Hour
	// forgetStoppedAfter is shorter, since an autoscaler may stop many nodes in a day and there is nothing to look into.
	forgetStoppedAfter = time.Hour
)

// prune deletes what is past its retention. Rating changes stay, since a rating is their sum.
func (t *tx) prune(lease time.Duration) {
	t.exec(`DELETE FROM nodes WHERE silence > $1 OR (phase = 'stopped' AND silence > $2)`, (lease + forgetNodeAfter).Microseconds(), forgetStoppedAfter.Microseconds())
	keep := t.options.Retention
	gone := all(t, func(row Scanner, r *Room) error {
		_ = row.Scan(&r.ID, decoded{&r.Seats}) // a damaged room goes too, and must not fail every sweep
		return nil
	}, `SELECT id, seats FROM rooms WHERE ended_at < $1 ORDER BY ended_at LIMIT $2`, micros(t.now.Add(-keep.Rooms)), maxPruned)
	for i, seats := 0, 0; i < len(gone); i++ {
		t.deleteRoom(&gone[i])
		if seats += len(gone[i].Seats); seats >= maxPrunedSeats {
			gone = gone[:i+1]
		}
	}
	t.pruneFeed(gone)
	t.exec(`DELETE FROM replays WHERE room_id IN (SELECT room_id FROM replays WHERE at < $1 ORDER BY at LIMIT $2)`,
		micros(t.now.Add(-min(keep.Replays, keep.Rooms))), maxPruned)
	t.pruneActions(t.now.Add(-keep.Actions))
}

// pruneActions keeps a ban for as long as the unban that lifted it, so that a ban in force never loses its reason.
func (t *tx) pruneActions(before time.Time) {
	for _, old := range all(t, func(row Scanner, a *Action) error { return row.Scan(&a.ID, (*string)(&a.Kind), (*int64)(&a.Player)) },
		`SELECT id, kind, player_id FROM actions WHERE kind <> 'ban' AND at < $1 ORDER BY at LIMIT $2`, micros(before), maxPruned) {
		t.exec(`DELETE FROM actions WHERE id = $1`, old.ID)
		if old.Kind == Unban {
			t.deleteActions(old.Player, func(a Action) bool { return a.Kind == Ban && a.ID < old.ID })
		}
	}
}
