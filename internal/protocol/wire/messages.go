// Package wire is the binary format of the messages between a player and a room,
// as docs/room-protocol.md specifies it. It leaves framing, order and delivery to
// the transport.
package wire

import (
	"encoding/json"
	"time"
)

// PingInterval is the longest that a node leaves a connection silent.
const PingInterval = 3 * time.Second

// Version is the version of the format. A Join carries it.
const Version = 1

// Limits of the format.
const (
	// MaxInput is the most bytes in one input. With its header it fits one datagram.
	MaxInput = 1024
	// MaxPendingInputs is how many of a seat's inputs may wait for a frame: four
	// seconds of 60 a second.
	MaxPendingInputs = 256
	// MaxText is the most bytes in an id, a key or a reason.
	MaxText = 255
	// MaxPlayerMessage is the size of the largest message to a room: a full Input.
	MaxPlayerMessage = 1 + MaxInput
	// MaxRoomMessage is above the largest message to a player: a Start of 256 full
	// seats, or a frame in which each of them spends a second's allowance.
	MaxRoomMessage = 2 << 20
)

// The first byte of each message. The high bit is set on those from a room.
const (
	typeJoin         = 0x01
	typeInput        = 0x02
	typeVote         = 0x03
	typeLeave        = 0x04
	typeSay          = 0x05
	typeChecksum     = 0x06
	typeSteer        = 0x07
	typeCommand      = 0x08
	typeOffer        = 0x09
	typePing         = 0x0f
	typeWelcome      = 0x81
	typeStart        = 0x82
	typeFrame        = 0x83
	typeEnd          = 0x84
	typeRefusal      = 0x85
	typeChat         = 0x86
	typeChatRefusal  = 0x87
	typeSnapshot     = 0x88
	typeSchema       = 0x89
	typeUpdate       = 0x8a
	typeRecord       = 0x8b
	typeAnnouncement = 0x8c
	typeReply        = 0x8d
	typeReplacement  = 0x8e
	typePong         = 0x8f
	typeHold         = 0x90
	typeCarry        = 0x91
	typeForget       = 0x92
	typeRecall       = 0x93
)

// Message is one of the messages below.
type Message interface {
	// Append adds the message's bytes to b.
	Append(b []byte) []byte
}

// Join is a player's first message on each connection.
type Join struct {
	Seat int
	// Frames is how many frames the player holds already.
	Frames uint32
	// Snapshot says that a player who holds no frames would rather start from a Snapshot.
	Snapshot bool
	Room     string
	Key      string
	// Spectator is the name on a spectator's pass, and empty for a player.
	Spectator string
	// Epoch is that of the last Welcome, to which the frames belong.
	Epoch uint32
	// Carries says that the player has pieces to offer.
	Carries bool
	// Lossy does not travel. The node's gateway sets it if the transport may lose an Update.
	Lossy bool
}

// Input is one command of a player. The room does not look inside.
type Input struct{ Data []byte }

// Vote is a player's word on the result: a rank for each team, 1 being best.
type Vote struct{ Ranks []int }

// Leave gives up the seat for good.
type Leave struct{}

// Welcome accepts a Join.
type Welcome struct {
	Started bool
	// Inputs is how many inputs the room has taken from this seat, on any
	// connection. The player sends the rest again.
	Inputs uint32
	// Frames is how many the match has now, so that a player can show how far they have
	// to catch up. It is zero for a spectator.
	Frames uint32
	// Epoch names the timeline. It is zero at first, and a new number each time that the match is restored.
	Epoch uint32
	// Keep is how many of the Join's frames are of this timeline too, if the Join named
	// another epoch. The player goes back to there, and the frames go on from there.
	Keep uint32
}

// Mode is how a match keeps its players in step.
type Mode uint8

// The modes.
const (
	Relay     Mode = 1 // lockstep that the players' vote decides
	Verified  Mode = 2 // lockstep that the node's own simulation decides
	StateSync Mode = 3 // the node computes the game, and sends what each may see
)

// Start comes once on each connection, before any frame.
type Start struct {
	Mode      Mode
	FrameRate int
	// ChecksumEvery is the number of frames from one Checksum to the next.
	ChecksumEvery int
	LogicVersion  int
	Seed          uint64
	Game          string
	Settings      json.RawMessage
	Seats         []Seat
}

// Teams is the number of teams.
func (m Start) Teams() (teams int) {
	for _, s := range m.Seats {
		teams = max(teams, s.Team+1)
	}
	return teams
}

// Seat is one player of a Start. It converts to a game.Seat.
type Seat struct {
	PlayerID string
	Team     int
	HeroID   int
	Rating   float64
	// Bot marks a seat that the node plays from the start.
	Bot           bool
	Name          string
	Profile, Data json.RawMessage
	Role          string
}

// Frame is what happened in one step of a match. Numbers count from 1.
type Frame struct {
	Number uint32
	Events []Event
}

// EventKind says what an Event is. Players skip kinds that they do not know.
type EventKind uint8

// The kinds of event. Only the two inputs have data.
const (
	EventInput EventKind = iota + 1
	EventAway
	EventBack
	EventForfeit
	EventBotIn
	EventBotOut
	EventBotInput
	EventDesync
	EventJoined // only in state sync, so in no Frame
)

// EventHeader is the size of an event without its data.
const EventHeader = 4

// Event is one thing that a seat did.
type Event struct {
	Kind EventKind
	Seat int
	Data []byte
}

// Outcome is how a match ended for a player.
type Outcome uint8

// The outcomes. Left is for a player who forfeited a match that goes on.
const (
	Finished Outcome = iota + 1
	NoShow
	Void
	Left
)

// End is a room's last message to a player.
type End struct {
	Outcome Outcome
	Ranks   []int
	// Seats lists those who forfeited or, after NoShow, those who were absent.
	Seats  []int
	Flags  []Flag
	Reason string
	// Data is empty, or holds what the game reports of each seat.
	Data []json.RawMessage
}

// Code is why a connection is refused.
type Code uint8

// The codes. A player tries again only after Flooded and Moved.
const (
	// Denied stands for an unknown room, an unknown seat and a wrong key alike.
	Denied Code = iota + 1
	BadVersion
	Malformed
	Replaced
	Flooded
	Full // of spectators
	// Moved says that the match goes on elsewhere, or here once the node is back.
	Moved
)

// Refusal ends a connection but not the match. It is also the error that calls for one.
type Refusal struct {
	Code   Code
	Reason string
}

func (r Refusal) Error() string { return r.Reason }
