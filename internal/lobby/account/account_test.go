package account

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"

	"github.com/skirmish/skirmish/internal/config"
)

type signer struct {
	id     string
	method jwt.SigningMethod
	key    any
}

func newSigner(id string) signer {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return signer{id, jwt.SigningMethodES256, key}
}

// studio is an account server on loopback, and a verifier whose clock the test moves.
type studio struct {
	*testing.T
	*Verifier
	server          *httptest.Server
	document        atomic.Value
	fetches, passed atomic.Int64
}

func newStudio(t *testing.T, algorithms ...string) *studio {
	s := &studio{T: t}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.fetches.Add(1)
		fmt.Fprint(w, s.document.Load())
	}))
	t.Cleanup(s.server.Close)
	s.Verifier = NewVerifier(config.JWT{URL: s.server.URL, Issuer: "studio", Audience: "game", Algorithms: algorithms}, s.now, slog.New(slog.DiscardHandler))
	s.keys.gap = 0
	return s
}

func (s *studio) now() time.Time { return time.Unix(1_900_000_000, s.passed.Load()) }

func (s *studio) publish(signers ...signer) {
	keys := []any{map[string]any{"kty": "of the future"}, map[string]any{"kty": "oct", "kid": "shared", "k": "c2VjcmV0"}}
	for _, signer := range signers {
		key, err := jwkset.NewJWKFromKey(signer.key.(crypto.Signer).Public(), jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: signer.id}})
		if err != nil {
			s.Fatal(err)
		}
		keys = append(keys, key.Marshal())
	}
	document, _ := json.Marshal(map[string]any{"keys": keys})
	s.document.Store(string(document))
}

// try verifies a good token with some claims changed, and wants that error.
func (s *studio) try(by signer, changes jwt.MapClaims, want error, naming string) {
	s.Helper()
	claims := jwt.MapClaims{"iss": "studio", "aud": []string{"shop", "game"}, "sub": "auth|7", "exp": s.now().Unix() + 60}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(by.method, claims)
	token.Header["kid"] = by.id
	text, _ := token.SignedString(by.key)
	subject, _, err := s.Verify(s.Context(), text)
	if !errors.Is(err, want) || !strings.Contains(fmt.Sprint(err), naming) || (subject == "auth|7") != (want == nil) {
		s.Errorf("key %q with %v gives %q, %v; want %v naming %q", by.id, changes, subject, err, want, naming)
	}
}

func TestEachKindOfKeyAndEachClaim(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	_, edKey, _ := ed25519.GenerateKey(rand.Reader)
	s, key := newStudio(t, "ES256", "RS256", "EdDSA"), newSigner("ec")
	good := []signer{key, {"rsa", jwt.SigningMethodRS256, rsaKey}, {"ed", jwt.SigningMethodEdDSA, edKey}}
	s.publish(good...)
	for _, by := range append(good, signer{"", jwt.SigningMethodEdDSA, edKey}) {
		s.try(by, nil, nil, "")
	}
	now := s.now().Unix()
	s.try(key, jwt.MapClaims{"aud": "game", "exp": now - 30}, nil, "")
	for naming, claims := range map[string]jwt.MapClaims{
		"issuer": {"iss": "another"}, "iss claim": {"iss": nil}, "audience": {"aud": "shop"}, "aud claim": {"aud": nil},
		"expired": {"exp": now - 61}, "exp claim": {"exp": nil}, "not valid yet": {"nbf": now + 61},
		"sub must": {"sub": nil}, "255": {"sub": strings.Repeat("x", 256)},
	} {
		s.try(key, claims, ErrInvalid, naming)
	}
	s.try(newSigner("ec"), nil, ErrInvalid, "signature")
	s.try(signer{"rsa", jwt.SigningMethodPS256, rsaKey}, nil, ErrInvalid, "PS256")
	if n := s.fetches.Load(); n != 1 {
		t.Errorf("%d fetches", n)
	}

	s = newStudio(t)
	s.publish(good...)
	s.try(signer{"rsa", jwt.SigningMethodPS256, rsaKey}, nil, nil, "")
	s.try(signer{"shared", jwt.SigningMethodHS256, []byte("secret")}, nil, ErrInvalid, "HS256")
	s.try(signer{"ec", jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType}, nil, ErrInvalid, "none")
}

func TestANewKeyWorksAtOnceAndAWithdrawnOneStops(t *testing.T) {
	s, old, next := newStudio(t), newSigner("old"), newSigner("next")
	s.publish(old)
	s.try(old, nil, nil, "")
	s.try(next, nil, ErrInvalid, `no key "next"`)
	s.publish(old, next)
	s.try(next, nil, nil, "")
	s.try(old, nil, nil, "")
	s.publish(next)
	s.passed.Add(int64(freshFor))
	s.try(old, nil, ErrInvalid, `no key "old"`)
	s.try(next, nil, nil, "")
}

func TestKnownKeysOutliveAnOutageForADay(t *testing.T) {
	s, key := newStudio(t), newSigner("a")
	for _, broken := range []string{"<html>", `{"issuer": "the discovery document"}`, `{"keys": []}` + strings.Repeat(" ", maxDocument)} {
		s.document.Store(broken)
		s.try(key, nil, ErrNoKeys, "")
	}
	s.publish(key)
	s.try(key, nil, nil, "")

	s.server.Close()
	s.passed.Add(int64(usableFor - time.Second))
	s.try(key, nil, nil, "")
	s.try(key, nil, nil, "")
	s.try(newSigner("b"), nil, ErrNoKeys, "")
	s.passed.Add(int64(time.Second))
	s.try(key, nil, ErrNoKeys, "")
}

func TestUnknownKeysShareTheirFetches(t *testing.T) {
	s, stranger := newStudio(t), newSigner("stranger")
	s.keys.gap = 200 * time.Millisecond
	s.publish()
	start := time.Now()
	var logins sync.WaitGroup
	for range 50 {
		logins.Go(func() { s.try(stranger, nil, ErrInvalid, "no key") })
	}
	logins.Wait()
	s.try(stranger, nil, ErrInvalid, "no key")
	if n, took := s.fetches.Load(), time.Since(start); n > 1+int64(took/s.keys.gap) {
		t.Errorf("%d fetches in %v", n, took)
	}
}
