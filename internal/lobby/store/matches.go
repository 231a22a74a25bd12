package store

import (
	"context"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// maxPageSeats keeps a page of matches under a megabyte, whatever their size and data.
const maxPageSeats = 2 * protocol.MaxSeats

// file enters a room that is ending under each of its players and, if it was played, in the feed.
func (t *tx) file(r *Room) {
	played := r.played()
	for _, seat := range r.Seats {
		if !seat.IsBot() {
			t.exec(`INSERT INTO past_seats (player_id, room_id, played) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, int64(seat.Player), r.ID, played)
		}
	}
	if played {
		t.appendToFeed(r.ID)
	}
}

// deleteRoom takes the replay too, which can be younger than its room, and which an erasure could no longer find.
func (t *tx) deleteRoom(r *Room) {
	for _, seat := range r.Seats {
		t.exec(`DELETE FROM past_seats WHERE player_id = $1 AND room_id = $2`, int64(seat.Player), r.ID)
	}
	t.exec(`DELETE FROM replays WHERE room_id = $1`, r.ID)
	t.exec(`DELETE FROM rooms WHERE id = $1`, r.ID)
}

// Matches lists the ended matches of a player, latest first.
func (s *Store) Matches(ctx context.Context, id PlayerID, paging Paging) (page Page[protocol.Match], err error) {
	after, err := paging.position(position{ID: "g"}) // above any hexadecimal id
	if err != nil {
		return page, err
	}
	err = s.snapshot(ctx, func(t *tx) error {
		if _, err := t.player(id); err != nil {
			return err
		}
		ids := all(t, scanValue[string], `SELECT room_id FROM past_seats WHERE player_id = $1 AND room_id < $2 AND played
			ORDER BY room_id DESC LIMIT $3`, int64(id), after.ID, paging.Limit+1)
		rooms := t.pageOfRooms(ids[:min(len(ids), paging.Limit)])
		page.Next = paged(ids, len(rooms), func(id *string) position { return position{ID: *id} }).Next
		for _, r := range rooms {
			page.Items = append(page.Items, r.match())
		}
		return nil
	})
	return page, err
}

// pageOfRooms reads as many of the rooms as fit a page, and at least one.
func (t *tx) pageOfRooms(ids []string) (rooms []Room) {
	seats := 0
	for _, id := range ids {
		r, _ := one(t, scanRoom, selectRooms+`WHERE id = $1`, id)
		if seats += len(r.Seats); seats > maxPageSeats && len(rooms) > 0 {
			break
		}
		rooms = append(rooms, r)
	}
	return rooms
}

// match is what its players may see of a room that has ended.
func (r *Room) match() protocol.Match {
	result := protocol.Result{Outcome: protocol.Void}
	if r.Result != nil {
		result = *r.Result
	}
	m := protocol.Match{
		RoomID: r.ID, Queue: r.Setup.Queue, Game: r.Setup.Game, LogicVersion: r.Setup.LogicVersion,
		Private: r.Setup.Private, Outcome: result.Outcome, Cause: string(r.Cause()), Resumes: r.Resume.Count, CreatedAt: r.CreatedAt, EndedAt: r.EndedAt,
	}
	for i, seat := range r.Seats {
		shown := protocol.MatchSeat{
			PlayerID: seat.ID(), Name: seat.Name, Bot: seat.IsBot(), Erased: seat.Erased, Seat: r.Place(i), Team: seat.Team, HeroID: seat.HeroID,
			Rating: seat.Rating, RatingChange: seat.RatingChange,
			Forfeited: r.forfeited(seat), Absent: slices.Contains(result.Absent, seat.ID()),
		}
		if result.Outcome == protocol.Finished {
			shown.Rank = result.Ranks[seat.Team]
		}
		if at := r.dataIndex(i); at >= 0 && string(result.Data[at]) != "null" {
			shown.Data = result.Data[at]
		}
		if seat.Late != nil {
			shown.JoinedAt = seat.Late.At
		}
		m.Seats = append(m.Seats, shown)
	}
	return m
}
