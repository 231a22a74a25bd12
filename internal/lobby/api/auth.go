package api

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/golang-jwt/jwt/v5"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

// tokenLife is how long a device's token works. After that the client logs in again.
const tokenLife = 30 * 24 * time.Hour

var tokenParser = jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired())

// identity holds the keys that tie devices and tokens to players. They live in the store, so both outlive a restart.
type identity struct {
	deviceKey, accountKey, tokenKey []byte
}

func loadIdentity(ctx context.Context, s *store.Store) (id identity, err error) {
	if id.deviceKey, err = s.Secret(ctx, "device"); err != nil {
		return id, err
	}
	if id.accountKey, err = s.Secret(ctx, "account"); err != nil {
		return id, err
	}
	id.tokenKey, err = s.Secret(ctx, "token")
	return id, err
}

func (i identity) hashDevice(deviceID string) []byte { return keyedHash(i.deviceKey, deviceID) }

// hashAccount has its own key, so that no device id can stand for an account.
func (i identity) hashAccount(subject string) []byte { return keyedHash(i.accountKey, subject) }

func keyedHash(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

type sessionClaims struct {
	jwt.RegisteredClaims
	// Account says that the player came by the studio's JWT.
	Account bool `json:"account,omitempty"`
}

func (i identity) issue(player store.PlayerID, expiry time.Time, byAccount bool) (string, error) {
	claims := sessionClaims{jwt.RegisteredClaims{Subject: player.String(), ExpiresAt: jwt.NewNumericDate(expiry)}, byAccount}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(i.tokenKey)
}

func (i identity) verify(token string, allowDevices bool) (store.PlayerID, bool) {
	var claims sessionClaims
	_, err := tokenParser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return i.tokenKey, nil })
	if err != nil || !claims.Account && !allowDevices {
		return 0, false
	}
	return store.ParsePlayerID(claims.Subject)
}

type playerKey struct{}

// playerOf returns who made a request, or zero on a route that is not a player's.
func playerOf(ctx context.Context) store.PlayerID {
	id, _ := ctx.Value(playerKey{}).(store.PlayerID)
	return id
}

func (s *server) requirePlayer(ctx huma.Context, next func(huma.Context)) {
	_, w := humago.Unwrap(ctx)
	id, ok := s.identity.verify(httpd.Bearer(ctx.Header("Authorization")), s.Lobby.Config().Login.Device)
	if !ok {
		httpd.Unauthenticated(w)
		return
	}
	w.Header().Set("Cache-Control", "no-store") // a status can hold a seat key
	next(huma.WithValue(ctx, playerKey{}, id))
}

func requireSecret(callers httpd.Peers) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		callers.Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { next(ctx) })).ServeHTTP(w, r)
	}
}

func (s *server) limitLogins(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	if !s.logins.Allow(s.Proxies.Origin(r), time.Now()) {
		w.Header().Set("Retry-After", strconv.Itoa((59+s.LoginsPerMinute)/s.LoginsPerMinute))
		httpd.Refuse(w, http.StatusTooManyRequests, protocol.CodeRateLimited, "this address has used its %d logins a minute", s.LoginsPerMinute)
		return
	}
	next(ctx)
}
