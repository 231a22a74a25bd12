package api

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOperatorRoutes(d door) {
	register(d, route{http.MethodGet, "/v1/admin/players/{id}", "find_player", "Read where a player is and how they got there",
		map[int]string{404: "unknown_player"}}, s.findPlayer)
	register(d, route{http.MethodPut, "/v1/admin/players/{id}/ratings/{queue}", "set_rating", "Set a player's rating",
		map[int]string{404: "unknown_player, unknown_queue"}}, s.setRating)
	register(d, route{http.MethodGet, "/v1/admin/rooms/{room_id}", "find_room", "Read a room's seats, attempts and result",
		map[int]string{404: "unknown_room"}}, s.findRoom)
	registerDownload(d, "/v1/admin/rooms/{room_id}/replay", "any_replay", "Download a replay")
}

type whereabouts struct {
	protocol.Me
	State   protocol.State `json:"state" enum:"idle,queued,allocating,matched"`
	Queue   string         `json:"queue,omitempty"`
	RoomID  string         `json:"room_id,omitempty"`
	History []store.Event  `json:"history" doc:"The latest transitions, oldest first"`
}

type playerPath struct {
	ID string `path:"id"`
}

func (s *server) findPlayer(ctx context.Context, in *playerPath) (whereabouts, error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return whereabouts{}, err
	}
	p, err := s.Lobby.Store().Player(ctx, id)
	if err != nil {
		return whereabouts{}, err
	}
	found := whereabouts{State: p.State, Queue: p.Ticket.Queue, RoomID: p.RoomID}
	if found.Me, err = s.Lobby.Store().Record(ctx, id); err != nil {
		return whereabouts{}, err
	}
	found.History, err = s.Lobby.Store().History(ctx, id)
	return found, err
}

type newRating struct {
	Rating float64 `json:"rating" doc:"Between -1,000,000 and 1,000,000"`
}

type setRatingRequest struct {
	ID    string `path:"id"`
	Queue string `path:"queue"`
	Body  newRating
}

func (s *server) setRating(ctx context.Context, in *setRatingRequest) (protocol.Rating, error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return protocol.Rating{}, err
	}
	if math.Abs(in.Body.Rating) > config.MaxRating {
		return protocol.Rating{}, fmt.Errorf("%w: rating is %g, and the limit is ±%d", errInvalid, in.Body.Rating, config.MaxRating)
	}
	return s.Lobby.SetRating(ctx, id, in.Queue, in.Body.Rating, "")
}

func parsePlayer(text string) (store.PlayerID, error) {
	id, ok := store.ParsePlayerID(text)
	if !ok {
		return 0, fmt.Errorf("%w: %.64q", store.ErrUnknownPlayer, text)
	}
	return id, nil
}

// roomRecord is a room without its secrets.
type roomRecord struct {
	ID           string           `json:"id"`
	State        store.RoomState  `json:"state" enum:"reserved,cancelling,active,finished,void,rolled_back"`
	Queue        string           `json:"queue"`
	Game         string           `json:"game"`
	LogicVersion int              `json:"logic_version"`
	CreatedAt    time.Time        `json:"created_at"`
	EndedAt      time.Time        `json:"ended_at,omitzero" required:"false"`
	Seats        []store.Seat     `json:"seats"`
	Attempts     []attemptRecord  `json:"attempts"`
	Result       *protocol.Result `json:"result,omitempty"`
}

type attemptRecord struct {
	AllocationID string    `json:"allocation_id"`
	NodeID       string    `json:"node_id"`
	At           time.Time `json:"at"`
	End          string    `json:"end,omitempty" doc:"Why the attempt no longer counts"`
}

type roomPath struct {
	RoomID string `path:"room_id" maxLength:"128"`
}

func (s *server) findRoom(ctx context.Context, in *roomPath) (roomRecord, error) {
	r, err := s.Lobby.Store().Room(ctx, in.RoomID)
	record := roomRecord{
		ID: r.ID, State: r.State, Queue: r.Setup.Queue, Game: r.Setup.Game, LogicVersion: r.Setup.LogicVersion,
		CreatedAt: r.CreatedAt, EndedAt: r.EndedAt, Seats: r.Seats, Attempts: []attemptRecord{}, Result: r.Result,
	}
	for _, a := range r.Attempts {
		record.Attempts = append(record.Attempts, attemptRecord{a.ID, a.Node, a.At, a.End})
	}
	return record, err
}
