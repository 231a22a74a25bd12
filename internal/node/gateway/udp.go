package gateway

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/rudp"
)

// UDP is the way in over rudp. Its connections have no goroutines of their own.
type UDP struct {
	socket   net.PacketConn
	listener *rudp.Listener
	limits   Limits
	admit    func(wire.Join) *room.Room
}

// ListenUDP serves on socket, and owns it unless it fails. key returns the key that
// an identity must hold, or "". admit returns the room that a Join opens, or nil.
func ListenUDP(socket net.PacketConn, limits Limits, key func(wire.Identity) string, admit func(wire.Join) *room.Room) (_ *UDP, err error) {
	u := &UDP{socket: socket, limits: limits, admit: admit}
	u.listener, err = rudp.Listen(socket, rudp.ListenConfig{
		Config: rudp.Config{SendBuffer: wire.ToPlayerBuffer, ReceiveBuffer: wire.ToRoomBuffer, Timeout: limits.Pong, CloseTimeout: limits.Pong},
		Key: func(text string) (string, bool) {
			identity, ok := wire.ParseIdentity(text)
			if !ok {
				return "", false
			}
			secret := key(identity)
			return secret, secret != ""
		},
		Accept: u.accept,
	})
	if err != nil {
		return nil, err
	}
	return u, nil
}

// Stats returns the listener's figures, which are all zero for a nil UDP.
func (u *UDP) Stats() rudp.ListenerStats {
	if u == nil {
		return rudp.ListenerStats{}
	}
	return u.listener.Stats()
}

// Close delivers the connections' last messages until ctx ends, and frees the port.
// A repeat does nothing, and neither does a nil UDP.
func (u *UDP) Close(ctx context.Context) {
	if u == nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = u.socket.Close() })()
	_ = u.listener.Close() // it fails only if the socket is closed already
}

func (u *UDP) accept(conn *rudp.Conn) rudp.Handler {
	c := &udpConn{conn: conn, admit: u.admit}
	c.joinDeadline = time.AfterFunc(u.limits.Join, func() { conn.Close("no join came") })
	return rudp.Handler{Message: c.receive, Closed: func(*rudp.Conn, error) { c.leave() }}
}

// udpConn is a room.Conn over rudp.
type udpConn struct {
	conn         *rudp.Conn
	admit        func(wire.Join) *room.Room
	joinDeadline *time.Timer

	// These belong to the handler, whose calls come one at a time.
	room *room.Room // from its Join until it has left
	seat int
}

func (c *udpConn) Send(batch *rudp.Batch, message []byte) bool {
	if c.conn.Stats().Buffered >= backlogFor(message) {
		return false
	}
	err := batch.Send(c.conn, wire.ChannelOf[rudp.Channel](message), message)
	if errors.Is(err, rudp.ErrTooLarge) { // waiting would not help
		c.Close(wire.Refusef(wire.Malformed, "the client's receive buffer is too small for a message of %d bytes", len(message)).Append(nil))
	}
	return err == nil
}

func (c *udpConn) Close(last []byte) {
	if len(last) > 0 {
		_ = c.conn.Send(wire.ChannelOf[rudp.Channel](last), last) // a player who misses it connects again, or asks the lobby
	}
	c.conn.Close("")
}

func (c *udpConn) Heard() uint64 { return c.conn.Stats().PacketsReceived }

// receive must not wait, since it runs for all of the node's players. What a busy
// room cannot take now, rudp offers again.
func (c *udpConn) receive(_ *rudp.Conn, channel rudp.Channel, data []byte) (taken bool) {
	message, err := decode(data)
	if err == nil && channel != wire.ChannelOf[rudp.Channel](data) {
		err = wire.Refusef(wire.Malformed, "a message of type %02x belongs on channel %d, not %d", data[0], wire.ChannelOf[rudp.Channel](data), channel)
	}
	if err == nil {
		taken, err = c.post(message)
	}
	if err != nil {
		refuse(c, err)
		c.leave()
		return true
	}
	return taken
}

func (c *udpConn) post(message wire.Message) (taken bool, _ error) {
	if c.room != nil {
		if _, again := message.(wire.Join); again {
			return false, errJoinedTwice
		}
		return c.room.Offer(c.seat, c, message), nil
	}
	join, target, err := open(message, func(join wire.Join) *room.Room {
		if join.Identity().String() != c.conn.Identity() {
			return nil
		}
		return c.admit(join)
	})
	if join.Lossy = true; err != nil || !target.Offer(join.Seat, c, join) {
		return false, err
	}
	c.joinDeadline.Stop()
	c.room, c.seat = target, join.Seat
	return true, nil
}

// leave tells the room that the connection is gone.
func (c *udpConn) leave() {
	c.joinDeadline.Stop()
	if c.room != nil && !c.room.Offer(c.seat, c, nil) {
		go c.room.Post(c.seat, c, nil) // rudp would not offer this again
	}
	c.room = nil
}
