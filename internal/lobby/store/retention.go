package store

import "time"

const (
	// maxPruned bounds the rooms, and the replays, that one sweep deletes. It is above the rate at which rooms can end.
	maxPruned = 5000
	// maxPrunedSeats keeps a backlog of large rooms from holding the writer. It too is above the rate at which seats are freed.
	maxPrunedSeats = 20_000
	// forgetNodeAfter is how long a lost node stays known.
	forgetNodeAfter = 24 * time.Hour
)

// prune deletes what is past its retention. Rating changes stay, since a rating is their sum.
func (t *tx) prune(lease time.Duration) {
	t.exec(`DELETE FROM nodes WHERE silence > $1`, (lease + forgetNodeAfter).Microseconds())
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
}
