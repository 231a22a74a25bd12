package httpd

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/certs/certstest"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestRefusalsAreSpokenInWhatTheClientSpeaks(t *testing.T) {
	authority, roots := certstest.NewAuthority(t), x509.NewCertPool()
	roots.AppendCertsFromPEM(authority.PEM)
	pair, err := tls.X509KeyPair(authority.Issue("host"))
	if err != nil {
		t.Fatal(err)
	}
	secure := func(l *Listener) { l.TLS = &tls.Config{Certificates: []tls.Certificate{pair}} }
	client := &tls.Config{RootCAs: roots, ServerName: "host"}

	listener := serve(t, Limits{Connections: 1}, time.Minute, secure)
	for _, want := range []int{http.StatusOK, http.StatusServiceUnavailable} {
		if status, _ := exchange(t, tls.Client(dial(t, listener), client), request); status != want {
			t.Errorf("got %d, want %d", status, want)
		}
	}
	listener = serve(t, Limits{Connections: 1}, time.Minute, secure)
	if status, code := exchange(t, dial(t, listener), request); status != http.StatusBadRequest || code != protocol.CodeTLSRequired {
		t.Errorf("plain HTTP got %d %s", status, code)
	}
}
