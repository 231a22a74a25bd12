package store

import (
	"context"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/kit/rating"
)

// standing is a player's row on one ladder. Under Elo it has no deviation and no volatility.
type standing struct {
	rating.Skill
	games int
}

func (s standing) shown() protocol.Rating {
	return protocol.Rating{Rating: s.Rating, Games: s.games, Deviation: s.Deviation}
}

// Record returns who a player is, their rating in each queue in which they have one, and their disputed matches.
func (s *Store) Record(ctx context.Context, id PlayerID) (record protocol.Me, err error) {
	err = s.read(ctx, func(t *tx) (err error) {
		record, err = t.playerRecord(id)
		byQueue := map[string]protocol.Rating{}
		for ladder, r := range record.Ratings {
			if queue := queueOf(ladder); t.ladder(queue) == ladder {
				byQueue[queue] = r
			}
		}
		record.Ratings = byQueue
		return err
	})
	return record, err
}

// playerRecord has the ratings by ladder, those of a queue's former system included.
func (t *tx) playerRecord(id PlayerID) (protocol.Me, error) {
	disputed, found := one(t, scanValue[int], `SELECT disputed FROM players WHERE id = $1`, int64(id))
	if !found {
		return protocol.Me{}, ErrUnknownPlayer
	}
	who := t.profile(id)
	record := protocol.Me{
		PlayerID: id.String(), Name: who.name, Profile: rawJSON(who.json), Account: who.account,
		Disputed: disputed, Ratings: map[string]protocol.Rating{},
	}
	t.each(func(row Scanner) error {
		var ladder string
		var r protocol.Rating
		err := row.Scan(&ladder, &r.Rating, &r.Games, &r.Deviation)
		record.Ratings[ladder] = r
		return err
	}, `SELECT ladder, rating, games, deviation FROM ratings WHERE player_id = $1`, int64(id))
	return record, nil
}

// SetRating is the operator's correction. It is recorded like any other change.
func (s *Store) SetRating(ctx context.Context, id PlayerID, queue string, value float64, reason string) (shown protocol.Rating, err error) {
	err = s.write(ctx, func(t *tx) error {
		if _, err := t.player(id); err != nil {
			return err
		}
		ladder, change := t.ladder(queue), RatingChange{To: value}
		now, rated := t.standing(id, ladder)
		if rated {
			change.From = new(now.Rating)
		}
		t.logAction(Action{Kind: SetRating, Reason: reason, Player: id, Queue: queue, Rating: &change})
		t.recordChange(id, ladder, value-now.Rating, "operator", nil)
		now.Rating = value
		t.saveStanding(id, ladder, change.From, now)
		t.rerateTicket(id, queue, value)
		shown = now.shown()
		return nil
	})
	return shown, err
}

// rate applies a finished room's result, and notes each change in its seat. A change is worked
// out from the ratings that the seats were matched on, and added to what each player has now.
func (t *tx) rate(r *Room) {
	queue := r.Setup.Queue
	ladder := r.Setup.Rating.Ladder(queue)
	held, found, skills := make([]standing, len(r.Seats)), make([]bool, len(r.Seats)), make([]rating.Skill, len(r.Seats))
	t.askStandings(r)
	for i, seat := range r.Seats {
		if !seat.IsBot() {
			held[i], found[i] = t.standing(seat.Player, ladder)
		}
		skills[i] = held[i].Skill
		skills[i].Rating = seat.Rating + seat.Lift
	}
	for i, after := range r.skillsAfter(skills) {
		seat, now := &r.Seats[i], held[i]
		if !r.rates(*seat) {
			continue
		}
		before := &held[i].Rating
		if !found[i] {
			before, now.Rating = nil, seat.Rating
			t.recordChange(seat.Player, ladder, seat.Rating, "initial", nil)
		}
		change := after.Rating - skills[i].Rating
		seat.RatingChange, after.Rating = &change, now.Rating+change
		t.recordChange(seat.Player, ladder, change, "match", r.ID)
		t.saveStanding(seat.Player, ladder, before, standing{after, now.games + 1})
		if seat.Left && ladder == t.ladder(queue) { // the others are about to be idle
			t.rerateTicket(seat.Player, queue, after.Rating)
		}
	}
}

// rating returns a player's rating on the ladder that a queue uses now.
func (t *tx) rating(id PlayerID, queue string) (protocol.Rating, bool) {
	held, found := t.standing(id, t.ladder(queue))
	return held.shown(), found
}

var standingRow = lookup[standing]{"ratings", `SELECT rating, deviation, volatility, games FROM ratings WHERE player_id = $1 AND ladder = $2`,
	func(row Scanner, s *standing) error {
		return row.Scan(&s.Rating, &s.Deviation, &s.Volatility, &s.games)
	}}

func (t *tx) standing(id PlayerID, ladder string) (standing, bool) {
	return standingRow.get(t, int64(id), ladder)
}

// askStandings asks ahead for what rate reads.
func (t *tx) askStandings(r *Room) {
	t.askSeats(r)
	for _, seat := range r.Seats {
		if !seat.IsBot() {
			standingRow.ask(t, int64(seat.Player), r.Setup.Rating.Ladder(r.Setup.Queue))
		}
	}
}

// saveStanding takes the rating that it replaces, if there is one.
func (t *tx) saveStanding(id PlayerID, ladder string, before *float64, s standing) {
	var score any
	if p, _ := t.player(id); !p.Banned {
		score = scoreOf(s.Rating)
		t.recount(ladder, before, &s.Rating)
	}
	t.exec(`INSERT INTO ratings (player_id, ladder, rating, score, deviation, volatility, games) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (player_id, ladder) DO UPDATE SET rating = $3, score = $4, deviation = $5, volatility = $6, games = $7`,
		int64(id), ladder, s.Rating, score, s.Deviation, s.Volatility, s.games)
}

func (t *tx) recordChange(id PlayerID, ladder string, change float64, cause string, roomID any) {
	t.exec(`INSERT INTO rating_changes (player_id, ladder, change, cause, room_id, at) VALUES ($1, $2, $3, $4, $5, $6)`,
		int64(id), ladder, change, cause, roomID, micros(t.now))
}

// rerateTicket keeps a ticket's copy of the rating current.
func (t *tx) rerateTicket(id PlayerID, queue string, value float64) {
	if p, _ := t.player(id); p.Ticket.Queue == queue {
		p.Ticket.Rating = value
		t.savePlayer(&p, p.State)
	}
}

// ladder names the ratings that a queue uses now.
func (t *tx) ladder(queue string) string {
	queues := t.options.Queues()
	for i := range queues {
		if q := &queues[i]; q.Name == queue {
			return q.Rating.Ladder(queue)
		}
	}
	return queue
}

func queueOf(ladder string) string {
	queue, _, _ := strings.Cut(ladder, "/")
	return queue
}

// adoptLadders moves the tickets of each queue whose rating system has changed its scale
// since the last start. Those of players in rooms move too, as they may be queued again.
func (t *tx) adoptLadders(queues []config.Queue) {
	inUse := all(t, scanValue[string], `SELECT ladder FROM ladders`)
	for _, q := range queues {
		ladder := q.Rating.Ladder(q.Name)
		if slices.Contains(inUse, ladder) {
			continue
		}
		t.exec(`INSERT INTO ladders (queue, ladder) VALUES ($1, $2) ON CONFLICT (queue) DO UPDATE SET ladder = $2`, q.Name, ladder)
		if slices.ContainsFunc(inUse, func(old string) bool { return queueOf(old) == q.Name }) {
			t.rerateQueue(&q)
		}
	}
}

func (t *tx) rerateQueue(q *config.Queue) {
	players := all(t, scanValue[PlayerID], `SELECT id FROM players WHERE state = 'queued' AND queue = $1 ORDER BY queued_at, id`, q.Name)
	for _, r := range slices.Concat(
		all(t, scanRoom, selectRooms+`WHERE state IN ('reserved', 'cancelling') ORDER BY id`),
		all(t, scanRoom, selectRooms+`WHERE node_id <> '' AND state = 'active' ORDER BY node_id, id`),
	) {
		t.eachSeated(&r, func(_ int, p *Player) { players = append(players, p.ID) })
	}
	for _, id := range players {
		held, found := t.rating(id, q.Name)
		if !found {
			held.Rating = q.Rating.Initial
		}
		t.rerateTicket(id, q.Name, held.Rating)
	}
}
