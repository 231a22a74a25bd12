package api

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestAStudiosAccountsCanReplaceDevices(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	jwks := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	defer jwks.Close()
	s := newSite(t)
	login := func(subject, audience string) *httptest.ResponseRecorder {
		claims := jwt.MapClaims{"iss": "studio", "aud": audience, "sub": subject, "exp": time.Now().Unix() + 300}
		token, _ := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(private)
		return s.as("POST /v1/login", `{"token": "`+token+`"}`)
	}
	restart := func() {
		_ = s.db.Close()
		s.start()
	}
	s.refused(login("a", "game"), 403, protocol.CodeLoginDisabled, "login.jwt")
	s.refused(s.as("POST /v1/login", `{}`), 422, protocol.CodeInvalidRequest, "device_id")
	s.configure = append(s.configure, func(c *config.Config) {
		c.Login = config.Login{JWT: config.JWT{URL: jwks.URL, Issuer: "studio", Audience: "game"}}
	})
	restart()

	s.refused(s.as("GET /v1/me", ""), 401, protocol.CodeUnauthenticated, "")
	s.refused(s.as("POST /v1/login", `{"device_id": "`+device+`"}`), 403, protocol.CodeLoginDisabled, "token")
	s.refused(login("a", "shop"), 401, protocol.CodeUnauthenticated, "audience")
	if decode[protocol.Session](s, login(device, "game")).PlayerID == s.session.PlayerID {
		t.Error("an account is the player of the device with the same name")
	}
	s.refused(s.as("GET /v1/admin/accounts/id%2F7", ""), 404, protocol.CodeUnknownPlayer, "")
	ahead := decode[protocol.Me](s, s.as("PUT /v1/admin/accounts/id%2F7", ""))
	s.session = decode[protocol.Session](s, login("id/7", "game"))
	if me := decode[protocol.Me](s, s.as("GET /v1/me", "")); me.PlayerID != ahead.PlayerID || me.Account != "id/7" {
		t.Errorf("the operator made %+v, and the login is %+v", ahead, me)
	}
	var session jwt.RegisteredClaims
	if _, _, err := tokenParser.ParseUnverified(s.session.Token, &session); err != nil || time.Until(session.ExpiresAt.Time) > minAccountSession {
		t.Errorf("the session ends at %v (%v)", session.ExpiresAt, err)
	}

	jwks.Close()
	restart()
	s.refused(login("id/7", "game"), 503, protocol.CodeUnavailable, "JWKS")
	decode[protocol.Me](s, s.as("GET /v1/me", ""))
}
