// Package nodeclient makes the lobby's calls to battle nodes over HTTP. It owns
// the line between a definite answer and one that decides nothing, which it returns as an error.
package nodeclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// maxAnswer bounds a node's answer, the longest of which lists its games.
	maxAnswer = 256 << 10
	// maxField bounds a stamp or an address, since each is stored.
	maxField = 2048
)

var refusals = []protocol.Code{
	protocol.CodeFull, protocol.CodeDraining, protocol.CodeUnsupported, protocol.CodeStaleStamp, protocol.CodeFenced, protocol.CodeNoVacancy,
}

// Client calls any node.
type Client struct {
	http *http.Client
}

// New returns a client that presents the node secret.
func New(peers httpd.Peers, limits config.Allocation) *Client {
	const questions = 16
	client := peers.Client(limits.Concurrency + questions)
	client.Timeout = limits.Timeout
	return &Client{client}
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Capacity asks how much room a node has.
func (c *Client) Capacity(ctx context.Context, base string) (protocol.Capacity, error) {
	var capacity protocol.Capacity
	a, err := c.call(ctx, http.MethodGet, base, "/v1/capacity", nil)
	if err != nil || a.is(http.StatusOK, &capacity) && max(len(capacity.Stamp), len(capacity.Region), len(capacity.Ping)) <= maxField {
		return capacity, err
	}
	return protocol.Capacity{}, a
}

// Create asks a node to host a room.
func (c *Client) Create(ctx context.Context, base, allocation string, request protocol.Create) (protocol.Entry, protocol.Code, error) {
	return c.put(ctx, base, allocationPath(allocation), request)
}

// Backfill asks a node to keep a seat of a running room for a player.
func (c *Client) Backfill(ctx context.Context, base, id string, request protocol.Backfill) (protocol.Entry, protocol.Code, error) {
	return c.put(ctx, base, "/v1/backfills/"+url.PathEscape(id), request)
}

func (c *Client) put(ctx context.Context, base, path string, request any) (protocol.Entry, protocol.Code, error) {
	var entry protocol.Entry
	a, err := c.call(ctx, http.MethodPut, base, path, request)
	switch {
	case err != nil:
		return protocol.Entry{}, "", err
	case a.is(http.StatusOK, &entry) && usable(entry):
		return entry, "", nil
	case a.status == http.StatusConflict && slices.Contains(refusals, a.code()):
		return protocol.Entry{}, a.code(), nil
	}
	return protocol.Entry{}, "", a
}

// Confirm asks whether a node holds an allocation.
func (c *Client) Confirm(ctx context.Context, base, allocation string) (protocol.Confirmation, error) {
	var got protocol.Confirmation
	a, err := c.call(ctx, http.MethodPost, base, allocationPath(allocation)+"/confirm", nil)
	if err != nil {
		return got, err
	}
	if a.is(http.StatusOK, &got) &&
		(got.State == protocol.Absent || got.State == protocol.Pending || got.State == protocol.Created && usable(got.Entry)) {
		return got, nil
	}
	return protocol.Confirmation{}, a
}

// Cancel asks a node to close an allocation.
func (c *Client) Cancel(ctx context.Context, base, allocation string) error {
	a, err := c.call(ctx, http.MethodDelete, base, allocationPath(allocation), nil)
	if err != nil || a.status == http.StatusNoContent {
		return err
	}
	return a
}

func allocationPath(id string) string { return "/v1/allocations/" + url.PathEscape(id) }

func usable(e protocol.Entry) bool {
	return e != protocol.Entry{} && len(e.UDP) <= maxField && len(e.WebSocket) <= maxField
}

func (c *Client) call(ctx context.Context, method, base, path string, body any) (answer, error) {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return answer{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(base, "/")+path, bytes.NewReader(payload))
	if err != nil {
		return answer{}, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return answer{response.StatusCode, data}, err
}

// answer is what a node said. As an error it leaves the body out, which might echo a key.
type answer struct {
	status int
	body   []byte
}

func (a answer) is(status int, into any) bool {
	return a.status == status && json.Unmarshal(a.body, into) == nil
}

func (a answer) code() protocol.Code {
	var problem struct{ Code protocol.Code }
	_ = json.Unmarshal(a.body, &problem) // anything else has no code
	return problem.Code
}

func (a answer) Error() string {
	return fmt.Sprintf("the node's answer decides nothing: status %d, code %.64q, %d bytes", a.status, a.code(), len(a.body))
}
