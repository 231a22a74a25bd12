package game

import (
	"encoding/json"
	"fmt"
	"iter"
	"time"
)

// Match is what every player knows at the start.
type Match struct {
	// Seed is the same for all. Draw every random number of the game from it.
	// In state sync it stays on the node, and each client gets another.
	Seed         uint64
	FrameRate    int
	LogicVersion int
	Teams        int
	Seats        []Seat
	// Settings is the queue's own JSON for the game, or nil.
	Settings json.RawMessage
}

// Seconds is the length of one tick.
func (m Match) Seconds() float32 { return 1 / float32(m.FrameRate) }

func (m Match) duration(ticks float64) time.Duration {
	return time.Duration(ticks * float64(time.Second) / float64(m.FrameRate))
}

// Seat is one player of a match. In lockstep, every player and spectator sees all of it.
// In state sync, a client gets no Profile or Data but its own.
type Seat struct {
	PlayerID string
	Team     int
	HeroID   int
	// Rating is for display. A lockstep simulation must not use floats.
	Rating float64
	// Bot marks a seat that no player took. The node plays it with the game's [Bot].
	Bot bool
	// Name is for display, and may be empty.
	Name string
	// Profile is the JSON that the operator keeps for the player, or nil.
	Profile json.RawMessage
	// Data is the JSON on the player's ticket, or nil. Their client chose it, so expect anything.
	Data json.RawMessage
	// Role is the one that the matchmaker gave the seat, in a queue that has roles.
	Role string
}

// Frame is one step of a lockstep match. Every player gets the same frames,
// numbered from 1 with no gap, and applies their events in order.
type Frame[I any] struct {
	Number int
	Events []Event[I]
}

// Inputs yields each input of the frame with its seat. A seat may have none, or several.
func (f Frame[I]) Inputs() iter.Seq2[int, I] {
	return func(yield func(int, I) bool) {
		for _, e := range f.Events {
			if (e.Kind == Input || e.Kind == BotInput) && !yield(e.Seat, e.Input) {
				return
			}
		}
	}
}

// Event is one thing that happened to a seat.
type Event[I any] struct {
	Kind EventKind
	Seat int
	// Input is set if Kind is Input or BotInput.
	Input I
}

// EventKind says what an Event is. Skip kinds that you do not know.
type EventKind int

// The kinds of event.
const (
	Input    EventKind = 1 // the player sent something
	Away     EventKind = 2 // they lost their connection
	Back     EventKind = 3 // they returned
	Forfeit  EventKind = 4 // they surrendered or stayed away, and will not return
	BotIn    EventKind = 5 // the bot took the seat over
	BotOut   EventKind = 6 // it handed the seat back
	BotInput EventKind = 7 // it sent something for the seat
	Joined   EventKind = 9 // in state sync, a new player took over after a Forfeit, and Seats shows them
)

var eventNames = map[EventKind]string{
	Input: "input", Away: "away", Back: "back", Forfeit: "forfeit",
	BotIn: "bot_in", BotOut: "bot_out", BotInput: "bot_input", Joined: "joined",
}

// String returns the kind's name, for logs and tests.
func (k EventKind) String() string {
	if name, known := eventNames[k]; known {
		return name
	}
	return fmt.Sprintf("EventKind(%d)", int(k))
}

// View is what a client should draw now: the point Fraction of the way from Previous
// to Current. Read the two states, and only until the next view.
type View[S any] struct {
	// Previous is Current itself unless the simulation is a [Cloner].
	Previous, Current S
	Fraction          float64
	// Frame is the number of the frame that led to Current.
	Frame int
	// Behind counts the frames that are overdue, while the client catches up.
	Behind int
}
