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

// tokenLife is how long a token works. After that the client logs in again.
const tokenLife = 30 * 24 * time.Hour

var tokenParser = jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired())

// identity holds the keys that tie devices and tokens to players. They live in the store, so both outlive a restart.
type identity struct {
	deviceKey, tokenKey []byte
}

func loadIdentity(ctx context.Context, s *store.Store) (id identity, err error) {
	if id.deviceKey, err = s.Secret(ctx, "device"); err != nil {
		return id, err
	}
	id.tokenKey, err = s.Secret(ctx, "token")
	return id, err
}

func (i identity) hashDevice(deviceID string) []byte {
	mac := hmac.New(sha256.New, i.deviceKey)
	mac.Write([]byte(deviceID))
	return mac.Sum(nil)
}

func (i identity) issue(player store.PlayerID, now time.Time) (string, error) {
	claims := jwt.RegisteredClaims{Subject: player.String(), ExpiresAt: jwt.NewNumericDate(now.Add(tokenLife))}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(i.tokenKey)
}

func (i identity) verify(token string) (store.PlayerID, bool) {
	var claims jwt.RegisteredClaims
	if _, err := tokenParser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return i.tokenKey, nil }); err != nil {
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
	id, ok := s.identity.verify(httpd.Bearer(ctx.Header("Authorization")))
	if !ok {
		httpd.Unauthenticated(w)
		return
	}
	w.Header().Set("Cache-Control", "no-store") // a status can hold a seat key
	next(huma.WithValue(ctx, playerKey{}, id))
}

func requireSecret(secret string) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		httpd.Guard(secret, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { next(ctx) })).ServeHTTP(w, r)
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
