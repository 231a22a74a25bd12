package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/account"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// minAccountSession lets a match and its wait outlast a JWT of a few minutes.
const minAccountSession = time.Hour

var errLoginDisabled = errors.New("this lobby has no such login")

func (s *server) login(ctx context.Context, in *struct{ Body protocol.Login }) (protocol.Session, error) {
	var id store.PlayerID
	var err error
	life, byAccount := tokenLife, in.Body.Token != ""
	switch {
	case byAccount == (in.Body.DeviceID != ""):
		err = fmt.Errorf("%w: give either device_id or token", errInvalid)
	case byAccount:
		id, life, err = s.loginAccount(ctx, in.Body.Token)
	case s.Lobby.Config().Login.Device:
		id, err = s.Lobby.Store().Login(ctx, s.identity.hashDevice(in.Body.DeviceID))
	default:
		err = fmt.Errorf("%w: it takes a token of the studio's accounts, not a device_id", errLoginDisabled)
	}
	if err != nil {
		return protocol.Session{}, err
	}
	token, err := s.identity.issue(id, time.Now().Add(life), byAccount)
	return protocol.Session{PlayerID: id.String(), Token: token}, err
}

// loginAccount ends the session with the studio's token, so that the studio decides who stays.
func (s *server) loginAccount(ctx context.Context, token string) (id store.PlayerID, life time.Duration, err error) {
	if s.accounts == nil {
		return 0, 0, fmt.Errorf("%w: its configuration has no login.jwt, so it takes only a device_id", errLoginDisabled)
	}
	subject, expiry, err := s.accounts.Verify(ctx, token)
	if err != nil {
		return 0, 0, err
	}
	id, err = s.Lobby.Store().LoginAccount(ctx, s.identity.hashAccount(subject), subject)
	return id, min(max(time.Until(expiry), minAccountSession), tokenLife), err
}

func (s *server) mountAccounts(d door) {
	register(d, route{http.MethodGet, "/v1/admin/accounts/{subject}", "find_account", "Find the player of one of the studio's accounts",
		map[int]string{404: "unknown_player"}}, s.findAccount)
	register(d, route{http.MethodPut, "/v1/admin/accounts/{subject}", "register_account", "Find an account's player, or make them before their first login", nil}, s.registerAccount)
}

type accountPath struct {
	Subject string `path:"subject" doc:"The sub of the account's JWTs"`
}

func (s *server) findAccount(ctx context.Context, in *accountPath) (protocol.Me, error) {
	id, err := s.Lobby.Store().Owner(ctx, s.identity.hashAccount(in.Subject))
	if err != nil {
		return protocol.Me{}, err
	}
	return s.Lobby.Store().Record(ctx, id)
}

func (s *server) registerAccount(ctx context.Context, in *accountPath) (protocol.Me, error) {
	if err := account.CheckSubject(in.Subject); err != nil {
		return protocol.Me{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	if _, err := s.Lobby.Store().LoginAccount(ctx, s.identity.hashAccount(in.Subject), in.Subject); err != nil && !errors.Is(err, store.ErrBanned) {
		return protocol.Me{}, err
	}
	return s.findAccount(ctx, in)
}
