package node

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

const (
	secret   = "a secret of the node tests"
	patience = 20 * time.Second
)

// fakeLobby answers heartbeats and results as a test tells it to.
type fakeLobby struct {
	*httptest.Server
	mu       sync.Mutex
	activate bool
	drop     []string
	refusal  *protocol.Problem // for every call, if set
	refused  int               // results
	beat     protocol.Heartbeat
	left     []protocol.Leaver
	results  map[string]protocol.Result // by room
	vault    vault
	// vet, if set, returns the status with which to refuse a result, or zero.
	vet func(room string, result protocol.Result) (status int)
	// uploads answers each replay, if set.
	uploads func(w http.ResponseWriter, r *http.Request)
}

func newFakeLobby(t *testing.T) *fakeLobby {
	l := &fakeLobby{results: map[string]protocol.Result{}}
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /v1/nodes/n1", func(w http.ResponseWriter, r *http.Request) {
		l.beat = protocol.Heartbeat{}
		_ = json.NewDecoder(r.Body).Decode(&l.beat)
		if !l.refuse(w) {
			l.left = append(l.left, l.beat.Left...)
			lease := protocol.Lease{LeaseMS: 200, Drop: l.drop}
			if l.activate {
				lease.Active = l.beat.Allocations
			}
			answer(w, lease)
		}
	})
	mux.HandleFunc("POST /v1/rooms/{id}/result", func(w http.ResponseWriter, r *http.Request) {
		var result protocol.Result
		_ = json.NewDecoder(r.Body).Decode(&result)
		switch room := r.PathValue("id"); {
		case l.refuse(w):
			l.refused++
		case l.vet != nil && l.vet(room, result) != 0:
			w.WriteHeader(l.vet(room, result))
		default:
			l.results[room] = result
		}
	})
	l.serveCheckpoints(mux)
	l.Server = httptest.NewServer(httpd.Guard(secret, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var uploads http.HandlerFunc
		if l.with(func() { uploads = l.uploads }); !strings.HasSuffix(r.URL.Path, "/replay") {
			l.with(func() { mux.ServeHTTP(w, r) })
		} else if uploads != nil {
			uploads(w, r)
		}
	})))
	t.Cleanup(l.Close)
	return l
}

func (l *fakeLobby) refuse(w http.ResponseWriter) bool {
	if l.refusal != nil {
		httpd.Refuse(w, l.refusal.Status, l.refusal.Code, "no")
	}
	return l.refusal != nil
}

func (l *fakeLobby) with(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

// await waits for a condition, which is checked under the lobby's lock.
func (l *fakeLobby) await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	poll, deadline := time.Tick(2*time.Millisecond), time.Now().Add(patience)
	for met := false; !met; <-poll {
		if l.with(func() { met = condition() }); !met && time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (l *fakeLobby) result(t *testing.T, room string) (result protocol.Result) {
	t.Helper()
	l.await(t, "the result of "+room, func() (ok bool) { result, ok = l.results[room]; return ok })
	return result
}

// rig is a real node on real sockets.
type rig struct {
	*Node
	t       *testing.T
	fake    *fakeLobby
	players *httptest.Server
	options Options
	logs    lockedBuffer
	stop    func()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) has(text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Contains(b.text.String(), text)
}

// prepare makes a node that does not run yet.
func prepare(t *testing.T, fake *fakeLobby, adjust ...func(*Options)) *rig {
	r := &rig{t: t, fake: fake}
	r.options = Options{
		ID: "n1", DataDir: t.TempDir(), LobbyURL: fake.URL, AdminURL: "http://127.0.0.1:1", Peers: httpd.Sharing(secret),
		Entry:   protocol.Entry{WebSocket: "ws://advertised" + PlayPath},
		UDP:     loopbackUDP(t),
		Games:   []game.Definition{game.Relay("relay", game.FrameRate(100))},
		Logger:  slog.New(slog.NewTextHandler(&r.logs, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Metrics: prometheus.NewRegistry(),
	}
	for _, f := range adjust {
		f(&r.options)
	}
	var err error
	if r.Node, err = New(r.options); err != nil {
		t.Fatal(err)
	}
	return r
}

func start(t *testing.T, adjust ...func(*Options)) *rig {
	t.Parallel()
	return prepare(t, newFakeLobby(t), adjust...).run()
}

func (r *rig) run() *rig {
	r.players = httptest.NewUnstartedServer(r.PlayerHandler())
	r.players.Config.ReadTimeout, r.players.Config.WriteTimeout = time.Second, time.Second
	r.players.Start()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- r.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.t.Error(err)
		}
		r.players.Close()
		if r.logs.has("key-of") || r.logs.has(secret) {
			r.t.Error("a secret was logged")
		}
	})
	r.t.Cleanup(r.stop)
	return r
}

// admin makes one of the lobby's calls. A string body is sent as it is.
func (r *rig) admin(method, path string, body any) (status int, reply string) {
	content, _ := json.Marshal(body)
	if text, ok := body.(string); ok {
		content = []byte(text)
	}
	request, response := httptest.NewRequest(method, path, bytes.NewReader(content)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+secret)
	r.AdminHandler().ServeHTTP(response, request)
	return response.Code, response.Body.String()
}

func (r *rig) expectAdmin(method, path string, body any, wantStatus int, want string) {
	r.t.Helper()
	if status, reply := r.admin(method, path, body); status != wantStatus || !strings.Contains(reply, want) {
		r.t.Fatalf("%s %s = %d %s, want %d with %s", method, path, status, reply, wantStatus, want)
	}
}

func key(room string, seat int) string { return fmt.Sprint("key-of-", room, seat) }

func (r *rig) creation(room string, teams ...int) protocol.Create {
	var capacity protocol.Capacity
	_, reply := r.admin("GET", "/v1/capacity", nil)
	_ = json.Unmarshal([]byte(reply), &capacity)
	create := protocol.Create{RoomID: room, Stamp: capacity.Stamp, Game: "relay", LogicVersion: 1, Seed: 42}
	for seat, team := range teams {
		create.Seats = append(create.Seats, protocol.Seat{PlayerID: fmt.Sprint("p", seat), Team: team, HeroID: 1, Key: key(room, seat)})
	}
	return create
}

// allocate creates a room under the allocation id "a-" + room.
func (r *rig) allocate(room string, teams ...int) {
	r.t.Helper()
	r.expectAdmin("PUT", "/v1/allocations/a-"+room, r.creation(room, teams...), 200, "ws://advertised")
}

// match creates a room and starts its match.
func (r *rig) match(room string, teams ...int) (players []*player) {
	r.t.Helper()
	r.allocate(room, teams...)
	for seat := range teams {
		players = append(players, r.join(room, seat, 0))
	}
	for _, p := range players {
		await[wire.Start](p)
	}
	return players
}

// metric returns the first series of that name or, given one, the series with that label value.
func (r *rig) metric(name string, label ...string) float64 {
	families, _ := r.options.Metrics.(*prometheus.Registry).Gather()
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() != "skirmish_node_"+name || len(label) > 0 && m.GetLabel()[0].GetValue() != label[0] {
				continue
			}
			return m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return -1
}

// player speaks the room protocol on a bare WebSocket, or else on rudp.
type player struct {
	t *testing.T
	*websocket.Conn
	udp   *rudp.Conn
	inbox chan []byte
}

func (r *rig) dial() *player {
	r.t.Helper()
	conn, _, err := websocket.Dial(r.t.Context(), r.players.URL+PlayPath, nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	return &player{t: r.t, Conn: conn}
}

func (r *rig) join(room string, seat int, frames uint32) *player {
	return r.dial().send(wire.Join{Room: room, Seat: seat, Key: key(room, seat), Frames: frames})
}

func (p *player) send(messages ...wire.Message) *player {
	p.t.Helper()
	for _, message := range messages {
		if data := message.Append(nil); p.udp != nil {
			equal(p.t, p.udp.Send(wire.ChannelOf[rudp.Channel](data), data), nil)
		} else {
			equal(p.t, p.Write(p.t.Context(), websocket.MessageBinary, data), nil)
		}
	}
	return p
}

func (p *player) next() (wire.Message, error) {
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	data, err := p.read(ctx)
	if ctx.Err() != nil {
		p.t.Fatal("gave up waiting for a message")
	}
	if err != nil {
		return nil, io.EOF
	}
	return wire.Decode(data)
}

func (p *player) read(ctx context.Context) ([]byte, error) {
	if p.udp == nil {
		_, data, err := p.Read(ctx)
		return data, err
	}
	select {
	case data, open := <-p.inbox:
		if open {
			return data, nil
		}
	case <-ctx.Done():
	}
	return nil, io.EOF
}

// await skips to the next message of one type.
func await[M wire.Message](p *player) M {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		message, err := p.next()
		if m, ok := message.(M); ok {
			return m
		}
		if err != nil || time.Now().After(deadline) {
			p.t.Fatalf("no %T came: %v", *new(M), err)
		}
	}
}

// awaitEvent returns the frames up to the first with an event of that kind.
func (p *player) awaitEvent(kind wire.EventKind) (frames []wire.Frame) {
	p.t.Helper()
	for len(frames) < 2000 {
		frame := await[wire.Frame](p)
		if frames = append(frames, frame); slices.ContainsFunc(frame.Events, func(e wire.Event) bool { return e.Kind == kind }) {
			return frames
		}
	}
	p.t.Fatalf("no event of kind %d came", kind)
	return nil
}
