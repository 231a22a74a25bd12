package client

import "github.com/skirmish/skirmish/internal/protocol/wire"

// Match is what every player knows at the start, and where this one sits.
type Match struct {
	RoomID string
	// Seed is the same for all. Draw every random number of the game from it.
	Seed         uint64
	FrameRate    int
	LogicVersion int
	Teams        int
	Seats        []Seat
	// Seat is this player's index in Seats, and Team that seat's team.
	Seat, Team int
}

// Seat is one player of a match.
type Seat struct {
	PlayerID string
	Team     int
	HeroID   int
	// Rating is for display. A simulation must not use floats.
	Rating float64
}

// Frame is one step of a match. Every player gets the same frames, numbered from
// 1 with no gap, and applies their events in order.
type Frame struct {
	Number int
	Events []Event
}

// Event is one thing that a seat did.
type Event struct {
	Kind EventKind
	Seat int
	// Data is what the seat passed to Send, if Kind is Input.
	Data []byte
}

// EventKind says what an Event is. Skip kinds that you do not know.
type EventKind int

// The kinds of event.
const (
	Input   EventKind = 1 // the seat sent something
	Away    EventKind = 2 // it lost its connection
	Back    EventKind = 3 // it returned
	Forfeit EventKind = 4 // it surrendered or stayed away, and will not return
)

// Outcome is how a match ended.
type Outcome string

// The outcomes.
const (
	Finished Outcome = "finished" // rated by its ranks
	Void     Outcome = "void"     // not rated
	Left     Outcome = "left"     // this player forfeited, and the others play on
)

// Result is the end of a match.
type Result struct {
	Outcome Outcome
	// Ranks has one for each team if Finished: 1 is best, and equal is a draw.
	Ranks []int
	// Forfeited lists the seats that are rated as losers whatever their team's rank.
	Forfeited []int
	// Reason is for people.
	Reason string
}

func newMatch(roomID string, seat int, start wire.Start) Match {
	m := Match{RoomID: roomID, Seed: start.Seed, FrameRate: start.FrameRate, LogicVersion: start.LogicVersion, Seat: seat, Team: start.Seats[seat].Team}
	for _, s := range start.Seats {
		m.Seats = append(m.Seats, Seat{PlayerID: s.PlayerID, Team: s.Team, HeroID: s.HeroID, Rating: s.Rating})
		m.Teams = max(m.Teams, s.Team+1)
	}
	return m
}

func newFrame(frame wire.Frame) Frame {
	f := Frame{Number: int(frame.Number), Events: make([]Event, len(frame.Events))}
	for i, e := range frame.Events {
		f.Events[i] = Event{Kind: EventKind(e.Kind), Seat: e.Seat, Data: e.Data}
	}
	return f
}

func newResult(end wire.End) Result {
	switch end.Outcome {
	case wire.Finished:
		return Result{Outcome: Finished, Ranks: end.Ranks, Forfeited: end.Seats, Reason: end.Reason}
	case wire.Left:
		return Result{Outcome: Left, Reason: end.Reason}
	default:
		return Result{Outcome: Void, Reason: end.Reason}
	}
}
