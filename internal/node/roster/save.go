package roster

import (
	"math"

	"github.com/skirmish/skirmish/internal/node/saved"
)

// Save appends what has changed since New, but for who is present.
func (r *Roster) Save(b []byte) []byte {
	for _, s := range r.Seats {
		b = saved.Int(saved.Bool(b, s.Finished), s.ForfeitedAt, s.away)
	}
	return saved.Ints(b, r.Forfeits)
}

// Restore reads into a new roster what Save wrote.
func (r *Roster) Restore(from *saved.Reader) {
	for _, s := range r.Seats {
		s.Finished, s.ForfeitedAt, s.away = from.Bool(), from.Int(), from.Int()
	}
	for range from.Count() {
		r.Forfeits = append(r.Forfeits, from.Below(len(r.Seats)))
	}
}

// Overstay uses up the time away of a player who is missed, so that the next CountAway judges them.
func (r *Roster) Overstay(seat int) {
	if s := r.Seats[seat]; !s.Present && !s.Finished {
		s.away = math.MaxInt32 / 2
	}
}
