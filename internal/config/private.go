package config

import (
	"fmt"
	"time"
)

// maxPrivateRooms keeps a guess at a code below one in 2.8 million for each queue.
const maxPrivateRooms = 100_000

// PrivateRooms lets players gather by a code, and play the queue's game unrated.
type PrivateRooms struct {
	Enabled bool `yaml:"enabled"`
	// Limit is how many are open at once.
	Limit int `yaml:"limit"`
	// TTL is how long one stays open with no change and no match.
	TTL time.Duration `yaml:"ttl"`
	// MinPlayers lets a match start with seats left empty. Zero wants all of them taken.
	MinPlayers int `yaml:"min_players"`
}

func (q *Queue) checkPrivateRooms(fail checker) {
	p := q.PrivateRooms
	fail.integer("private_rooms.limit", p.Limit, 1, maxPrivateRooms)
	fail.duration("private_rooms.ttl", p.TTL, maxWait)
	if p.MinPlayers < 0 || p.MinPlayers > max(q.Seats(), 0) {
		fail("private_rooms.min_players", fmt.Sprintf("%d is not between 0 and the queue's %d seats", p.MinPlayers, q.Seats()))
	}
}
