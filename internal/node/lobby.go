package node

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/skirmish/skirmish/internal/failover"
	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// maxDeliveries is how many results travel at once: enough to share the lobby's commits.
	maxDeliveries = 32
	// deliveryTimeout allows for a lobby with a slow disk.
	deliveryTimeout = 10 * time.Second
	// slowestUpload, in bytes a second, adds time for a long request such as a replay.
	slowestUpload = 1 << 20
	// maxReplyBytes is above the longest answer, a checkpoint.
	maxReplyBytes = 48 << 20
)

// lobby makes the node's calls, to whichever lobby answers.
type lobby struct {
	urls       *failover.Lobbies
	nodeID     string
	client     *http.Client
	deliveries chan struct{}
}

func newLobby(options Options, urls *failover.Lobbies) *lobby {
	return &lobby{
		urls:       urls,
		nodeID:     options.ID,
		deliveries: make(chan struct{}, maxDeliveries),
		client:     options.Peers.Client(maxDeliveries + maxUploads + 2),
	}
}

func (l *lobby) heartbeat(ctx context.Context, timeout time.Duration, beat protocol.Heartbeat) (lease protocol.Lease, err error) {
	body, err := l.call(ctx, timeout, http.MethodPut, "/v1/nodes/"+url.PathEscape(l.nodeID), beat)
	if err == nil && (json.Unmarshal(body, &lease) != nil || lease.LeaseMS <= 0) {
		err = errors.New("the answer is not a lease")
	}
	return lease, err
}

func (l *lobby) result(ctx context.Context, report admission.Report) error {
	l.deliveries <- struct{}{} // holders let go promptly once ctx ends
	defer func() { <-l.deliveries }()
	_, err := l.call(ctx, deliveryTimeout, http.MethodPost, "/v1/rooms/"+url.PathEscape(report.RoomID)+"/result", report.Result)
	return err
}

func (l *lobby) replay(ctx context.Context, roomID, allocationID string, file []byte) error {
	path := "/v1/rooms/" + url.PathEscape(roomID) + "/replay?allocation_id=" + url.QueryEscape(allocationID)
	_, err := l.send(ctx, deliveryTimeout, http.MethodPut, path, "application/octet-stream", file)
	return err
}

func (l *lobby) call(ctx context.Context, timeout time.Duration, method, path string, message any) ([]byte, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	return l.send(ctx, timeout, method, path, "application/json", body)
}

// send returns the body of a 200. Any other answer is a *protocol.Problem.
func (l *lobby) send(ctx context.Context, timeout time.Duration, method, path, contentType string, body []byte) ([]byte, error) {
	var reply []byte
	err := l.urls.Try(ctx, failover.Call{
		Timeout: timeout, Wait: time.Duration(len(body)) * time.Second / slowestUpload, Final: sameEverywhere,
		Send: func(ctx context.Context, base string) (err error) {
			reply, err = l.exchange(ctx, method, base+path, contentType, body)
			if err != nil && !sameEverywhere(err) {
				l.client.CloseIdleConnections() // behind a load balancer, they may all lead to the lobby that failed
			}
			return err
		},
	})
	return reply, err
}

// sameEverywhere is false for a refused secret, since lobbies may differ in theirs while it is replaced.
func sameEverywhere(err error) bool {
	status, code := answerOf(err)
	return status != 0 && !failover.Local(status, code) && status != http.StatusUnauthorized && code != protocol.CodeNotFound
}

func (l *lobby) exchange(ctx context.Context, method, address, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := l.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)); err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return body, nil
	}
	problem := &protocol.Problem{}
	_ = json.Unmarshal(body, problem) // a proxy's page has no code, and so decides nothing
	problem.Status = response.StatusCode
	return nil, fmt.Errorf("the lobby answered %d: %w", problem.Status, problem)
}

// answerOf returns the status and code behind the error of a call, or zeros if
// no answer came.
func answerOf(err error) (status int, code protocol.Code) {
	if err == nil {
		return http.StatusOK, ""
	}
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return problem.Status, problem.Code
	}
	return 0, ""
}
