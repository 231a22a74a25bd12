// Package account checks the JWTs of a studio's own accounts against the keys at its JWKS URL.
// Which player an account is, is left to the store.
package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"github.com/skirmish/skirmish/internal/config"
)

const (
	// leeway allows for the issuer's clock.
	leeway = time.Minute
	// maxSubject is OpenID Connect's limit, in bytes.
	maxSubject = 255
)

var (
	// ErrInvalid wraps whatever is wrong with a token.
	ErrInvalid = errors.New("the account's token is refused")
	// ErrNoKeys means that the token could not be judged. The log has the cause.
	ErrNoKeys = errors.New("the lobby cannot read the studio's JWKS just now; try again")
)

// Verifier is safe for concurrent use.
type Verifier struct {
	parser *jwt.Parser
	keys   *keyring
}

// NewVerifier fetches nothing yet, so a lobby starts while the studio's server is down.
func NewVerifier(c config.JWT, now func() time.Time, log *slog.Logger) *Verifier {
	if len(c.Algorithms) == 0 {
		c.Algorithms = config.PublicKeyAlgorithms
	}
	return &Verifier{
		keys: &keyring{url: c.URL, now: now, log: log, gap: fetchGap},
		parser: jwt.NewParser(jwt.WithValidMethods(c.Algorithms), jwt.WithIssuer(c.Issuer), jwt.WithAudience(c.Audience),
			jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithTimeFunc(now)),
	}
}

// Verify returns whose token it is, and when it expires.
func (v *Verifier) Verify(ctx context.Context, token string) (subject string, expiry time.Time, err error) {
	var claims jwt.RegisteredClaims
	_, err = v.parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		id, _ := t.Header["kid"].(string)
		keys, err := v.keys.find(ctx, id, t.Method.Alg())
		return jwt.VerificationKeySet{Keys: keys}, err
	})
	if errors.Is(err, ErrNoKeys) {
		return "", expiry, ErrNoKeys
	}
	if err == nil {
		err = CheckSubject(claims.Subject)
	}
	if err != nil {
		return "", expiry, fmt.Errorf("%w: %.300s", ErrInvalid, err.Error())
	}
	return claims.Subject, claims.ExpiresAt.Time, nil
}

// CheckSubject says why a text cannot name an account.
func CheckSubject(subject string) error {
	if subject == "" || len(subject) > maxSubject || !utf8.ValidString(subject) || strings.ContainsFunc(subject, unicode.IsControl) {
		return fmt.Errorf("sub must be text of 1 to %d bytes", maxSubject)
	}
	return nil
}
