package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Transport is a way to reach a room.
type Transport string

// The transports.
const (
	// Auto tries UDP, and then WebSocket.
	Auto      Transport = ""
	UDP       Transport = "udp"
	WebSocket Transport = "websocket"
)

const (
	// udpPatience is how long a UDP handshake gets when WebSocket could be tried
	// instead: two round trips on a slow mobile link, with some loss.
	udpPatience = time.Second
	// udpRest is how long WebSocket goes first after it worked where UDP got no answer.
	udpRest = 5 * time.Minute
)

// errSilent marks a UDP connection that failed without a word from the node.
var errSilent = errors.New("no answer over UDP")

// Connection describes how a Room reaches its node.
type Connection struct {
	// Transport is UDP or WebSocket: the one in use, or else the last.
	Transport Transport
	// Connected is false while the room reconnects, and after its end.
	Connected bool
	// RTT is the round-trip time: smoothed over UDP, the latest ping's over WebSocket.
	RTT time.Duration
	// Updates counts the packets of state sync that have arrived, on all connections so far.
	Updates int
}

// Connection returns the current state of the room's connection.
func (r *Room) Connection() Connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Connection{Transport: r.link.transport, Connected: r.connected, RTT: r.link.rtt(), Updates: r.updates}
}

// transports lists those to try, in order.
func (r *Room) transports() []Transport {
	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.options.Transport != Auto:
		return []Transport{c.options.Transport}
	case r.seat.UDP == "":
		return []Transport{WebSocket}
	case r.seat.WebSocket == "":
		return []Transport{UDP}
	case time.Now().Before(c.udpRestsUntil):
		return []Transport{WebSocket, UDP}
	}
	return []Transport{UDP, WebSocket}
}

// connect takes the seat over the first transport that works.
func (r *Room) connect(ctx context.Context) (l link, failures error) {
	transports := r.transports()
	for i, transport := range transports {
		patience := callTimeout
		if i < len(transports)-1 {
			patience = udpPatience
		}
		l, err := r.connectOver(ctx, transport, patience)
		if err == nil {
			r.client.remember(transport, errors.Is(failures, errSilent))
			r.mu.Lock()
			r.link, r.connected = l, true
			r.mu.Unlock()
		}
		if err == nil || !passing(err) || errors.Is(err, ErrOver) || ctx.Err() != nil {
			return l, err
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
	}
	return l, failures
}

// remember notes which transport worked. A node that answers on neither says nothing about UDP.
func (c *Client) remember(worked Transport, udpWasSilent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if worked == UDP {
		c.udpRestsUntil = time.Time{}
	} else if udpWasSilent {
		c.udpRestsUntil = time.Now().Add(udpRest)
	}
}

func (r *Room) connectOver(ctx context.Context, transport Transport, udpPatience time.Duration) (l link, err error) {
	join := wire.Join{Seat: max(r.seat.Seat, 0), Frames: r.received, Room: r.seat.ID, Key: r.seat.Key, Spectator: r.spectator}
	join.Snapshot = r.start.Mode == 0 && !r.client.options.FromFirstFrame // a later connection has state to keep
	switch l.transport = transport; {
	case transport == UDP && r.seat.UDP != "":
		l.socket, err = dialUDP(ctx, r.client.options.ListenUDP, r.seat.UDP, join, udpPatience)
	case transport == WebSocket && r.seat.WebSocket != "":
		l.socket, err = dialWebSocket(ctx, r.client.options.HTTPClient, r.seat.WebSocket)
	default:
		err = &Error{Code: "no_transport", Detail: fmt.Sprintf("the node does not offer %s", transport)}
	}
	if err != nil {
		return l, fmt.Errorf("connect to room %s: %w", r.seat.ID, err)
	}
	stop := context.AfterFunc(ctx, l.close)
	defer stop()
	if err = l.write(join.Append(nil)); err == nil {
		l.welcome, err = expect[wire.Welcome](r, l.socket)
	}
	if err != nil {
		l.close()
	}
	return l, err
}
