package gateway

import (
	"errors"

	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// maxBacklog is the bytes at which a connection takes no more frames. It bounds what a
	// returning player costs its room in one tick: over UDP, under 2,000 frames.
	maxBacklog = 128 << 10
	// chatHeadroom is kept beyond that, so that a player who is catching up still gets chat.
	chatHeadroom = 32 << 10
)

var (
	errJoinedTwice = wire.Refusef(wire.Malformed, "a connection joins once")
	errTooLarge    = wire.Refusef(wire.Malformed, "a message is over the limit of %d bytes", wire.MaxPlayerMessage)
)

// backlogFor returns the backlog at which a connection turns a message away.
func backlogFor(message []byte) int {
	if wire.IsChat(message) {
		return maxBacklog + chatHeadroom
	}
	return maxBacklog
}

func decode(data []byte) (wire.Message, error) {
	if len(data) > wire.MaxPlayerMessage {
		return nil, errTooLarge
	}
	return wire.Decode(data)
}

// open returns the room that a connection's first message opens.
func open(first wire.Message, admit func(wire.Join) *room.Room) (wire.Join, *room.Room, error) {
	join, ok := first.(wire.Join)
	if !ok {
		return join, nil, wire.Refusef(wire.Malformed, "the first message must be a join")
	}
	target := admit(join)
	if target == nil {
		return join, nil, wire.Refusef(wire.Denied, "no room here has that seat and key")
	}
	if join.Spectator != "" {
		join.Seat = room.NoSeat
	}
	return join, target, nil
}

// refuse closes a connection, with the reason if that is the player's doing.
func refuse(c room.Conn, err error) {
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		c.Close(refusal.Append(nil))
	} else {
		c.Close(nil)
	}
}
