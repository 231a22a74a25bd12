package httpd

import (
	"context"
	"net"
	"net/http"
	"slices"
	"time"
)

// peerIdleTimeout is below the servers' own, so that no call is sent down a connection that is closing.
const peerIdleTimeout = 30 * time.Second

// Peers is how lobbies and nodes know each other.
type Peers struct {
	// Secrets returns those that are accepted now. The first is the one that is sent.
	Secrets func() []string
	// DialTLS opens the connections to https:// URLs. Nil believes the system's authorities.
	DialTLS func(ctx context.Context, network, address string) (net.Conn, error)
}

// Sharing returns peers whose secrets never change.
func Sharing(secrets ...string) Peers { return Peers{Secrets: func() []string { return secrets }} }

// Guard lets only requests that bear one of the secrets reach next.
func (p Peers) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := Bearer(r.Header.Get("Authorization"))
		if !slices.ContainsFunc(p.Secrets(), func(secret string) bool { return SameSecret(given, secret) }) {
			Unauthenticated(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Client returns one that sends the secret, and so follows no redirect and uses no proxy.
func (p Peers) Client(idlePerHost int) *http.Client {
	return &http.Client{
		Transport: bearing{p, &http.Transport{
			DialTLSContext: p.DialTLS, MaxIdleConnsPerHost: idlePerHost, IdleConnTimeout: peerIdleTimeout, DisableCompression: true,
		}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type bearing struct {
	peers Peers
	*http.Transport
}

func (b bearing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.peers.Secrets()[0])
	return b.Transport.RoundTrip(r)
}
