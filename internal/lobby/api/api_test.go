package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/lobby"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/lobby/store/sqlite"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

const (
	nodeSecret = "the secret of the nodes"
	adminToken = "the token of the operator"
	device     = "a-device-id-that-is-secret"
	goodTicket = `{"queue": "q", "hero_id": 1, "logic_version": 1}`
)

// site is the routes on a real store. No task runs, so a ticket stays where it is put.
type site struct {
	t              testing.TB
	path           string
	db             *sqlite.DB
	store          *store.Store
	players, admin *http.ServeMux
	session        protocol.Session
	log            bytes.Buffer
	commitFails    bool
	configure      []func(*config.Config)
}

type failingConn struct {
	store.Conn
	fails *bool
}

func (c failingConn) Commit() error {
	if *c.fails {
		return errors.New("disk I/O error")
	}
	return c.Conn.Commit()
}

func newSite(t testing.TB, configure ...func(*config.Config)) *site {
	s := &site{t: t, configure: configure, path: filepath.Join(t.TempDir(), "db")}
	s.start()
	t.Cleanup(func() { _ = s.db.Close() })
	s.session = s.login(device)
	return s
}

func (s *site) start() {
	var err error
	if s.db, err = sqlite.Open(s.path); err != nil {
		s.t.Fatal(err)
	}
	q := config.DefaultQueue("q", "relay")
	q.Heroes, q.Capacity = []int{1, 2}, 1
	log := slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c := config.Default(q)
	for _, change := range s.configure {
		change(&c)
	}
	words, _ := wordfilter.New([]string{"darn"}, nil)
	l := lobby.New(lobby.Options{
		Config: c, Logger: log,
		Database: store.Database{Writer: failingConn{s.db.Writer, &s.commitFails}, Readers: s.db.Readers, SoleWriter: true},
	})
	s.store, s.players, s.admin = l.Store(), httpd.NewMux(), httpd.NewMux()
	if err := Mount(s.t.Context(), s.players, s.admin, Options{Lobby: l, Nodes: httpd.Sharing(nodeSecret), AdminToken: adminToken, LoginsPerMinute: 5, Words: words, Logger: log}); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) login(device string) protocol.Session {
	return decode[protocol.Session](s, s.call(s.players, "POST /v1/login", "", `{"device_id": "`+device+`"}`))
}

func (s *site) call(mux http.Handler, route, token, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, strings.ReplaceAll(path, "ME", s.session.PlayerID), strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl -d has it
	mux.ServeHTTP(w, r)
	return w
}

// as makes a call at the right door with the right token.
func (s *site) as(route, body string) *httptest.ResponseRecorder {
	switch {
	case strings.Contains(route, "/v1/admin/"):
		return s.call(s.admin, route, adminToken, body)
	case strings.Contains(route, "/v1/nodes/"), strings.Contains(route, "/v1/rooms/"):
		return s.call(s.admin, route, nodeSecret, body)
	}
	return s.call(s.players, route, s.session.Token, body)
}

func decode[T any](s *site, w *httptest.ResponseRecorder) (value T) {
	s.t.Helper()
	if err := json.Unmarshal(w.Body.Bytes(), &value); err != nil || w.Code != http.StatusOK {
		s.t.Fatalf("got %d %s", w.Code, w.Body)
	}
	return value
}

func (s *site) refused(w *httptest.ResponseRecorder, status int, code protocol.Code, naming string) {
	s.t.Helper()
	var p protocol.Problem
	err := json.Unmarshal(w.Body.Bytes(), &p)
	if err != nil || w.Code != status || p.Status != status || p.Code != code || !strings.Contains(p.Detail, naming) ||
		w.Header().Get("Content-Type") != httpd.ProblemType {
		s.t.Errorf("got %d %s, want %d %s naming %q", w.Code, w.Body, status, code, naming)
	}
}

func TestInvalidRequestsNameTheirCause(t *testing.T) {
	s := newSite(t)
	const enqueue, heartbeat = "PUT /v1/me/ticket", "PUT /v1/nodes/a"
	for _, c := range []struct{ route, body, naming string }{
		{"POST /v1/login", `{"device_id": "short"}`, "device_id"},
		{"POST /v1/login", `{"device_id": "` + strings.Repeat("x", 129) + `"}`, "device_id"},
		{enqueue, ``, "required"},
		{enqueue, `{"queue": "q"`, "unexpected end"},
		{enqueue, `null`, "object"},
		{enqueue, `[]`, "object"},
		{enqueue, `{"queue": "q", "hero_id": 1}`, "logic_version"},
		{enqueue, `{"queue": "q", "hero_id": "1", "logic_version": 1}`, "hero_id"},
		{enqueue, `{"queue": "q", "hero_id": 1.5, "logic_version": 1}`, "hero_id"},
		{enqueue, `{"queue": "q", "hero_id": 3, "logic_version": 1}`, "hero_id 3"},
		{enqueue, `{"queue": "q", "hero_id": 1, "logic_version": 1e30}`, "logic_version"},
		{enqueue, `{"queue": "q", "hero_id": 1, "Logic_Version": 1}`, "logic_version"},
		{"GET /v1/me/status?since=x", ``, "since"},
		{"GET /v1/me/status?since=1&wait=20", ``, "wait"},
		{"PUT /v1/admin/players/ME/ratings/q", `{}`, "rating"},
		{"PUT /v1/admin/players/ME/ratings/q", `{"rating": 1e300}`, "limit"},
		{heartbeat, `{"url": "host:1", "instance": "i", "starts": 1}`, "url"},
		{heartbeat, `{"url": "http://h", "starts": 1}`, "instance"},
		{"PUT /v1/nodes/a%0Ab", `{"url": "http://h", "instance": "i", "starts": 1}`, "id"},
		{"POST /v1/rooms/r/result", `{"allocation_id": "a", "outcome": "won"}`, "outcome"},
	} {
		s.refused(s.as(c.route, c.body), 422, protocol.CodeInvalidRequest, c.naming)
	}
	s.refused(s.as(enqueue, goodTicket+strings.Repeat(" ", maxPlayerBody)), 413, protocol.CodeTooLarge, "4096")
	s.refused(s.as(enqueue, `{"queue": "<b>", "hero_id": 1, "logic_version": 1}`), 404, protocol.CodeUnknownQueue, "<b>")
	s.refused(s.as("PUT /v1/admin/players/ME/ratings/other", `{"rating": 1}`), 404, protocol.CodeUnknownQueue, "other")
	s.refused(s.as("GET /v1/admin/players/7", ``), 404, protocol.CodeUnknownPlayer, "")
	s.refused(s.as("GET /v1/admin/players/x'--", ``), 404, protocol.CodeUnknownPlayer, "")
	s.refused(s.as("POST /v1/rooms/r/result", `{"allocation_id": "a", "outcome": "void"}`), 409, protocol.CodeStaleAllocation, "unknown")
	s.refused(s.as("POST /v1/me/ticket", goodTicket), 405, protocol.CodeMethodNotAllowed, "POST")
	if !strings.Contains(s.log.String(), "route=report") {
		t.Error("an invalid result left no trace in the log")
	}
	if status := decode[protocol.Status](s, s.as("GET /v1/me/status", "")); status.Revision != 1 {
		t.Errorf("the player is now %+v", status)
	}
}

func TestEachRouteHasItsOwnDoorAndIsDocumented(t *testing.T) {
	s := newSite(t)
	type operation struct {
		Tags     []string
		Security []map[string]any
	}
	document := decode[struct {
		Paths map[string]map[string]operation
	}](s, s.call(s.players, "GET /openapi.json", "", ""))
	tokens := map[string]string{"player": s.session.Token, "operator": adminToken, "node": nodeSecret, "nobody": ""}
	routes := 0
	for path, methods := range document.Paths {
		for method, op := range methods {
			routes++
			route, door, otherDoor := strings.ToUpper(method)+" "+path, s.admin, s.players
			if op.Tags[0] == "player" {
				door, otherDoor = otherDoor, door
			}
			if path == "/v1/rooms/{room_id}/replay" {
				otherDoor = httpd.NewMux() // each listener has this path, with another method
			}
			s.refused(s.call(otherDoor, route, tokens[op.Tags[0]], "{}"), 404, protocol.CodeNotFound, "")
			for who, token := range tokens {
				if shut := s.call(door, route, token, "{}").Code == 401; shut != (who != op.Tags[0] && op.Security != nil) {
					t.Errorf("%s is shut to %s: %v", route, who, shut)
				}
			}
			if op.Security == nil && path != "/v1/login" {
				t.Errorf("%s needs no token", route)
			}
		}
	}
	if routes < 9 {
		t.Errorf("the document has only %d routes", routes)
	}
}

func TestTokensOutliveARestartAndNothingElsePasses(t *testing.T) {
	s := newSite(t)
	_ = s.db.Close()
	s.start()
	if me := decode[protocol.Me](s, s.as("GET /v1/me", "")); me.PlayerID != s.session.PlayerID || s.login(device).PlayerID != me.PlayerID {
		t.Errorf("the device is now %s", me.PlayerID)
	}

	claims := jwt.RegisteredClaims{Subject: s.session.PlayerID, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, claims).SignedString(jwt.UnsafeAllowNoneSignatureType)
	keys, _ := loadIdentity(t.Context(), s.store)
	id, _ := store.ParsePlayerID(s.session.PlayerID)
	expired, _ := keys.issue(id, time.Now().Add(-time.Minute), false)
	stranger, _ := keys.issue(7, time.Now().Add(time.Hour), false)
	for _, token := range []string{unsigned, expired, stranger, newSite(t).session.Token} {
		s.refused(s.call(s.players, "GET /v1/me", token, ""), 401, protocol.CodeUnauthenticated, "")
	}
}

func TestTheRatingComesFromTheServer(t *testing.T) {
	s := newSite(t)
	decode[protocol.Rating](s, s.as("PUT /v1/admin/players/ME/ratings/q", `{"rating": 1234.5}`))
	decode[protocol.Status](s, s.as("PUT /v1/me/ticket", "\ufeff"+`{"queue": "q", "hero_id": 1.0, "logic_version": 1, "Logic_Version": -1, "rating": 3000}`))
	var onTicket float64
	err := s.db.Writer.Query(`SELECT rating FROM players WHERE hero_id = 1 AND logic_version = 1`, nil, func(row store.Scanner) error { return row.Scan(&onTicket) })
	found := decode[whereabouts](s, s.as("GET /v1/admin/players/ME", ""))
	if err != nil || onTicket != 1234.5 || found.State != protocol.Queued || len(found.History) != 2 || found.Ratings["q"].Rating != 1234.5 {
		t.Errorf("the ticket has %v (%v), and the operator sees %+v", onTicket, err, found)
	}
	s.refused(s.call(s.players, "PUT /v1/me/ticket", s.login(device+"2").Token, goodTicket), 503, protocol.CodeQueueFull, "limit of 1")
}

func TestAFailedCommitIs503AndSecretsStayOutOfSight(t *testing.T) {
	s := newSite(t)
	queued := decode[protocol.Status](s, s.as("PUT /v1/me/ticket", goodTicket))
	s.commitFails = true
	w := s.as("DELETE /v1/me/ticket", "")
	s.refused(w, 503, protocol.CodeUnavailable, "store")
	if now := decode[protocol.Status](s, s.as("GET /v1/me/status", "")); now.Revision != queued.Revision || w.Header().Get("Retry-After") == "" {
		t.Errorf("the status is %+v, and the headers were %v", now, w.Header())
	}

	s.commitFails = true
	s.refused(s.as("DELETE /v1/me/ticket", ""), 503, protocol.CodeUnavailable, "store")
	if n := strings.Count(s.log.String(), `level=WARN msg="requests get 503"`); n != 1 {
		t.Errorf("the log gives the cause %d times, want once", n)
	}

	seen := s.log.String() + s.as("POST /v1/login", `{"device_id": "`+device+`"`).Body.String()
	for _, name := range []string{s.path, s.path + "-wal"} {
		_ = s.db.Close()
		data, _ := os.ReadFile(name)
		seen += string(data)
	}
	if !strings.Contains(seen, "disk I/O error") || strings.Contains(seen, device) || strings.Contains(seen, s.session.Token) {
		t.Error("the log lacks the cause, or a log, an error or the store holds a secret")
	}
}

func TestLoginsAreLimitedByAddress(t *testing.T) {
	s := newSite(t)
	for range 4 {
		s.login(device)
	}
	w := s.as("POST /v1/login", `{"device_id": "`+device+`"}`)
	if s.refused(w, 429, protocol.CodeRateLimited, "5 logins"); w.Header().Get("Retry-After") != "12" {
		t.Errorf("headers: %v", w.Header())
	}
}

func TestALongPollEndsWithItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		for query, want := range map[string]time.Duration{
			"": 0, "since=7": 0, "since=1&wait=0s": 0, "since=1": 20 * time.Second, "since=1&wait=3s": 3 * time.Second, "since=1&wait=9h": protocol.MaxWait,
		} {
			start := time.Now()
			if status := decode[protocol.Status](s, s.as("GET /v1/me/status?"+query, "")); status.State != protocol.Idle || time.Since(start) != want {
				t.Errorf("%q gave %+v after %v, want %v", query, status, time.Since(start), want)
			}
		}
	})
}

func FuzzBodies(f *testing.F) {
	f.Add(goodTicket)
	f.Add(`{"url": "http://h", "instance": "i", "starts": 1, "allocations": ["x"], "left": [{"allocation_id": "x", "player_id": "1"}]}`)
	f.Add(`{"allocation_id": "a", "outcome": "finished", "ranks": [1, 2], "rating": -5}`)
	s := newSite(f)
	f.Fuzz(func(t *testing.T, body string) {
		for _, route := range []string{"PUT /v1/me/ticket", "PUT /v1/nodes/a", "POST /v1/rooms/r/result", "PUT /v1/admin/players/ME/ratings/q"} {
			if w := s.as(route, body); w.Code >= 500 || !json.Valid(w.Body.Bytes()) {
				t.Errorf("%s: %d %s", route, w.Code, w.Body)
			}
		}
	})
}
