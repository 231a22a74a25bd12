package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

func (s *server) mountOperatorRoutes(d door) {
	register(d, route{http.MethodGet, "/v1/admin/summary", "summary", "Count waiting players, live rooms and nodes", nil}, s.summary)
	register(d, route{http.MethodGet, "/v1/admin/actions", "list_actions", "List what operators did, latest first",
		map[int]string{404: "unknown_player"}}, s.listActions)
	s.mountOperatorQueues(d)
	s.mountOperatorNodes(d)
	s.mountOperatorLobbies(d)
	s.mountOperatorRooms(d)
	s.mountOperatorPrivateRooms(d)
	s.mountOperatorPlayers(d)
	s.mountStudioData(d)
	s.mountStudioRecords(d)
}

// PageQuery asks for one page of a list. It is exported since huma reads only exported embedded types.
type PageQuery struct {
	After string `query:"after" maxLength:"512" doc:"The next of the page before"`
	Limit int    `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

func (q PageQuery) paging() store.Paging {
	return store.Paging(q)
}

// page is part of a list.
type page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"Pass it as after; missing on the last page"`
}

func pageOf[Stored, Shown any](stored store.Page[Stored], show func(Stored) Shown) page[Shown] {
	shown := page[Shown]{Items: make([]Shown, len(stored.Items)), Next: stored.Next}
	for i, item := range stored.Items {
		shown.Items[i] = show(item)
	}
	return shown
}

func asStored[T any](item T) T { return item }

// Justification is the optional body of an action. It is exported for the same reason as PageQuery.
type Justification struct {
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"For the log of actions; no player sees it"`
}

func (j *Justification) text() string {
	if j == nil {
		return ""
	}
	return j.Reason
}

type summary struct {
	Now              time.Time       `json:"now" doc:"The lobby's clock"`
	Waiting          int             `json:"waiting" doc:"Players who are queued"`
	Rooms            store.LiveRooms `json:"rooms"`
	Unanswered       int             `json:"unanswered" doc:"Unconfirmed rooms whose create has failed or timed out, as opposed to being on its way"`
	Nodes            int             `json:"nodes" doc:"Those that hold a lease"`
	UnreachableNodes int             `json:"unreachable_nodes" doc:"Those of them that do not answer the lobby"`
	DrainingNodes    int             `json:"draining_nodes" doc:"Those of them that take no new rooms, and will exit"`
	MaxRooms         int             `json:"max_rooms" doc:"Of those that answer, together"`
	Lobbies          int             `json:"lobbies" doc:"Those that share the database and hold a lease; 0 on SQLite"`
	DifferingQueues  []string        `json:"differing_queues,omitempty" doc:"Queues that another lobby matches with settings that this one does not have"`
}

func (s *server) summary(ctx context.Context, _ *struct{}) (sum summary, err error) {
	sum.Now = time.Now().UTC()
	for _, players := range s.Lobby.Waiting() {
		sum.Waiting += len(players)
	}
	for _, health := range s.Lobby.NodeHealth() {
		sum.Unanswered += health.Unconfirmed
		if health.Draining {
			sum.DrainingNodes++
		}
		if sum.Nodes++; health.Unreachable {
			sum.UnreachableNodes++
		} else {
			sum.MaxRooms += health.Capacity.MaxRooms
		}
	}
	lobbies, err := s.Lobby.Store().Lobbies(ctx)
	if err != nil {
		return sum, err
	}
	sum.Lobbies = len(lobbies)
	if i := slices.IndexFunc(lobbies, s.isSelf); i >= 0 {
		sum.DifferingQueues = lobbies[i].Differing
	}
	sum.Rooms, err = s.Lobby.Store().LiveRooms(ctx)
	return sum, err
}

type actionsQuery struct {
	PageQuery
	PlayerID string `query:"player_id" maxLength:"64" doc:"Only what was done to this player"`
	RoomID   string `query:"room_id" maxLength:"128" doc:"Only what was done to this room"`
	Kind     string `query:"kind" maxLength:"64" doc:"Only actions of this kind, such as ban"`
}

func (s *server) listActions(ctx context.Context, in *actionsQuery) (_ page[store.Action], err error) {
	var player store.PlayerID
	if in.PlayerID != "" {
		if player, err = parsePlayer(in.PlayerID); err != nil {
			return page[store.Action]{}, err
		}
	}
	actions, err := s.Lobby.Store().Actions(ctx, store.ActionFilter{Player: player, RoomID: in.RoomID, Kind: store.ActionKind(in.Kind)}, in.paging())
	return pageOf(actions, asStored), err
}
