package api

import (
	"context"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOperatorRooms(d door) {
	register(d, route{http.MethodGet, "/v1/admin/rooms", "list_rooms", "List rooms by state, unconfirmed ones first", nil}, s.listRooms)
	register(d, route{http.MethodGet, "/v1/admin/rooms/{room_id}", "find_room", "Read a room's seats, attempts and result",
		map[int]string{404: "unknown_room"}}, s.findRoom)
	register(d, route{http.MethodPost, "/v1/admin/rooms/{room_id}/void", "void_room", "End a live room with no result",
		map[int]string{404: "unknown_room", 409: "room_ended"}}, s.voidRoom)
	registerDownload(d, "/v1/admin/rooms/{room_id}/replay", "find_replay", "Download a replay")
}

// roomRecord is a room without its secrets.
type roomRecord struct {
	ID           string           `json:"id"`
	State        store.RoomState  `json:"state" enum:"reserved,cancelling,active,finished,void,rolled_back"`
	Unconfirmed  bool             `json:"unconfirmed" doc:"It is reserved, and its node has yet to say whether it holds the last attempt"`
	Queue        string           `json:"queue"`
	Game         string           `json:"game"`
	LogicVersion int              `json:"logic_version"`
	Rated        bool             `json:"rated" doc:"Whether finishing changes ratings"`
	Private      bool             `json:"private,omitempty" doc:"The host of a private room started it"`
	Region       string           `json:"region,omitempty"`
	Unaccepted   bool             `json:"unaccepted,omitempty" doc:"It has a ready check that not everybody has accepted"`
	Resumes      int              `json:"resumes,omitempty" doc:"How often its match was interrupted, to go on at another node"`
	Resuming     bool             `json:"resuming,omitempty" doc:"Its match waits for that node"`
	Resumable    bool             `json:"resumable,omitempty" doc:"Its node saves its match at the lobby"`
	Cause        store.Cause      `json:"cause,omitempty" doc:"What ended it"`
	CreatedAt    time.Time        `json:"created_at"`
	EndedAt      time.Time        `json:"ended_at,omitzero" required:"false"`
	Seats        []seatRecord     `json:"seats"`
	Vacant       []int            `json:"vacant,omitempty" doc:"The seats for which its node wants a player"`
	Joining      *seatRecord      `json:"joining,omitempty" doc:"A player for whom a seat is reserved, and who has no key yet"`
	Attempts     []attemptRecord  `json:"attempts"`
	Result       *protocol.Result `json:"result,omitempty"`
	ReplayBytes  int              `json:"replay_bytes,omitempty" doc:"Missing if there is no replay to download"`
}

type seatRecord struct {
	PlayerID     string    `json:"player_id" doc:"Such as bot:1 for a bot"`
	Name         string    `json:"name,omitempty" doc:"When the room was formed"`
	Erased       bool      `json:"erased,omitempty" doc:"player_id is a stand-in"`
	Bot          bool      `json:"bot,omitempty"`
	Seat         int       `json:"seat" doc:"A player who joined late has that of the leaver whom they replaced"`
	JoinedAt     time.Time `json:"joined_at,omitzero" required:"false" doc:"Only for a player who joined late"`
	Team         int       `json:"team"`
	HeroID       int       `json:"hero_id"`
	Rating       float64   `json:"rating" doc:"When the room was formed"`
	RatingChange *float64  `json:"rating_change,omitempty"`
	Left         bool      `json:"left,omitempty" doc:"The player gave up while the match went on"`
	Role         string    `json:"role,omitempty"`
	Party        int       `json:"party,omitempty" doc:"Numbers the room's parties, from 1"`
	Ready        bool      `json:"ready,omitempty" doc:"The player accepted the ready check"`
}

type attemptRecord struct {
	AllocationID string    `json:"allocation_id"`
	NodeID       string    `json:"node_id"`
	At           time.Time `json:"at"`
	Played       bool      `json:"played,omitempty" doc:"Players were given its keys"`
	End          string    `json:"end,omitempty" doc:"Why the attempt no longer counts"`
}

func showRoom(r store.Room, after store.Aftermath) roomRecord {
	record := roomRecord{
		ID: r.ID, State: r.State, Unconfirmed: r.Unconfirmed(), Rated: !r.Setup.Unrated, Private: r.Setup.Private, Region: r.Setup.Region, Unaccepted: r.Unaccepted(),
		Queue: r.Setup.Queue, Game: r.Setup.Game, LogicVersion: r.Setup.LogicVersion,
		Resumes: r.Resume.Count, Resuming: r.Resuming(), Resumable: r.State == store.Active && r.Attempt().Saves, Cause: r.Cause(),
		CreatedAt: r.CreatedAt, EndedAt: r.EndedAt, Attempts: []attemptRecord{}, Result: r.Result, ReplayBytes: after.ReplayBytes,
	}
	if record.Vacant = r.Backfill.Vacant; r.Backfill.Pending != nil {
		record.Joining = new(showSeat(new(r.PendingSeat()), 0))
	}
	for i, seat := range r.Seats {
		shown := showSeat(&r, i)
		if change, rated := after.RatingChanges[seat.Player]; rated {
			shown.RatingChange = &change
		}
		record.Seats = append(record.Seats, shown)
	}
	for _, a := range r.Attempts {
		record.Attempts = append(record.Attempts, attemptRecord{a.ID, a.Node, a.At, a.Played, a.End})
	}
	return record
}

func showSeat(r *store.Room, i int) seatRecord {
	seat := r.Seats[i]
	shown := seatRecord{
		PlayerID: seat.ID(), Name: seat.Name, Erased: seat.Erased, Bot: seat.IsBot(), Seat: r.Place(i), Team: seat.Team, HeroID: seat.HeroID,
		Rating: seat.Rating, Left: seat.Left, Role: seat.Role, Party: seat.Party, Ready: seat.Ready,
	}
	if seat.Late != nil {
		shown.JoinedAt = seat.Late.At
	}
	return shown
}

type roomsQuery struct {
	PageQuery
	State string `query:"state" enum:"unconfirmed,reserved,cancelling,active,finished,void,rolled_back,flagged" doc:"flagged is any room with cheat flags"`
}

func (s *server) listRooms(ctx context.Context, in *roomsQuery) (page[roomRecord], error) {
	rooms, err := s.Lobby.Store().Rooms(ctx, store.RoomFilter(in.State), in.paging())
	shown := pageOf(rooms, func(r store.Room) roomRecord {
		var after store.Aftermath
		if err == nil {
			after, err = s.Lobby.Store().Aftermath(ctx, &r)
		}
		return showRoom(r, after)
	})
	return shown, err
}

type roomPath struct {
	RoomID string `path:"room_id" maxLength:"128"`
}

func (s *server) findRoom(ctx context.Context, in *roomPath) (roomRecord, error) {
	r, err := s.Lobby.Store().Room(ctx, in.RoomID)
	if err != nil {
		return roomRecord{}, err
	}
	after, err := s.Lobby.Store().Aftermath(ctx, &r)
	return showRoom(r, after), err
}

type voidRequest struct {
	RoomID string `path:"room_id" maxLength:"128"`
	Body   *Justification
}

func (s *server) voidRoom(ctx context.Context, in *voidRequest) (roomRecord, error) {
	if err := s.Lobby.Store().Void(ctx, in.RoomID, in.Body.text()); err != nil {
		return roomRecord{}, err
	}
	return s.findRoom(ctx, &roomPath{in.RoomID})
}
