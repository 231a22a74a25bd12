package store

import (
	"context"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/kit/rating"
)

// Record returns a player's rating in each queue in which they have one, and their disputed matches.
func (s *Store) Record(ctx context.Context, id PlayerID) (protocol.Me, error) {
	record := protocol.Me{PlayerID: id.String(), Ratings: map[string]protocol.Rating{}}
	err := s.read(ctx, func(t *tx) error {
		var found bool
		if record.Disputed, found = one(t, scanValue[int], `SELECT disputed FROM players WHERE id = $1`, int64(id)); !found {
			return ErrUnknownPlayer
		}
		p := t.profile(id)
		record.Name, record.Profile, record.Account = p.name, rawJSON(p.json), p.account
		t.each(func(row Scanner) error {
			var queue string
			var standing protocol.Rating
			err := row.Scan(&queue, &standing.Rating, &standing.Games)
			record.Ratings[queue] = standing
			return err
		}, `SELECT queue, rating, games FROM ratings WHERE player_id = $1`, int64(id))
		return nil
	})
	return record, err
}

// SetRating is the operator's correction. It is recorded like any other change.
func (s *Store) SetRating(ctx context.Context, id PlayerID, queue string, value float64, reason string) (standing protocol.Rating, err error) {
	err = s.write(ctx, func(t *tx) error {
		if _, err := t.player(id); err != nil {
			return err
		}
		var rated bool
		change := RatingChange{To: value}
		if standing, rated = t.rating(id, queue); rated {
			change.From = new(standing.Rating)
		}
		t.logAction(Action{Kind: SetRating, Reason: reason, Player: id, Queue: queue, Rating: &change})
		t.recordChange(id, queue, value-standing.Rating, "operator", nil)
		standing.Rating = value
		t.saveRating(id, queue, standing)
		t.rerateTicket(id, queue, value)
		return nil
	})
	return standing, err
}

// rate applies a finished room's result. A change is worked out from the ratings
// that the seats were matched on, and added to what each player has now.
func (t *tx) rate(r *Room) {
	queue := r.Setup.Queue
	for i, change := range r.ratingChanges() {
		seat := r.Seats[i]
		if !r.rates(seat) {
			continue
		}
		standing, found := t.rating(seat.Player, queue)
		if !found {
			standing.Rating = seat.Rating
			t.recordChange(seat.Player, queue, seat.Rating, "initial", nil)
		}
		standing.Rating += change
		standing.Games++
		t.recordChange(seat.Player, queue, change, "match", r.ID)
		t.saveRating(seat.Player, queue, standing)
		if seat.Left { // the others have just become idle
			t.rerateTicket(seat.Player, queue, standing.Rating)
		}
	}
}

// ratingChanges returns the change for each seat. Whoever gave up is rated as
// if their team had come last, and their teammates are not.
func (r *Room) ratingChanges() []float64 {
	settings := r.Setup.Rating
	elo := rating.Elo{K: settings.K, MasterK: settings.MasterK, MasterFrom: settings.MasterFrom}
	teams, member := make([]rating.Team, r.Setup.Teams), make([]int, len(r.Seats))
	for i, seat := range r.Seats {
		team := &teams[seat.Team]
		member[i] = len(team.Ratings)
		team.Ratings = append(team.Ratings, seat.Rating)
	}
	// Ranks are only compared, so they can be renumbered to leave a place after the last.
	order := slices.Sorted(slices.Values(r.Result.Ranks))
	for i, rank := range r.Result.Ranks {
		teams[i].Rank = 1 + slices.Index(order, rank)
	}

	played, changes := elo.Changes(teams), make([]float64, len(r.Seats))
	for i, seat := range r.Seats {
		outcome := played
		if seat.Left || slices.Contains(r.Result.Forfeited, seat.Player.String()) {
			lost := slices.Clone(teams)
			lost[seat.Team].Rank = len(teams) + 1
			outcome = elo.Changes(lost)
		}
		changes[i] = outcome[seat.Team][member[i]]
	}
	return changes
}

func (t *tx) rating(id PlayerID, queue string) (protocol.Rating, bool) {
	return one(t, func(row Scanner, r *protocol.Rating) error { return row.Scan(&r.Rating, &r.Games) },
		`SELECT rating, games FROM ratings WHERE player_id = $1 AND queue = $2`, int64(id), queue)
}

func (t *tx) saveRating(id PlayerID, queue string, standing protocol.Rating) {
	t.exec(`INSERT INTO ratings (player_id, queue, rating, games) VALUES ($1, $2, $3, $4)
		ON CONFLICT (player_id, queue) DO UPDATE SET rating = excluded.rating, games = excluded.games`,
		int64(id), queue, standing.Rating, standing.Games)
}

func (t *tx) recordChange(id PlayerID, queue string, change float64, cause string, roomID any) {
	t.exec(`INSERT INTO rating_changes (player_id, queue, change, cause, room_id, at) VALUES ($1, $2, $3, $4, $5, $6)`,
		int64(id), queue, change, cause, roomID, micros(t.now))
}

// rerateTicket keeps a ticket's copy of the rating current.
func (t *tx) rerateTicket(id PlayerID, queue string, value float64) {
	if p, _ := t.player(id); p.Ticket.Queue == queue {
		p.Ticket.Rating = value
		t.savePlayer(&p, p.State)
	}
}
