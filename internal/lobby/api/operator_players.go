package api

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/match"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOperatorPlayers(d door) {
	unknown := map[int]string{404: "unknown_player"}
	register(d, route{http.MethodGet, "/v1/admin/players/{id}", "find_player", "Read where a player is and how they got there", unknown}, s.findPlayer)
	register(d, route{http.MethodPut, "/v1/admin/players/{id}/ratings/{queue}", "set_rating", "Set a player's rating",
		map[int]string{404: "unknown_player, unknown_queue"}}, s.setRating)
	register(d, route{http.MethodPut, "/v1/admin/players/{id}/ban", "ban", "Ban a player", unknown}, s.setBan(true))
	register(d, route{http.MethodDelete, "/v1/admin/players/{id}/ban", "unban", "Lift a player's ban", unknown}, s.setBan(false))
	register(d, route{http.MethodGet, "/v1/admin/bans", "list_bans", "List the bans in force, latest first", nil}, s.listBans)
}

type whereabouts struct {
	protocol.Me
	State       protocol.State        `json:"state" enum:"idle,queued,allocating,matched"`
	Queue       string                `json:"queue,omitempty"`
	QueuedAt    time.Time             `json:"queued_at,omitzero" required:"false" doc:"Unless idle"`
	RoomID      string                `json:"room_id,omitempty"`
	Banned      bool                  `json:"banned"`
	Why         match.Reason          `json:"why,omitempty" enum:"too_few_players,party_sizes,window,region,role,hero,no_capacity,matchable" doc:"While queued: what keeps the ticket from a room"`
	Party       []string              `json:"party,omitempty" doc:"The members of the player's party, leader first"`
	PrivateRoom *protocol.PrivateRoom `json:"private_room,omitempty"`
	Cooldown    *store.Cooldown       `json:"cooldown,omitempty" doc:"The latest, which may be over"`
	History     []store.Event         `json:"history" doc:"The latest transitions, oldest first"`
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
	found := whereabouts{State: p.State, Queue: p.Ticket.Queue, QueuedAt: p.Ticket.QueuedAt, RoomID: p.RoomID, Banned: p.Banned, Cooldown: p.Cooldown}
	if p.State == protocol.Queued {
		found.Why = s.Lobby.WhyWaiting(id)[id]
	}
	if p.Party != nil {
		found.Party = idsAsText(p.Party.Members)
	}
	if found.PrivateRoom, err = s.Lobby.Store().PrivateRoomOf(ctx, &p); err != nil {
		return whereabouts{}, err
	}
	if found.Me, err = s.Lobby.Store().Record(ctx, id); err != nil {
		return whereabouts{}, err
	}
	found.History, err = s.Lobby.Store().History(ctx, id)
	return found, err
}

type newRating struct {
	Rating float64 `json:"rating" doc:"Between -1,000,000 and 1,000,000"`
	Justification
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
	return s.Lobby.SetRating(ctx, id, in.Queue, in.Body.Rating, in.Body.Reason)
}

type banRequest struct {
	ID   string `path:"id"`
	Body *Justification
}

func (s *server) setBan(banned bool) func(context.Context, *banRequest) (whereabouts, error) {
	return func(ctx context.Context, in *banRequest) (whereabouts, error) {
		id, err := parsePlayer(in.ID)
		if err == nil {
			err = s.Lobby.Store().SetBan(ctx, id, banned, in.Body.text())
		}
		if err != nil {
			return whereabouts{}, err
		}
		return s.findPlayer(ctx, &playerPath{in.ID})
	}
}

func (s *server) listBans(ctx context.Context, in *PageQuery) (page[store.BanRecord], error) {
	bans, err := s.Lobby.Store().Bans(ctx, in.paging())
	return pageOf(bans, asStored), err
}

func parsePlayer(text string) (store.PlayerID, error) {
	id, ok := store.ParsePlayerID(text)
	if !ok {
		return 0, fmt.Errorf("%w: %.64q", store.ErrUnknownPlayer, text)
	}
	return id, nil
}
