package store

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Export is all that is stored about one player, and nothing about another.
type Export struct {
	protocol.Me
	State         protocol.State   `json:"state" enum:"idle,queued,allocating,matched"`
	Banned        bool             `json:"banned"`
	Ticket        *ExportedTicket  `json:"ticket,omitempty"`
	Party         *protocol.Choice `json:"party_choice,omitempty" doc:"For a player who is in a party"`
	Private       *Member          `json:"private_room_choice,omitempty" doc:"For a player who is in a private room"`
	Cooldown      *Cooldown        `json:"cooldown,omitempty"`
	History       []Event          `json:"history"`
	RatingChanges []LadderChange   `json:"rating_changes"`
	Rooms         []ExportedRoom   `json:"rooms"`
	Actions       []Action         `json:"actions" doc:"What operators did to the player, with their reasons"`
}

// ExportedTicket is what a player who is not idle asked for.
type ExportedTicket struct {
	protocol.Ticket
	QueuedAt time.Time `json:"queued_at,omitzero" required:"false" doc:"Missing in a private room's match"`
}

// LadderChange is one of the steps that add up to a rating.
type LadderChange struct {
	At     time.Time `json:"at"`
	Ladder string    `json:"ladder" doc:"The queue, followed by /openskill on that scale"`
	Change float64   `json:"change"`
	Cause  string    `json:"cause" enum:"initial,match,operator"`
	RoomID string    `json:"room_id,omitempty"`
}

// ExportedRoom is a player's part in one room.
type ExportedRoom struct {
	RoomID    string             `json:"room_id"`
	State     RoomState          `json:"state"`
	Queue     string             `json:"queue"`
	CreatedAt time.Time          `json:"created_at"`
	EndedAt   time.Time          `json:"ended_at,omitzero" required:"false"`
	Seat      protocol.MatchSeat `json:"seat"`
	Profile   json.RawMessage    `json:"profile,omitempty" doc:"The copy that a live room holds"`
	Data      json.RawMessage    `json:"ticket_data,omitempty" doc:"The copy that a live room holds"`
	Flags     []protocol.Flag    `json:"flags,omitempty"`
	Replay    bool               `json:"replay" doc:"Whether there is one to download. It shows the other players too"`
}

// Export reads one state of the store.
func (s *Store) Export(ctx context.Context, id PlayerID) (e Export, err error) {
	err = s.snapshot(ctx, func(t *tx) (err error) {
		if e.Me, err = t.playerRecord(id); err != nil {
			return err
		}
		p, _ := t.player(id)
		e.State, e.Banned, e.Cooldown = p.State, p.Banned, p.Cooldown
		if p.Party != nil {
			e.Party = &p.Party.Choice
		}
		if room, _ := t.privateRoom(p.Private); room.placeOf(id) >= 0 {
			e.Private = &room.Members[room.placeOf(id)]
		}
		if k := p.Ticket; p.State != protocol.Idle {
			e.Ticket = &ExportedTicket{protocol.Ticket{Queue: k.Queue, HeroID: k.HeroID, LogicVersion: k.LogicVersion, NoBots: k.NoBots, NoBackfill: k.NoBackfill, Roles: k.Roles, Pings: k.Pings, Data: rawJSON(k.Data)}, k.QueuedAt}
		}
		e.History, e.Actions = t.history(id), t.actions(ActionFilter{Player: id}, math.MaxInt64, math.MaxInt32)
		e.RatingChanges = all(t, func(row Scanner, c *LadderChange) error {
			return row.Scan(instant{&c.At}, &c.Ladder, &c.Change, &c.Cause, &c.RoomID)
		}, `SELECT at, ladder, change, cause, coalesce(room_id, '') FROM rating_changes WHERE player_id = $1 ORDER BY id`, int64(id))
		rooms := append(t.pastRoomsOf(id), t.liveRoomsOf(id)...)
		if r, _ := t.room(p.RoomID); r.Backfill.Pending != nil && r.Backfill.Pending.Joiner.Player == id {
			r.Seats = append(r.Seats, r.Backfill.Pending.Joiner)
			rooms = append(rooms, r)
		}
		for _, r := range rooms {
			if seat := r.seatOf(id.String()); seat >= 0 {
				e.Rooms = append(e.Rooms, t.exportSeat(&r, seat))
			}
		}
		return nil
	})
	return e, err
}

func (t *tx) exportSeat(r *Room, i int) ExportedRoom {
	seat := r.Seats[i]
	e := ExportedRoom{
		RoomID: r.ID, State: r.State, Queue: r.Setup.Queue, CreatedAt: r.CreatedAt, EndedAt: r.EndedAt,
		Seat: r.match().Seats[i], Profile: seat.Profile, Data: seat.Data,
	}
	if r.Result != nil {
		e.Flags = slices.DeleteFunc(slices.Clone(r.Result.Flags), func(f protocol.Flag) bool { return f.PlayerID != seat.ID() })
	}
	_, e.Replay = one(t, scanValue[int], `SELECT 1 FROM replays WHERE room_id = $1`, r.ID)
	return e
}
