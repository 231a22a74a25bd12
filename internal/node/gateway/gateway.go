// Package gateway is the way into rooms, over WebSocket or rudp. It reads a connection's
// Join, has its key checked, and from then on only carries messages.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Limits bounds what connections may cost.
type Limits struct {
	// Strangers is how many connections may be open that have shown no valid key.
	Strangers int
	// Join is how long a connection has to send its Join.
	Join time.Duration
	// Ping is the time between pings, and Pong how long an answer may take. Over UDP,
	// Pong is how long a player may be silent.
	Ping, Pong time.Duration
}

// DefaultLimits lets thousands join in the same instant over slow links, and
// notices a dead link well before its player would forfeit.
var DefaultLimits = Limits{Strangers: 4096, Join: 5 * time.Second, Ping: wire.PingInterval, Pong: 10 * time.Second}

// Gateway is the way in over WebSocket, and an http.Handler.
type Gateway struct {
	limits    Limits
	admit     func(wire.Join) *room.Room
	strangers chan struct{}
	conns     atomic.Int64

	open    context.Context // ends when Close begins
	shut    context.CancelFunc
	mu      sync.Mutex // orders serving.Add before serving.Wait
	serving sync.WaitGroup
}

// New makes a gateway. admit returns the room that a Join opens, or nil.
func New(limits Limits, admit func(wire.Join) *room.Room) *Gateway {
	g := &Gateway{limits: limits, admit: admit, strangers: make(chan struct{}, limits.Strangers)}
	g.open, g.shut = context.WithCancel(context.Background())
	return g
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		w.Header().Set("Upgrade", "websocket")
		httpd.Refuse(w, http.StatusUpgradeRequired, protocol.CodeInvalidRequest, "this route takes WebSocket connections only")
		return
	}
	if err := g.enter(); err != nil {
		w.Header().Set("Retry-After", "1")
		httpd.Refuse(w, http.StatusServiceUnavailable, protocol.CodeUnavailable, "%v", err)
		return
	}
	defer g.serving.Done()
	defer func() { <-g.strangers }()

	socket, out, err := accept(w, r)
	if err != nil {
		return // Accept has answered
	}
	if r.URL.Query().Has(pingQuery) {
		g.echo(socket)
		return
	}
	g.conns.Add(1)
	c := newConn(socket, out, g.limits)
	join, target, err := g.greet(c)
	if err != nil {
		refuse(c, err)
		g.release(c)
		return
	}
	target.Post(join.Seat, c, join)
	// Returning frees the request and this goroutine's deep stack, which are most of a player's memory.
	seat := join.Seat
	g.serving.Go(func() {
		carry(c, target, seat)
		g.release(c)
	})
}

func (g *Gateway) release(c *conn) {
	c.wait()
	g.conns.Add(-1)
}

// carry passes a connection's messages to its room, until it ends.
func carry(c *conn, target *room.Room, seat int) {
	defer target.Post(seat, c, nil)
	for {
		message, err := c.read(context.Background())
		if _, again := message.(wire.Join); again {
			err = errJoinedTwice
		}
		if err != nil {
			refuse(c, err)
			return
		}
		if ping, ok := message.(wire.Ping); ok {
			c.Send(nil, wire.Pong(ping).Append(nil)) // a full queue drops it
			continue
		}
		target.Post(seat, c, message)
	}
}

// Conns returns how many connections are open.
func (g *Gateway) Conns() int { return int(g.conns.Load()) }

func (g *Gateway) enter() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open.Err() != nil {
		return errors.New("the node is shutting down")
	}
	select {
	case g.strangers <- struct{}{}:
		g.serving.Add(1)
		return nil
	default:
		return fmt.Errorf("%d connections are waiting to join already, which is the limit", g.limits.Strangers)
	}
}

func (g *Gateway) greet(c *conn) (wire.Join, *room.Room, error) {
	ctx, cancel := context.WithTimeout(g.open, g.limits.Join)
	defer cancel()
	message, err := c.read(ctx)
	if err != nil {
		return wire.Join{}, nil, err
	}
	return open(message, g.admit)
}

// Close takes no more connections, and waits until those that their rooms have
// closed have sent their last message, or until ctx ends.
func (g *Gateway) Close(ctx context.Context) {
	g.mu.Lock()
	g.shut()
	g.mu.Unlock()
	ctx, done := context.WithCancel(ctx)
	go func() {
		g.serving.Wait()
		done()
	}()
	<-ctx.Done()
}
