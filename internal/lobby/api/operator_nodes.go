package api

import (
	"context"
	"net/http"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/lobby/store"
	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountOperatorNodes(d door) {
	register(d, route{http.MethodGet, "/v1/admin/nodes", "list_nodes", "List the nodes with their load and lease", nil}, s.listNodes)
	register(d, route{http.MethodPost, "/v1/admin/nodes/{id}/drain", "drain_node", "Have a node refuse new rooms, finish its matches and exit",
		map[int]string{404: "unknown_node"}}, s.drainNode)
}

type nodeRecord struct {
	ID          string         `json:"id"`
	State       string         `json:"state" enum:"accepting,full,refusing,draining,unreachable,stopped,lost"`
	URL         string         `json:"url" doc:"Empty once another node has been heard from that address"`
	Starts      int64          `json:"starts"`
	HeardAt     time.Time      `json:"heard_at" doc:"Its last heartbeat"`
	LeaseMS     int64          `json:"lease_ms"`
	LeaseLeftMS int64          `json:"lease_left_ms" doc:"How much longer it may stay silent"`
	Rooms       int            `json:"rooms" doc:"Live rooms whose attempt is on it"`
	Unanswered  int            `json:"unanswered" doc:"Those of them whose create has failed or timed out, and is not settled"`
	ActiveRooms int            `json:"active_rooms" doc:"By its own last answer, as are max_rooms and games"`
	MaxRooms    int            `json:"max_rooms"`
	Games       protocol.Games `json:"games,omitempty"`
	Region      string         `json:"region,omitempty"`
}

func (s *server) listNodes(ctx context.Context, in *PageQuery) (page[nodeRecord], error) {
	nodes, err := s.Lobby.Store().Nodes(ctx, in.paging())
	health, lease := s.Lobby.NodeHealth(), s.Lobby.Config().NodeLease
	return pageOf(nodes, func(n store.NodeLease) nodeRecord {
		h := health[n.ID]
		return nodeRecord{
			ID: n.ID, State: nodeState(n.Node, h), URL: n.URL, Starts: n.Starts, HeardAt: n.HeardAt,
			LeaseMS: lease.Milliseconds(), LeaseLeftMS: max(lease-n.Silence, 0).Milliseconds(), Rooms: n.Rooms, Unanswered: h.Unconfirmed,
			ActiveRooms: h.Capacity.ActiveRooms, MaxRooms: h.Capacity.MaxRooms, Games: h.Capacity.Games, Region: h.Capacity.Region,
		}
	}), err
}

type drainRequest struct {
	ID   string `path:"id" maxLength:"128"`
	Body *Justification
}

type drainReceipt struct {
	NodeID string `json:"node_id"`
}

func (s *server) drainNode(ctx context.Context, in *drainRequest) (drainReceipt, error) {
	return drainReceipt{in.ID}, s.Lobby.Store().Drain(ctx, in.ID, in.Body.text())
}

func nodeState(n store.Node, h alloc.Health) string {
	switch c := h.Capacity; {
	case n.Phase == protocol.Stopped:
		return "stopped"
	case n.Lost:
		return "lost"
	case h.Unreachable || n.URL == "":
		return "unreachable"
	case n.Phase == protocol.Draining:
		return "draining"
	case c.MaxRooms > 0 && c.ActiveRooms >= c.MaxRooms:
		return "full"
	case !c.Accepting || c.MaxRooms <= 0:
		return "refusing"
	}
	return "accepting"
}
