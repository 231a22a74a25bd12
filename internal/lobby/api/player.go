package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountPlayerRoutes(open, loggedIn door) {
	register(open, route{http.MethodPost, "/v1/login", "login", "Log in with a device id or a studio's JWT",
		map[int]string{403: "banned, login_disabled", 429: "rate_limited"}}, s.login)
	register(loggedIn, route{http.MethodGet, "/v1/me", "me", "Read your name, profile and ratings", nil}, s.me)
	register(loggedIn, route{http.MethodPut, "/v1/me/ticket", "enqueue", "Join a queue, or refresh your ticket",
		map[int]string{403: "banned, not_leader", 404: "unknown_queue", 409: "in_room, cooldown",
			422: "invalid_request, party_too_large, rules_not_met, pings_required", 503: "queue_full, unavailable"}}, s.enqueue)
	register(loggedIn, route{http.MethodDelete, "/v1/me/ticket", "cancel", "Leave the queue",
		map[int]string{409: "in_room"}}, s.cancel)
	register(loggedIn, route{http.MethodGet, "/v1/me/status", "status", "Read where you are, or wait for that to change", nil}, s.status)
	register(loggedIn, route{http.MethodPost, "/v1/rooms/{room_id}/spectators", "watch", "Get a pass to watch a match",
		map[int]string{403: "banned", 404: "unknown_room", 409: "not_watchable", 410: "room_void", 503: "resuming, unavailable"}}, s.spectate)
	s.mountOwnData(loggedIn)
	s.mountMatching(loggedIn)
	s.mountPrivateRooms(loggedIn)
	s.mountOwnRecords(loggedIn)
	registerDownload(loggedIn, "/v1/rooms/{room_id}/replay", "replay", "Download the replay of a match that you played")
}

func (s *server) me(ctx context.Context, _ *struct{}) (protocol.Me, error) {
	return s.Lobby.Store().Record(ctx, playerOf(ctx))
}

func (s *server) enqueue(ctx context.Context, in *struct{ Body protocol.Ticket }) (protocol.Status, error) {
	choice := in.Body.Choice()
	if err := checkChoice(&choice); err != nil {
		return protocol.Status{}, err
	}
	in.Body.Data = choice.Data
	return s.Lobby.Enqueue(ctx, playerOf(ctx), in.Body)
}

func (s *server) cancel(ctx context.Context, _ *struct{}) (protocol.Status, error) {
	return s.Lobby.Cancel(ctx, playerOf(ctx))
}

type statusQuery struct {
	Since int64  `query:"since" minimum:"0" doc:"The revision that you have. Without it the answer comes at once"`
	Wait  string `query:"wait" default:"20s" maxLength:"32" doc:"How long to wait for another revision; over 50s counts as 50s"`
}

func (s *server) status(ctx context.Context, in *statusQuery) (protocol.Status, error) {
	wait, err := time.ParseDuration(in.Wait)
	if err != nil || wait < 0 {
		return protocol.Status{}, fmt.Errorf("%w: wait is %q, and must be a duration such as 20s", errInvalid, in.Wait)
	}
	if in.Since == 0 { // revisions start at 1
		return s.Lobby.Status(ctx, playerOf(ctx))
	}
	ctx, cancel := httpd.Poll(ctx, min(wait, protocol.MaxWait))
	defer cancel()
	return s.Lobby.Await(ctx, playerOf(ctx), in.Since)
}

func (s *server) spectate(ctx context.Context, in *roomPath) (protocol.Pass, error) {
	return s.Lobby.Store().Pass(ctx, in.RoomID, playerOf(ctx))
}
