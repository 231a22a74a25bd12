package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/skirmish/skirmish/internal/protocol"
)

func (s *server) mountNodeRoutes(d door) {
	register(d, route{http.MethodPost, "/v1/rooms/{room_id}/result", "report_result", "Report how a match ended",
		map[int]string{409: "stale_allocation"}}, s.report)
	registerUpload(d)
	s.mountCheckpoints(d)
	d.maxBody = maxHeartbeat
	register(d, route{http.MethodPut, "/v1/nodes/{id}", "heartbeat", "Renew a node's lease",
		map[int]string{409: "node_id_taken"}}, s.heartbeat)
}

type heartbeatRequest struct {
	ID   string `path:"id"`
	Body protocol.Heartbeat
}

func (s *server) heartbeat(ctx context.Context, in *heartbeatRequest) (protocol.Lease, error) {
	if !protocol.ValidNodeID(in.ID) {
		return protocol.Lease{}, fmt.Errorf("%w: a node's id is %s", errInvalid, protocol.NodeIDRule)
	}
	u, err := url.Parse(in.Body.URL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return protocol.Lease{}, fmt.Errorf("%w: url must be the base of the node's admin listener, such as http://10.0.0.7:7411", errInvalid)
	}
	return s.Lobby.Heartbeat(ctx, in.ID, in.Body)
}

type reportRequest struct {
	RoomID string `path:"room_id" maxLength:"128"`
	Body   protocol.Result
}

type receipt struct {
	RoomID string `json:"room_id"`
}

func (s *server) report(ctx context.Context, in *reportRequest) (receipt, error) {
	return receipt{in.RoomID}, s.Lobby.Report(ctx, in.RoomID, in.Body)
}
