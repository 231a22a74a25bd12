package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

// RoomState is how far a room has come.
type RoomState string

// A room is live in the first three states, and has ended in the others.
const (
	Reserved   RoomState = "reserved"
	Cancelling RoomState = "cancelling"
	Active     RoomState = "active"
	Finished   RoomState = "finished"
	Void       RoomState = "void"
	RolledBack RoomState = "rolled_back"
)

// Live reports whether a room in this state holds its players.
func (s RoomState) Live() bool { return s == Reserved || s == Cancelling || s == Active }

// Room is one match, from its reservation to its end.
type Room struct {
	ID    string
	State RoomState
	// Version grows with each write. Comparing it compares the state and the attempt at once.
	Version   int64
	CreatedAt time.Time
	EndedAt   time.Time
	Setup     Setup
	Seats     []Seat
	// Attempts are in order. Only the last can be open.
	Attempts []Attempt
	// Result is what the node reported, if its report ended the room.
	Result   *protocol.Result
	Backfill Backfill
	Resume   Resume
	// Host is set only in what PendingSeat returns.
	Host *Host
}

// Setup is what never changes about a room. With it, a room finishes even if its queue is removed.
type Setup struct {
	RequestID    string            `json:"request_id"`
	Seed         uint64            `json:"seed,string"`
	Queue        string            `json:"queue"`
	Game         string            `json:"game"`
	LogicVersion int               `json:"logic_version"`
	Teams        int               `json:"teams"`
	Rating       config.Rating     `json:"rating"`
	Spectators   config.Spectators `json:"spectators"`
	// Settings is forgotten when the room ends.
	Settings json.RawMessage `json:"settings,omitempty"`
	// Unrated rooms change no rating and count as no game, whatever their result.
	Unrated bool `json:"unrated,omitempty"`
	// Backfill lets the room's node ask for players in its leavers' seats.
	Backfill bool `json:"backfill,omitempty"`
	// Private rooms were started by a host. Their players never queued, and are never sent to a queue.
	Private bool `json:"private,omitempty"`
	// Region is that of the nodes that may host the room. Empty is any.
	Region     string            `json:"region,omitempty"`
	ReadyCheck config.ReadyCheck `json:"ready_check,omitzero"`
	// Lobby is the one that reserved the room, if there are several.
	Lobby LobbyID `json:"lobby,omitempty"`
}

// Seat is one player's place in a room.
type Seat struct {
	Player PlayerID `json:"player_id,string"`
	Team   int      `json:"team"`
	HeroID int      `json:"hero_id"`
	Rating float64  `json:"rating"`
	Name   string   `json:"name,omitempty"`
	// Profile and Data are as they were at the reservation, and are forgotten when the room ends.
	Profile json.RawMessage `json:"profile,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	// RatingChange is what the result did, if the seat was rated.
	RatingChange *float64 `json:"rating_change,omitempty"`
	// Erased marks a seat whose Player is a stand-in for somebody who was erased.
	Erased bool `json:"erased,omitempty"`
	// Left marks a player who gave up and was freed while the match went on.
	Left   bool      `json:"left,omitempty"`
	LeftAt time.Time `json:"left_at,omitzero"`
	Late   *Late     `json:"late,omitempty"`
	// Bot numbers the seats that the node plays, from 1. They have no Player and no key.
	Bot  int    `json:"bot,omitempty"`
	Role string `json:"role,omitempty"`
	// Party numbers the room's parties, from 1. Lift is how far the party's rating is above the seat's own.
	Party int     `json:"party,omitempty"`
	Lift  float64 `json:"lift,omitempty"`
	// Ready marks a player who has accepted the ready check.
	Ready bool `json:"ready,omitempty"`
}

// Attempt is one try at hosting a room on one node.
type Attempt struct {
	ID    string    `json:"allocation_id"`
	Node  string    `json:"node_id"`
	Stamp string    `json:"stamp"`
	At    time.Time `json:"at"`
	// Keys, one for each seat, and the spectators' secret are forgotten when the attempt ends.
	Keys   []string `json:"keys,omitempty"`
	Secret string   `json:"secret,omitempty"`
	// Entry is known once the attempt is activated.
	Entry protocol.Entry `json:"entry,omitzero"`
	// Played marks an attempt that was activated, and Saves one from whose checkpoints the match could go on.
	Played bool `json:"played,omitempty"`
	Saves  bool `json:"saves,omitempty"`
	// End says why the attempt no longer counts, and is empty while it does.
	End string `json:"end,omitempty"`
}

// Attempt returns the attempt that counts, or a zero one.
func (r *Room) Attempt() Attempt {
	if n := len(r.Attempts); n > 0 && r.Attempts[n-1].End == "" {
		return r.Attempts[n-1]
	}
	return Attempt{}
}

// Tried reports whether the room has had an attempt on that node.
func (r *Room) Tried(node string) bool {
	return slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return a.Node == node })
}

// endedBy reports whether that allocation's result ended the room.
func (r *Room) endedBy(allocation string) bool {
	return r.Result != nil && r.Result.AllocationID == allocation
}

// seatOf returns the index of a player's seat, or -1.
func (r *Room) seatOf(playerID string) int {
	return slices.IndexFunc(r.Seats, func(seat Seat) bool { return seat.ID() == playerID })
}

// endAttempt closes the attempt that counts, if there is one.
func (r *Room) endAttempt(why string) {
	if r.Attempt().ID != "" {
		last := &r.Attempts[len(r.Attempts)-1]
		last.End, last.Keys, last.Secret = why, nil, ""
	}
}

// Room returns one room.
func (s *Store) Room(ctx context.Context, id string) (r Room, err error) {
	err = s.read(ctx, func(t *tx) (err error) {
		r, err = t.room(id)
		return err
	})
	return r, err
}

const selectRooms = `SELECT id, state, version, created_at, ended_at, setup, seats, attempts, result, backfill, resume FROM rooms `

func scanRoom(row Scanner, r *Room) error {
	return row.Scan(&r.ID, (*string)(&r.State), &r.Version, instant{&r.CreatedAt}, instant{&r.EndedAt},
		decoded{&r.Setup}, decoded{&r.Seats}, decoded{&r.Attempts}, decoded{&r.Result}, decoded{&r.Backfill}, decoded{&r.Resume})
}

func (t *tx) room(id string) (Room, error) {
	if _, changed := t.written.rooms[id]; !changed {
		if r, found := t.recent.room(id); found {
			return r, nil
		}
	}
	r, found := one(t, scanRoom, selectRooms+`WHERE id = $1`, id)
	if !found {
		return r, ErrUnknownRoom
	}
	return r, nil
}

func (t *tx) saveRoom(r *Room, to RoomState) {
	from := r.State
	r.State = to
	r.Version++
	var result any
	if r.Result != nil {
		result = t.encode(r.Result)
	}
	attempt := r.Attempt()
	t.exec(`UPDATE rooms SET state = $2, version = $3, ended_at = $4, node_id = $5, allocation_id = $6,
		seats = $7, attempts = $8, result = $9, backfill = $10, resume = $11 WHERE id = $1`,
		r.ID, string(to), r.Version, micros(r.EndedAt), attempt.Node, attempt.ID, t.encode(r.Seats), t.encode(r.Attempts), result,
		encodeUnlessNil(t, r.Backfill.orNil()), encodeUnlessNil(t, r.Resume.orNil()))
	t.wroteRoom(*r, from)
}

func (t *tx) wroteRoom(r Room, from RoomState) {
	t.written.rooms[r.ID] = r
	t.changes.Rooms = append(t.changes.Rooms, RoomChange{r, from})
}

// publishRoom tells the caches of a room that did not change.
func (t *tx) publishRoom(r Room) {
	t.changes.Rooms = append(t.changes.Rooms, RoomChange{r, r.State})
}

// eachSeated visits the players that a live room holds.
func (t *tx) eachSeated(r *Room, visit func(seat int, p *Player)) {
	for i, seat := range r.Seats {
		if seat.IsBot() {
			continue
		}
		if p, _ := t.player(seat.Player); p.RoomID == r.ID {
			visit(i, &p)
		}
	}
}

// closeRoom stores a room's end. Its players are the caller's to move.
func (t *tx) closeRoom(r *Room, to RoomState, why Cause) {
	t.undoPending(r)
	if r.played() && r.Attempt().ID == "" {
		r.Resume.Failure = why
	}
	r.endAttempt(string(why))
	t.deleteCheckpoint(r)
	r.EndedAt, r.Backfill, r.Resume.Key = t.now, Backfill{}, ""
	t.forgetInputs(r)
	t.file(r)
	t.saveRoom(r, to)
	if r.Setup.Private {
		t.reopenPrivate(r)
	}
}

// endRoom ends a room and sends all of its players the same way.
func (t *tx) endRoom(r *Room, to RoomState, why Cause, players protocol.State) {
	t.closeRoom(r, to, why)
	if players == protocol.Queued {
		t.requeue(r, why, nil)
		return
	}
	t.eachSeated(r, func(_ int, p *Player) { t.move(p, players, why) })
}
