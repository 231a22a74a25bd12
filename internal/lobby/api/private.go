package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountPrivateRooms(d door) {
	const own, unmet = "/v1/me/private-room", "invalid_request, rules_not_met"
	register(d, route{http.MethodPost, own, "host_private", "Open a private room. logic_version is required",
		map[int]string{403: "banned, private_rooms_disabled", 404: "unknown_queue", 409: "in_room", 503: "too_many_private_rooms, unavailable"}}, s.hostPrivate)
	register(s.limitCodes(d), route{http.MethodPut, own, "join_private", "Join a private room by its code. logic_version is required",
		map[int]string{403: "banned, private_rooms_disabled", 404: "unknown_private_room", 409: "in_room, private_room_full", 422: unmet, 429: "rate_limited"}}, s.joinPrivate)
	register(d, route{http.MethodDelete, own, "leave_private", "Leave your private room", nil}, s.leavePrivate)
	register(d, route{http.MethodPut, own + "/choice", "choose_private", "Set your hero, roles and data for the private room's next match",
		map[int]string{403: "private_rooms_disabled", 409: "not_member", 422: unmet}}, s.choosePrivate)
	register(d, route{http.MethodPut, own + "/members/{id}/team", "set_team", "Change your team, or as the host anyone's",
		map[int]string{403: "not_host, private_rooms_disabled", 409: "not_member"}}, s.setTeam)
	register(d, route{http.MethodDelete, own + "/members/{id}", "kick_private", "Kick a member from the private room that you host",
		map[int]string{403: "not_host", 409: "not_member"}}, s.kickPrivate)
	register(d, route{http.MethodPost, own + "/start", "start_private", "Start a match of the private room that you host",
		map[int]string{403: "not_host, private_rooms_disabled", 409: "not_member, in_room", 422: unmet, 503: "no_capacity, unavailable"}}, s.startPrivate)
}

func (s *server) mountOperatorPrivateRooms(d door) {
	register(d, route{http.MethodGet, "/v1/admin/private-rooms", "list_private_rooms", "List the open private rooms, latest first", nil}, s.listPrivateRooms)
	register(d, route{http.MethodDelete, "/v1/admin/private-rooms/{id}", "close_private_room", "Send everyone out of a private room",
		map[int]string{404: "unknown_private_room"}}, s.closePrivateRoom)
}

func (s *server) hostPrivate(ctx context.Context, in *struct{ Body protocol.HostPrivate }) (protocol.Status, error) {
	if err := checkNewcomer(&in.Body.Choice); err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.HostPrivate(ctx, playerOf(ctx), in.Body)
}

func (s *server) joinPrivate(ctx context.Context, in *struct{ Body protocol.JoinPrivate }) (protocol.Status, error) {
	if err := checkNewcomer(&in.Body.Choice); err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.JoinPrivate(ctx, playerOf(ctx), in.Body)
}

func checkNewcomer(c *protocol.Choice) error {
	if c.LogicVersion == 0 {
		return fmt.Errorf("%w: logic_version is missing, and only equal versions share a room", errInvalid)
	}
	return checkChoice(c)
}

func (s *server) leavePrivate(ctx context.Context, _ *struct{}) (protocol.Status, error) {
	return s.Lobby.LeavePrivate(ctx, playerOf(ctx))
}

func (s *server) choosePrivate(ctx context.Context, in *struct{ Body protocol.PrivateChoice }) (protocol.Status, error) {
	if err := checkChoice(&in.Body.Choice); err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.ChoosePrivate(ctx, playerOf(ctx), in.Body)
}

type teamRequest struct {
	ID   string `path:"id"`
	Body protocol.SetTeam
}

func (s *server) setTeam(ctx context.Context, in *teamRequest) (protocol.Status, error) {
	member, err := parseMember(in.ID)
	if err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.SetTeam(ctx, playerOf(ctx), member, in.Body.Team)
}

func (s *server) kickPrivate(ctx context.Context, in *playerPath) (protocol.Status, error) {
	member, err := parseMember(in.ID)
	if err != nil {
		return protocol.Status{}, err
	}
	return s.Lobby.KickPrivate(ctx, playerOf(ctx), member)
}

func (s *server) startPrivate(ctx context.Context, in *struct{ Body *protocol.StartPrivate }) (protocol.Status, error) {
	return s.Lobby.StartPrivate(ctx, playerOf(ctx), protocol.StartPrivate{Bots: in.Body != nil && in.Body.Bots})
}

func (s *server) listPrivateRooms(ctx context.Context, in *PageQuery) (page[store.ShownPrivateRoom], error) {
	rooms, err := s.Lobby.Store().PrivateRooms(ctx, in.paging())
	return pageOf(rooms, asStored), err
}

type closeRequest struct {
	ID   string `path:"id" maxLength:"128"`
	Body *Justification
}

type closure struct {
	Closed bool `json:"closed"`
}

func (s *server) closePrivateRoom(ctx context.Context, in *closeRequest) (closure, error) {
	return closure{true}, s.Lobby.Store().ClosePrivate(ctx, in.ID, in.Body.text())
}
