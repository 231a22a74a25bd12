package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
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
	// RoundTrip is the round-trip time: smoothed over UDP, the latest ping's over WebSocket.
	RoundTrip time.Duration
	// Updates counts the packets of state sync that have arrived, on all connections so far.
	Updates int
	// Resumes counts the times that the room found its match restored, at the same node or another.
	Resumes int
}

// Connection returns the current state of the room's connection.
func (r *Room) Connection() Connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Connection{Transport: r.link.transport, Connected: r.connected, RoundTrip: r.link.rtt(), Updates: r.updates, Resumes: r.resumes}
}

// transports lists those to try, in order.
func (r *Room) transports(entry protocol.Entry) []Transport {
	c := r.client
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.options.Transport != Auto:
		return []Transport{c.options.Transport}
	case entry.UDP == "":
		return []Transport{WebSocket}
	case entry.WebSocket == "":
		return []Transport{UDP}
	case time.Now().Before(c.udpRestsUntil):
		return []Transport{WebSocket, UDP}
	}
	return []Transport{UDP, WebSocket}
}

// connect takes the seat where the lobby last said that it is.
func (r *Room) connect(ctx context.Context) (link, error) {
	where := r.latest()
	if r.tried = where.attempt; where.word.door == (door{}) {
		return link{}, errMoved
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.tried, cancel)()
	l, err := r.knock(ctx, where.word.door)
	if r.tried.Err() != nil && err != nil {
		err = errMoved
	}
	return l, err
}

// knock goes in over the first transport that works.
func (r *Room) knock(ctx context.Context, at door) (l link, failures error) {
	transports := r.transports(at.Entry)
	for i, transport := range transports {
		patience := callTimeout
		if i < len(transports)-1 {
			patience = udpPatience
		}
		l, err := r.connectOver(ctx, at, transport, patience)
		if err == nil {
			r.client.remember(transport, errors.Is(failures, errSilent))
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

func (r *Room) connectOver(ctx context.Context, at door, transport Transport, udpPatience time.Duration) (l link, err error) {
	join := wire.Join{Seat: max(r.seat.Seat, 0), Room: r.seat.ID, Key: at.key, Spectator: r.spectator, Epoch: r.epoch, Carries: !r.luggage.Empty()}
	r.mu.Lock()
	join.Frames = uint32(r.ledger.Received())
	r.mu.Unlock()
	join.Snapshot = r.start.Mode == 0 && !r.client.options.FromFirstFrame // a later connection has state to keep
	switch l.transport = transport; {
	case transport == UDP && at.UDP != "":
		l.socket, err = dialUDP(ctx, r.client.options.ListenUDP, at.UDP, join, udpPatience)
	case transport == WebSocket && at.WebSocket != "":
		l.socket, err = dialWebSocket(ctx, r.client.options.HTTPClient, at.WebSocket)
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
		r.drop(l)
	}
	return l, err
}
