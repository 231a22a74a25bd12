package httpd

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Bearer returns the token of an Authorization header, or "" if it has none.
func Bearer(authorization string) string {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// SameSecret compares in constant time. Hashing first hides the length too.
// An empty secret matches nothing.
func SameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}

// Unauthenticated answers 401.
func Unauthenticated(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	Refuse(w, http.StatusUnauthorized, protocol.CodeUnauthenticated, "the bearer token is missing, wrong or expired")
}

// Guard lets only requests that bear the secret reach next.
func Guard(secret string, next http.Handler) http.Handler { return Sharing(secret).Guard(next) }
