package api

import (
	"context"
	"net/http"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOwnRecords(d door) {
	register(d, route{http.MethodGet, "/v1/leaderboards/{queue}", "leaderboard", "Read a page of a queue's ratings, and your own rank",
		map[int]string{404: "unknown_queue"}}, s.leaderboard)
	register(d, route{http.MethodGet, "/v1/me/matches", "matches", "List your matches, latest first", nil}, s.ownMatches)
}

func (s *server) mountStudioRecords(d door) {
	unknown := map[int]string{404: "unknown_player"}
	register(d, route{http.MethodGet, "/v1/admin/results", "list_results", "Read every result once, in commit order",
		map[int]string{410: "cursor_expired"}}, s.results)
	register(d, route{http.MethodGet, "/v1/admin/results/latest", "list_latest_results", "Browse the results, latest first", nil}, s.latestResults)
	register(d, route{http.MethodGet, "/v1/admin/leaderboards/{queue}", "find_leaderboard", "Read a page of a queue's ratings",
		map[int]string{404: "unknown_queue"}}, s.leaderboard)
	register(d, route{http.MethodGet, "/v1/admin/players/{id}/matches", "list_player_matches", "List a player's matches, latest first", unknown}, s.matches)
	register(d, route{http.MethodGet, "/v1/admin/players/{id}/export", "export_player", "Read all that is stored about a player", unknown}, s.export)
	register(d, route{http.MethodDelete, "/v1/admin/players/{id}", "erase_player", "Delete all that is stored about a player",
		map[int]string{404: "unknown_player", 409: "in_room"}}, s.erase)
}

type leaderboardQuery struct {
	Queue string `path:"queue"`
	PageQuery
}

func (s *server) leaderboard(ctx context.Context, in *leaderboardQuery) (protocol.Leaderboard, error) {
	return s.Lobby.Leaderboard(ctx, in.Queue, playerOf(ctx), in.paging())
}

func (s *server) ownMatches(ctx context.Context, in *PageQuery) (page[protocol.Match], error) {
	matches, err := s.Lobby.Store().Matches(ctx, playerOf(ctx), in.paging())
	return pageOf(matches, asStored), err
}

type matchesQuery struct {
	ID string `path:"id"`
	PageQuery
}

func (s *server) matches(ctx context.Context, in *matchesQuery) (page[protocol.Match], error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return page[protocol.Match]{}, err
	}
	matches, err := s.Lobby.Store().Matches(ctx, id, in.paging())
	return pageOf(matches, asStored), err
}

type feedPage struct {
	Items []store.Outcome `json:"items" nullable:"false" doc:"Empty when there is nothing new"`
	Next  string          `json:"next" doc:"Pass it as after. It is always there"`
}

func (s *server) results(ctx context.Context, in *PageQuery) (feedPage, error) {
	results, err := s.Lobby.Store().Results(ctx, in.paging())
	return feedPage(pageOf(results, asStored)), err
}

func (s *server) latestResults(ctx context.Context, in *PageQuery) (page[store.Outcome], error) {
	results, err := s.Lobby.Store().LatestResults(ctx, in.paging())
	return pageOf(results, asStored), err
}

func (s *server) export(ctx context.Context, in *playerPath) (store.Export, error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return store.Export{}, err
	}
	return s.Lobby.Store().Export(ctx, id)
}

type erasure struct {
	Erased bool `json:"erased"`
}

func (s *server) erase(ctx context.Context, in *playerPath) (erasure, error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return erasure{}, err
	}
	return erasure{true}, s.Lobby.Store().Erase(ctx, id)
}
