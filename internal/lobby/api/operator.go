package api

import (
	"context"
	"fmt"
	"math"
	"net/http"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOperatorRoutes(d door) {
	register(d, route{http.MethodGet, "/v1/admin/players/{id}", "find_player", "Read where a player is and how they got there",
		map[int]string{404: "unknown_player"}}, s.findPlayer)
	register(d, route{http.MethodPut, "/v1/admin/players/{id}/ratings/{queue}", "set_rating", "Set a player's rating",
		map[int]string{404: "unknown_player, unknown_queue"}}, s.setRating)
}

type whereabouts struct {
	PlayerID string                     `json:"player_id"`
	State    protocol.State             `json:"state" enum:"idle,queued,allocating,matched"`
	Queue    string                     `json:"queue,omitempty"`
	RoomID   string                     `json:"room_id,omitempty"`
	Ratings  map[string]protocol.Rating `json:"ratings"`
	History  []store.Event              `json:"history" doc:"The latest transitions, oldest first"`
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
	found := whereabouts{PlayerID: in.ID, State: p.State, Queue: p.Ticket.Queue, RoomID: p.RoomID}
	if found.Ratings, err = s.Lobby.Store().Ratings(ctx, id); err != nil {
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
	return s.Lobby.SetRating(ctx, id, in.Queue, in.Body.Rating)
}

func parsePlayer(text string) (store.PlayerID, error) {
	id, ok := store.ParsePlayerID(text)
	if !ok {
		return 0, fmt.Errorf("%w: %.64q", store.ErrUnknownPlayer, text)
	}
	return id, nil
}
