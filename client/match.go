package client

import (
	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Match is what every player knows at the start, and where this one sits.
type Match struct {
	game.Match
	RoomID string
	Game   string
	Mode   Mode
	// ChecksumEvery is the number of frames from one [Room.Checksum] to the next.
	ChecksumEvery int
	// Seat is this player's index in Seats, and Team that seat's team. Both are -1 for a spectator.
	Seat, Team int
	// Late says that this player took over a leaver's seat, and so is not rated.
	Late bool
}

// Mode says who runs a game.
type Mode string

// The modes. The first two are lockstep.
const (
	Relay     Mode = "relay"      // the players alone, who vote on the result
	Verified  Mode = "verified"   // the players and the node, which is the judge
	StateSync Mode = "state_sync" // the node alone
)

var modes = map[wire.Mode]Mode{wire.Relay: Relay, wire.Verified: Verified, wire.StateSync: StateSync}

// Frame is a frame whose inputs are the bytes that each seat passed to [Room.Send].
type Frame = game.Frame[[]byte]

func newMatch(seat protocol.Room, start wire.Start) Match {
	m := Match{RoomID: seat.ID, Game: start.Game, Mode: modes[start.Mode], ChecksumEvery: start.ChecksumEvery, Seat: seat.Seat, Team: -1, Late: seat.Late}
	m.Match = game.Match{Seed: start.Seed, FrameRate: start.FrameRate, LogicVersion: start.LogicVersion, Teams: start.Teams(), Settings: start.Settings}
	for i, s := range start.Seats {
		if m.Seats = append(m.Seats, game.Seat(s)); i == m.Seat {
			m.Team = s.Team
		}
	}
	return m
}

func newFrame(frame wire.Frame) Frame {
	f := Frame{Number: int(frame.Number)}
	for _, e := range frame.Events {
		f.Events = append(f.Events, game.Event[[]byte]{Kind: game.EventKind(e.Kind), Seat: e.Seat, Input: e.Data})
	}
	return f
}
