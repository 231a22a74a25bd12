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
	"strings"
	"time"

	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// maxDeliveries is how many results travel at once: enough to share the lobby's commits.
	maxDeliveries = 32
	// deliveryTimeout allows for a lobby with a slow disk.
	deliveryTimeout = 10 * time.Second
	// uploadTimeout lets the largest replay through at a megabyte a second.
	uploadTimeout = 40 * time.Second
	// maxReplyBytes is above a lease that names the most allocations with the longest ids.
	maxReplyBytes = 8 << 20
)

// lobby makes the node's calls.
type lobby struct {
	url, nodeID, secret string
	client              *http.Client
	deliveries          chan struct{}
}

func newLobby(options Options) *lobby {
	return &lobby{
		url:        strings.TrimRight(options.LobbyURL, "/"),
		nodeID:     options.ID,
		secret:     options.Secret,
		deliveries: make(chan struct{}, maxDeliveries),
		client: &http.Client{
			Transport:     &http.Transport{MaxIdleConnsPerHost: maxDeliveries + maxUploads + 2, IdleConnTimeout: 30 * time.Second},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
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
	_, err := l.send(ctx, uploadTimeout, http.MethodPut, path, "application/octet-stream", file)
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
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, l.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+l.secret)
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
