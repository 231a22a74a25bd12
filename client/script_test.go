package client_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// exchange is a request that the client must make next, and its answer. A status
// of zero cuts the connection.
type exchange struct {
	request string
	status  int
	body    string
}

const (
	enqueue = "PUT /v1/me/ticket"
	cancel  = "DELETE /v1/me/ticket"
	look    = "GET /v1/me/status"
)

var login = exchange{"POST /v1/login", 200, `{"player_id":"ann","token":"t"}`}

func poll(since int) string { return fmt.Sprintf("%s?since=%d&wait=15s", look, since) }

func is(request, state string, revision int, cause string) exchange {
	return exchange{request, 200, fmt.Sprintf(`{"state":%q,"revision":%d,"cause":%q}`, state, revision, cause)}
}

func matched(request string, revision int, room string) exchange {
	return exchange{request, 200, fmt.Sprintf(`{"state":"matched","revision":%d,"room":{"id":%q,"seat":1,"key":"key-%[2]s","websocket":"NODE"}}`, revision, room)}
}

func refuse(request string, status int, code string) exchange {
	return exchange{request, status, fmt.Sprintf(`{"code":%q,"detail":"no"}`, code)}
}

// stage is a scripted lobby and node, and a client of them.
type stage struct {
	*client.Client
	t      *testing.T
	ctx    context.Context
	mu     sync.Mutex
	script []exchange
	// visits has a function for each connection that the node is to get.
	visits   []func(node)
	statuses chan client.Status
	// news answers the polls of a room that follows the lobby.
	news chan exchange
}

func newStage(t *testing.T, script []exchange, visits ...func(node)) *stage {
	t.Parallel()
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	s := &stage{t: t, ctx: ctx, script: script, visits: visits, statuses: make(chan client.Status, 100), news: make(chan exchange, 100)}
	var serving sync.WaitGroup
	serving.Add(len(visits))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/play" {
			s.answer(w, r)
		} else if visit := shift(&s.mu, &s.visits); visit != nil {
			defer serving.Done()
			conn, _ := websocket.Accept(w, r, nil)
			defer conn.CloseNow() //nolint:errcheck // it may be closed already
			visit(node{s, conn})
		}
	}))
	t.Cleanup(func() {
		server.Close()
		if stop(); len(s.script)+len(s.visits) > 0 {
			t.Fatalf("never asked for: %v, and %d connections", s.script, len(s.visits))
		}
		serving.Wait()
	})
	s.Client, _ = client.New(client.Options{Lobby: server.URL + "/", OnStatus: func(status client.Status) { s.statuses <- status }})
	return s
}

func shift[T any](mu *sync.Mutex, list *[]T) (first T) {
	mu.Lock()
	defer mu.Unlock()
	if len(*list) > 0 {
		first, *list = (*list)[0], (*list)[1:]
	}
	return first
}

func (s *stage) answer(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("wait") == "30s" {
		s.tell(w, r)
		return
	}
	got := r.Method + " " + r.URL.String()
	s.mu.Lock()
	doubt := got == look && (len(s.script) == 0 || s.script[0].request != look)
	s.mu.Unlock()
	if doubt { // a room may ask at any time, and passes over an old revision
		reply(w, r, is(look, "idle", 0, ""))
		return
	}
	next := shift(&s.mu, &s.script)
	if got != next.request {
		s.t.Errorf("got %s, want %s", got, cmp.Or(next.request, "nothing more"))
		next.status = http.StatusTeapot
	}
	reply(w, r, next)
}

func (s *stage) tell(w http.ResponseWriter, r *http.Request) {
	select {
	case next := <-s.news:
		reply(w, r, next)
	case <-r.Context().Done():
	}
}

func reply(w http.ResponseWriter, r *http.Request, next exchange) {
	if next.status == 0 {
		panic(http.ErrAbortHandler)
	}
	if next.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(next.status)
	fmt.Fprint(w, strings.ReplaceAll(next.body, "NODE", "ws://"+r.Host+"/play"))
}

func (s *stage) play() *client.Room {
	s.t.Helper()
	room, err := s.Play(s.ctx, client.Ticket{Queue: "q"})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(room.Close)
	return room
}

func (s *stage) equal(got, want any) {
	s.t.Helper()
	if !reflect.DeepEqual(got, want) {
		s.t.Errorf("got %+v, want %+v", got, want)
	}
}

// node is the node's end of one connection.
type node struct {
	*stage
	conn *websocket.Conn
}

var start = wire.Start{Mode: wire.Relay, FrameRate: 15, Seed: 9, Seats: []wire.Seat{{PlayerID: "bob"}, {PlayerID: "ann", Team: 1}}}

func (n node) say(messages ...wire.Message) {
	for _, message := range messages {
		n.equal(n.conn.Write(context.Background(), websocket.MessageBinary, message.Append(nil)), nil)
	}
}

// ends says the End of a match that counts.
func (n node) ends(end wire.End) {
	n.say(end)
	n.news <- is("", "idle", 99, "finished")
}

// stays waits for the client to go.
func (n node) stays() {
	for err := error(nil); err == nil; {
		_, _, err = n.conn.Read(context.Background())
	}
}

func (n node) hear(messages ...wire.Message) {
	n.t.Helper()
	for _, want := range messages {
		_, data, _ := n.conn.Read(context.Background())
		got, _ := wire.Decode(data)
		n.equal(got, want)
	}
}

func join(room string, frames uint32) wire.Join {
	return wire.Join{Seat: 1, Frames: frames, Snapshot: frames == 0, Room: room, Key: "key-" + room}
}

// hosts is a visit in which the node takes a first Join, says these and waits for the client to go.
func hosts(room string, messages ...wire.Message) func(node) {
	return func(n node) {
		n.hear(join(room, 0))
		n.say(messages...)
		n.stays()
	}
}
