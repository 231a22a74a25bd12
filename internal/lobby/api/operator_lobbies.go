package api

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

func (s *server) mountOperatorLobbies(d door) {
	register(d, route{http.MethodGet, "/v1/admin/lobbies", "list_lobbies", "List the lobbies that share the database, with the queues that each matches", nil}, s.listLobbies)
}

type lobbyRecord struct {
	ID        string    `json:"id" doc:"New each time that it joins the others"`
	Name      string    `json:"name"`
	Self      bool      `json:"self,omitempty" doc:"It is the one that answers"`
	StartedAt time.Time `json:"started_at" doc:"When it joined, on the database's clock"`
	HeardAt   time.Time `json:"heard_at" doc:"When it last renewed its lease"`
	Queues    []string  `json:"queues,omitempty" doc:"Those that it matches"`
	Differing []string  `json:"differing,omitempty" doc:"Queues that another lobby matches with settings that this one does not have"`
	Stranded  bool      `json:"stranded,omitempty" doc:"It reaches no node, and leaves its queues and rooms to the lobbies that do"`
}

// listLobbies has one page, since a database has connections for a few dozen at most.
func (s *server) listLobbies(ctx context.Context, _ *struct{}) (page[lobbyRecord], error) {
	lobbies, err := s.Lobby.Store().Lobbies(ctx)
	return pageOf(store.Page[store.LobbyStatus]{Items: lobbies}, func(l store.LobbyStatus) lobbyRecord {
		return lobbyRecord{
			ID: strconv.FormatInt(int64(l.ID), 10), Name: l.Name, Self: s.isSelf(l),
			StartedAt: l.StartedAt, HeardAt: l.HeardAt, Queues: l.Queues, Differing: l.Differing, Stranded: l.Stranded,
		}
	}), err
}

func (s *server) isSelf(l store.LobbyStatus) bool {
	leases := s.Lobby.Leases()
	return leases != nil && leases.Self == l.ID
}

func matcherOf(queue string, lobbies []store.LobbyStatus) (name string) {
	if i := slices.IndexFunc(lobbies, func(l store.LobbyStatus) bool { return slices.Contains(l.Queues, queue) }); i >= 0 {
		return lobbies[i].Name
	}
	return ""
}
