package httpd

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/internal/protocol"
)

const request = "GET /healthz HTTP/1.1\r\nHost: h\r\n\r\n"

func newOperations(ready bool) http.Handler {
	mux := NewMux()
	Operations{Ready: func() bool { return ready }, Metrics: prometheus.NewRegistry(), AdminToken: "the admin token"}.Mount(mux)
	return mux
}

func serve(t *testing.T, limits Limits, readTimeout time.Duration, prepare ...func(*Listener)) *Listener {
	listener, err := Listen("127.0.0.1:0", limits)
	if err != nil {
		t.Fatal(err)
	}
	listener.readTimeout = readTimeout
	for _, step := range prepare {
		step(listener)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, listener, newOperations(true), slog.New(slog.DiscardHandler)) }()
	t.Cleanup(func() {
		if stop(); <-ended != nil {
			t.Error("the server failed")
		}
	})
	return listener
}

func dial(t *testing.T, listener *Listener) net.Conn {
	c, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	_ = c.SetDeadline(time.Now().Add(time.Minute))
	return c
}

func exchange(t *testing.T, c net.Conn, text string) (int, protocol.Code) {
	t.Helper()
	_, _ = io.WriteString(c, text)
	response, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var problem protocol.Problem
	_ = json.NewDecoder(response.Body).Decode(&problem)
	return response.StatusCode, problem.Code
}

func TestSlowHeadersAreAnswered(t *testing.T) {
	c := dial(t, serve(t, Limits{Connections: 10}, 300*time.Millisecond))
	if status, code := exchange(t, c, "GET /healthz HTTP/1.1\r\nHost:"); status != http.StatusRequestTimeout || code != protocol.CodeTimeout {
		t.Errorf("got %d %s", status, code)
	}
}

func TestHugeHeadersAreRefused(t *testing.T) {
	c := dial(t, serve(t, Limits{Connections: 10}, time.Minute))
	if status, _ := exchange(t, c, "GET / HTTP/1.1\r\nHost: "+strings.Repeat("h", 2*maxHeaderBytes)+"\r\n\r\n"); status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("got %d", status)
	}
}

func TestAConnectionTooManyIsToldSo(t *testing.T) {
	listener := serve(t, Limits{Connections: 2, PerAddress: 1}, time.Minute)
	first, second := dial(t, listener), dial(t, listener)
	for _, c := range []net.Conn{first, second} {
		if status, _ := exchange(t, c, request); status != http.StatusOK {
			t.Fatalf("loopback got %d", status)
		}
	}
	if status, code := exchange(t, dial(t, listener), request); status != http.StatusServiceUnavailable || code != protocol.CodeUnavailable {
		t.Errorf("got %d %s", status, code)
	}
	exchange(t, first, "GET /healthz HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n")
	_, _ = io.Copy(io.Discard, first) // until the server has closed it
	if status, _ := exchange(t, dial(t, listener), request); status != http.StatusOK {
		t.Errorf("got %d after a connection closed", status)
	}
}

func TestOneAddressCannotTakeEveryConnection(t *testing.T) {
	listener := &Listener{limits: Limits{Connections: 10, PerAddress: 1}, byAddress: map[netip.Addr]int{}}
	a, b := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
	if listener.admit(a) != nil || listener.admit(b) != nil || listener.admit(a).Code != protocol.CodeRateLimited {
		t.Error("only the second connection from one address should be refused")
	}
	if listener.release(a); len(listener.byAddress) != 1 || listener.admit(a) != nil {
		t.Error("a closed connection still counts")
	}
}

func TestOrigin(t *testing.T) {
	for _, c := range []struct{ proxies, peer, forwarded, want string }{
		{"", "192.0.2.1:1", "", "192.0.2.1"},
		{"", "192.0.2.1:1", "127.0.0.1", "192.0.2.1"},
		{"", "[::ffff:192.0.2.1]:1", "", "192.0.2.1"},
		{"", "[2001:db8:0:1:2:3:4:5]:1", "", "2001:db8:0:1::"},
		{"", "127.0.0.1:1", "192.0.2.1", "invalid IP"},
		{"127.0.0.1", "127.0.0.1:1", "", "invalid IP"},
		{"127.0.0.1", "127.0.0.1:1", "127.0.0.1, 192.0.2.1:555", "192.0.2.1"},
		{"127.0.0.1 198.51.100.0/24", "127.0.0.1:1", "192.0.2.9, 192.0.2.1, 198.51.100.7", "192.0.2.1"},
	} {
		proxies, err := ParseProxies(strings.Fields(c.proxies))
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}
		if got := proxies.Origin(r).String(); got != c.want || err != nil {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	if _, err := ParseProxies([]string{"proxy.example"}); err == nil {
		t.Error("a host name was taken for a network")
	}
}

func TestRateLimit(t *testing.T) {
	limit, now, a := NewRateLimit(3), time.Unix(1e9, 0), netip.MustParseAddr("192.0.2.1")
	allowed := func(origin netip.Addr) (n int) {
		for n < 10 && limit.Allow(origin, now) {
			n++
		}
		return n
	}
	if got := [3]int{allowed(a), allowed(a.Next()), allowed(netip.Addr{})}; got != [3]int{3, 3, 10} {
		t.Errorf("at first: %v", got)
	}
	for i := range 6 { // across two generations
		if now = now.Add(21 * time.Second); allowed(a) != 1 {
			t.Errorf("step %d did not allow exactly one", i)
		}
	}
	if len(limit.current)+len(limit.previous) > 2 || limit.previous[a.Next()] != nil {
		t.Error("an idle address is still remembered")
	}
}

func TestOperations(t *testing.T) {
	for _, c := range []struct {
		ready               bool
		method, path, token string
		want                int
	}{
		{false, "GET", "/healthz", "", 200}, {false, "GET", "/readyz", "", 503}, {true, "GET", "/readyz", "", 200},
		{true, "GET", "/metrics", "", 200}, {true, "POST", "/metrics", "", 405}, {true, "GET", "/nothing", "", 404},
		{true, "GET", "/debug/pprof/heap", "", 401}, {true, "GET", "/debug/pprof/heap", "the admin toke", 401},
		{true, "GET", "/debug/pprof/heap", "the admin token", 200},
	} {
		r, w := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		r.Header.Set("Authorization", "bearer "+c.token)
		newOperations(c.ready).ServeHTTP(w, r)
		if w.Code != c.want || (c.want >= 400) != (w.Header().Get("Content-Type") == ProblemType) {
			t.Errorf("%+v: got %d as %s", c, w.Code, w.Header().Get("Content-Type"))
		}
	}
	if SameSecret("", "") {
		t.Error("an unset secret opens its door")
	}
}
