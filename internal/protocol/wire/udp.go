package wire

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// The buffers of a connection over rudp, whose largest message is half of one.
const (
	// ToRoomBuffer holds MaxPendingInputs full inputs.
	ToRoomBuffer = 512 << 10
	// ToPlayerBuffer has space for the largest frame.
	ToPlayerBuffer = 2 * MaxRoomMessage
)

// These are rudp's, repeated so that a game's rules compile without a network stack.
const (
	reliableChannel   = 0
	redundantChannel  = 16
	unreliableChannel = 48
)

// ChannelOf returns the rudp channel of an encoded message.
func ChannelOf[Channel ~uint8](message []byte) Channel {
	if IsChat(message) {
		return reliableChannel
	}
	if IsPerishable(message) {
		return unreliableChannel
	}
	return redundantChannel
}

// Role is what a connection is to its room.
type Role string

// The roles.
const (
	Player    Role = "p" // named by the number of their seat
	Spectator Role = "s" // named as on their pass
)

// Identity tells a node which key a client dials rudp with. It travels in the clear.
type Identity struct {
	Role Role
	// Tag tells apart the keys of two attempts to host one room.
	Tag  string
	Name string
	Room string
}

// KeyTag returns the Tag for a key.
func KeyTag(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x", sum[:4])
}

// Identity returns who dials in order to send this Join.
func (m Join) Identity() Identity {
	if m.Spectator != "" {
		return Identity{Role: Spectator, Tag: KeyTag(m.Key), Name: m.Spectator, Room: m.Room}
	}
	return Identity{Role: Player, Tag: KeyTag(m.Key), Name: fmt.Sprint(m.Seat), Room: m.Room}
}

func (i Identity) String() string { return string(i.Role) + "/" + i.Tag + "/" + i.Name + "/" + i.Room }

// ParseIdentity is the reverse of String.
func ParseIdentity(text string) (_ Identity, ok bool) {
	parts := strings.SplitN(text, "/", 4)
	if len(parts) < 4 {
		return Identity{}, false
	}
	return Identity{Role: Role(parts[0]), Tag: parts[1], Name: parts[2], Room: parts[3]}, true
}
