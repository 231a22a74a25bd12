package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

var errNameNotAllowed = errors.New("the name holds a word that is not allowed")

func (s *server) mountOwnData(d door) {
	register(d, route{http.MethodPut, "/v1/me/name", "set_name", "Set your display name",
		map[int]string{422: "name_not_allowed, invalid_request"}}, s.setOwnName)
}

func (s *server) mountStudioData(d door) {
	unknown := map[int]string{404: "unknown_player"}
	register(d, route{http.MethodPut, "/v1/admin/players/{id}/name", "set_player_name", "Set a player's name, past the word filter", unknown}, s.setName)
	register(d, route{http.MethodPut, "/v1/admin/players/{id}/profile", "set_profile", "Replace a player's profile", unknown}, s.setProfile)
	s.mountAccounts(d)
}

func (s *server) setOwnName(ctx context.Context, in *struct{ Body protocol.Naming }) (protocol.Me, error) {
	if name, _ := protocol.TidyName(in.Body.Name); s.Words.Contains(name) {
		return protocol.Me{}, errNameNotAllowed
	}
	id := playerOf(ctx)
	return s.rename(ctx, id, in.Body.Name, func(name string) error { return s.Lobby.Store().SetName(ctx, id, name) })
}

type newName struct {
	protocol.Naming
	Justification
}

type setNameRequest struct {
	ID   string `path:"id"`
	Body newName
}

func (s *server) setName(ctx context.Context, in *setNameRequest) (protocol.Me, error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return protocol.Me{}, err
	}
	return s.rename(ctx, id, in.Body.Name, func(name string) error { return s.Lobby.Store().Rename(ctx, id, name, in.Body.Reason) })
}

func (s *server) rename(ctx context.Context, id store.PlayerID, name string, save func(name string) error) (protocol.Me, error) {
	name, err := protocol.TidyName(name)
	if err != nil {
		return protocol.Me{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	if err := save(name); err != nil {
		return protocol.Me{}, err
	}
	return s.Lobby.Store().Record(ctx, id)
}

type newProfile struct {
	Profile json.RawMessage `json:"profile" doc:"Any JSON of at most 4,096 bytes, or null for none. The player and their opponents can read it"`
	Justification
}

type setProfileRequest struct {
	ID   string `path:"id"`
	Body newProfile
}

func (s *server) setProfile(ctx context.Context, in *setProfileRequest) (protocol.Me, error) {
	id, err := parsePlayer(in.ID)
	if err != nil {
		return protocol.Me{}, err
	}
	profile, err := boundedJSON("profile", in.Body.Profile, protocol.MaxProfile)
	if err != nil {
		return protocol.Me{}, err
	}
	if err := s.Lobby.Store().SetProfile(ctx, id, profile, in.Body.Reason); err != nil {
		return protocol.Me{}, err
	}
	return s.Lobby.Store().Record(ctx, id)
}
