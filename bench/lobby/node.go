package lobby

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/skirmish/skirmish/bench/stock"
	"github.com/skirmish/skirmish/internal/protocol"
)

// node speaks the node protocol and runs no game: a match is won, by the toss of its id, as soon as both players know of it.
type node struct {
	lobby *server
	mu    sync.Mutex
	rooms map[string]*room
}

type room struct {
	allocation string
	joined     int
}

func newNode(lobby *server) *node { return &node{lobby: lobby, rooms: map[string]*room{}} }

func (n *node) run(ctx context.Context) error {
	mux, entry := http.NewServeMux(), protocol.Entry{WebSocket: "ws://127.0.0.1/"}
	mux.HandleFunc("GET /v1/capacity", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(protocol.Capacity{
			Accepting: true, ActiveRooms: len(n.allocations()), MaxRooms: protocol.MaxNodeRooms, Games: protocol.Games{{Name: "relay"}},
		})
	})
	mux.HandleFunc("PUT /v1/allocations/{id}", func(w http.ResponseWriter, r *http.Request) {
		var create protocol.Create
		if json.NewDecoder(r.Body).Decode(&create) == nil {
			n.mu.Lock()
			n.rooms[create.RoomID] = &room{allocation: r.PathValue("id")}
			n.mu.Unlock()
			_ = json.NewEncoder(w).Encode(entry)
		}
	})
	// The lobby asks only about rooms that are newer than a heartbeat's list.
	mux.HandleFunc("POST /v1/allocations/{id}/confirm", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(protocol.Confirmation{State: protocol.Created, Entry: entry})
	})
	listener := httptest.NewServer(mux)
	defer listener.Close()

	for tick := time.Tick(time.Second); ; <-tick {
		beat := protocol.Heartbeat{URL: listener.URL, Instance: "bench", Allocations: n.allocations()}
		if _, err := n.lobby.call(ctx, http.MethodPut, n.lobby.Admin+"/v1/nodes/bench", stock.Secret, beat, nil); err != nil {
			return err
		}
	}
}

func (n *node) allocations() (ids []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.rooms {
		ids = append(ids, r.allocation)
	}
	return ids
}

func (n *node) join(ctx context.Context, id string) error {
	n.mu.Lock()
	r := n.rooms[id]
	r.joined++
	last := r.joined == 2
	n.mu.Unlock()
	if !last {
		return nil
	}
	ranks := [][]int{{1, 2}, {2, 1}}[crc32.ChecksumIEEE([]byte(id))%2]
	result := protocol.Result{AllocationID: r.allocation, Outcome: protocol.Finished, Ranks: ranks}
	_, err := n.lobby.call(ctx, http.MethodPost, n.lobby.Admin+"/v1/rooms/"+id+"/result", stock.Secret, result, nil)
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.rooms, id)
	return err
}
