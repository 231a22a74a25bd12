// Package client is the Go SDK of Skirmish. [Client.Play] takes a player from idle
// into a running match; the [Room] that it returns carries inputs and frames and
// reconnects by itself.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/failover"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// callTimeout is how long the lobby or a node has to answer, beyond a poll's wait.
	callTimeout = 10 * time.Second
	// maxReplyBytes is far above any answer of the lobby.
	maxReplyBytes = 1 << 20
)

// Options describes a client. Only Lobby is required.
type Options struct {
	// Lobby is the URL of the lobby's player listener, such as http://127.0.0.1:7400, or the
	// URLs of several lobbies of one store with commas between. A call moves on from one that fails.
	Lobby string
	// DeviceID is a secret of 16 to 128 characters that stands for the player. Make
	// one with crypto/rand.Text and keep it. Empty makes a new player each time.
	DeviceID string
	// Token returns a current JWT of the studio's own accounts, and replaces DeviceID.
	// It is called for each login, so also when the lobby's token has expired.
	Token func(context.Context) (string, error)
	// HTTPClient makes every call and opens every WebSocket. Nil means http.DefaultClient.
	// Its Timeout, if any, must be above 30 seconds, the length of the longest poll.
	HTTPClient *http.Client
	// Transport forces UDP or WebSocket. The default, Auto, tries both.
	Transport Transport
	// ListenUDP opens the socket of each UDP connection, which the client closes.
	// Nil means any free port.
	ListenUDP func() (net.PacketConn, error)
	// FromFirstFrame makes a restarted player get every frame, where the game offers a snapshot.
	FromFirstFrame bool
	// OnStatus is told each change of status that Play sees, on Play's goroutine.
	OnStatus func(Status)
	// OnReadyCheck returns whether the player accepts a room that Play has found. It runs on its own
	// goroutine, and ctx ends when the check does. Nil accepts at once.
	OnReadyCheck func(ctx context.Context, check ReadyCheck) bool
	// OnRetry is told each failure that the client is about to retry, on any
	// goroutine. It must not close a Room.
	OnRetry func(error)
}

// Client is one player. It is safe for concurrent use.
//
// Its methods log in when they need to. Play and Room's methods retry through
// outages; the others try each lobby once.
type Client struct {
	options Options
	lobbies *failover.Lobbies

	mu      sync.Mutex
	session protocol.Session
	parting parting
	// udpRestsUntil is when UDP goes first again, after it got no answer.
	udpRestsUntil time.Time
	measured      measurement
}

// New checks the options. It makes no call.
func New(options Options) (*Client, error) {
	lobbies, err := failover.Parse(options.Lobby)
	if err != nil {
		return nil, err
	}
	if t := options.Transport; t != Auto && t != UDP && t != WebSocket {
		return nil, fmt.Errorf("the transport is %q; it must be %q, %q or empty", t, UDP, WebSocket)
	}
	if options.ListenUDP == nil {
		options.ListenUDP = listenUDP
	}
	options.DeviceID = cmp.Or(options.DeviceID, rand.Text())
	options.HTTPClient = cmp.Or(options.HTTPClient, http.DefaultClient)
	return &Client{options: options, lobbies: lobbies}, nil
}

// Login gets a new token and returns the player's id.
func (c *Client) Login(ctx context.Context) (playerID string, err error) {
	session, err := c.login(ctx)
	return session.PlayerID, err
}

func (c *Client) login(ctx context.Context) (session protocol.Session, err error) {
	proof := protocol.Login{DeviceID: c.options.DeviceID}
	if c.options.Token != nil {
		proof.DeviceID = ""
		if proof.Token, err = c.options.Token(ctx); err != nil {
			return session, fmt.Errorf("getting the account's token: %w", err)
		}
	}
	err = c.send(ctx, "", request{method: http.MethodPost, path: "/v1/login", body: proof}, &session)
	if err == nil {
		c.mu.Lock()
		c.session = session
		c.mu.Unlock()
	}
	return session, err
}

type request struct {
	method, path string
	body         any
	wait         time.Duration // for which the lobby may hold it, or its answer may take to arrive
}

// call sends a request as the player, and logs in if it has no token that works.
func (c *Client) call(ctx context.Context, r request, reply any) error {
	c.mu.Lock()
	session := c.session
	c.mu.Unlock()
	if session.Token != "" {
		err := c.send(ctx, session.Token, r, reply)
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Status != http.StatusUnauthorized {
			return err
		}
	}
	session, err := c.login(ctx)
	if err != nil {
		return err
	}
	return c.send(ctx, session.Token, r, reply)
}

func (c *Client) send(ctx context.Context, token string, r request, reply any) error {
	var body []byte
	if r.body != nil {
		var err error
		if body, err = json.Marshal(r.body); err != nil {
			return &Error{Code: string(protocol.CodeInvalidRequest), Detail: err.Error()}
		}
	}
	return c.lobbies.Try(ctx, failover.Call{
		Timeout: callTimeout, Wait: r.wait, Final: sameEverywhere, Moving: c.options.OnRetry,
		Send: func(ctx context.Context, lobby string) error { return c.exchange(ctx, lobby, token, r, body, reply) },
	})
}

func (c *Client) exchange(ctx context.Context, lobby, token string, r request, body []byte, reply any) error {
	req, err := http.NewRequestWithContext(ctx, r.method, lobby+r.path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	response, err := c.options.HTTPClient.Do(req)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	file, wantsFile := reply.(*[]byte)
	if wantsFile && response.StatusCode == http.StatusOK {
		*file, err = io.ReadAll(io.LimitReader(response.Body, protocol.MaxReplay))
		return err
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return newError(response, body)
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return fmt.Errorf("the answer to %s %s is not a lobby's: %w", r.method, r.path, err)
	}
	return nil
}
