// Package scene is a client of state sync, without its transport. It takes a room's messages,
// keeps the clock, and shows the entities as the game's own structs, a little in the past so
// that they move smoothly. The player's own is predicted instead.
//
// It is pure, so the SDK, gametest and the node's bots all run this one.
package scene

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/pacing"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// maxWaitingEvents is how many events wait for the scene to reach their tick. Beyond it the oldest come early.
const maxWaitingEvents = 8192

// Scene is one seat's or one spectator's view of a match. Times count from any one instant.
type Scene struct {
	Start wire.Start
	// Seat is -1 for a spectator.
	Seat int
	// RoundTrip is for the caller to keep current.
	RoundTrip time.Duration

	schema *schema.Schema
	mirror *replica.Mirror
	timing pacing.Timing
	now    time.Duration
	// clock is the moment to show, in ticks. It runs on when updates stop.
	clock float64
	first uint32 // the first tick that came

	interruption
	stage
	seating
	events  []event
	onEvent [][]func(pointer any) // by kind
	uplink
	prediction
}

type event struct {
	tick    uint32
	kind    int
	pointer any
}

// New makes an empty scene, which is not connected.
func New(s *schema.Schema, start wire.Start, seat int) *Scene {
	start.Seats = slices.Clone(start.Seats) // joiners change them
	return &Scene{
		Start: start, Seat: seat, schema: s,
		mirror: replica.NewMirror(s.Entities, start.FrameRate), timing: pacing.New(start.FrameRate, 0),
		stage:   stage{kinds: make([]kind, len(s.Entities))},
		onEvent: make([][]func(any), len(s.Events)),
	}
}

// Receive takes a message of the room, and when it came. It skips those that are not about state.
func (s *Scene) Receive(message wire.Message, at time.Duration) error {
	switch m := message.(type) {
	case wire.Hold:
		s.still, s.retime = m.Still, s.retime || s.still
	case wire.Update:
		s.goBack()
		before := s.mirror.Latest().Tick
		if err := s.mirror.Apply(m.Data); err != nil {
			return err
		}
		if tick := s.mirror.Latest().Tick; tick > before {
			s.arrived(tick, at)
			s.first = cmp.Or(s.first, tick)
		}
		s.owesAck = s.owesAck || !m.Sure
		s.reconcile()
	case wire.Announcement:
		s.goBack()
		return s.announced(m)
	case wire.Replacement:
		return s.replace(m)
	case wire.Reply:
		return s.answered(m)
	}
	return nil
}

func (s *Scene) announced(m wire.Announcement) error {
	if m.Kind >= len(s.schema.Events) {
		return fmt.Errorf("an event is of kind %d, and the schema has %d", m.Kind, len(s.schema.Events))
	}
	layout := s.schema.Events[m.Kind]
	row, err := layout.Decode(m.Data)
	if repeat := s.Seat < 0 && m.Tick <= s.mirror.Latest().Tick; err != nil || repeat || len(s.onEvent[m.Kind]) == 0 {
		return err
	}
	pointer := reflect.New(layout.Go)
	layout.Unpack(pointer.Elem(), schema.Exactly(row))
	if s.events = append(s.events, event{m.Tick, m.Kind, pointer.Interface()}); len(s.events) > maxWaitingEvents {
		s.deliverEvent()
	}
	return nil
}

func (s *Scene) deliverEvent() {
	e := s.events[0]
	s.events[0], s.events = event{}, s.events[1:]
	for _, f := range s.onEvent[e.kind] {
		f(e.pointer)
	}
}

// OnEvent adds a callback for the events of one type.
func (s *Scene) OnEvent(of reflect.Type, f func(pointer any)) {
	kind := s.schema.Events.Find(of)
	if kind < 0 {
		panic(fmt.Sprintf("%v is not an event; register it with game.Emits[%[1]v]()", of))
	}
	s.onEvent[kind] = append(s.onEvent[kind], f)
}

// Update moves the scene on to a time, runs the callbacks that are due and sends what is.
func (s *Scene) Update(now time.Duration) {
	elapsed := now - s.now
	if s.now = now; !s.timing.Ready() || s.halted() {
		return
	}
	// One tick more than lockstep's buffer, so that a lost update leaves no gap.
	aim := s.timing.Buffered(now) - 1
	// After a node has lost time, slewing back would take ten times as long. What is shown stays as it is.
	if lead := s.clock - max(aim, float64(s.mirror.Latest().Tick)); lead > float64(s.Start.FrameRate)/4 {
		s.clock -= math.Floor(lead)
	}
	before := s.clock
	if s.started {
		s.clock = s.timing.Follow(s.clock, aim, elapsed)
	} else {
		s.started, s.clock, before = true, aim, aim
	}
	s.steer(before)
	s.fade(elapsed)

	// An event comes before the state of its tick, while what it removes is still there.
	moment := s.Moment()
	if len(s.shown) == 0 {
		s.show(moment)
	}
	for len(s.events) > 0 && (float64(s.events[0].tick) <= moment || s.Settled()) {
		s.deliverEvent()
	}
	s.show(moment)
}

// Moment is what the scene shows, in ticks. It is never before the first that came, or a
// predicted avatar would be on show without its world.
func (s *Scene) Moment() float64 {
	newest := float64(s.mirror.Latest().Tick)
	return min(max(s.clock, newest-float64(replica.History(s.Start.FrameRate)), float64(s.first)), newest)
}

// Present is where the node's clock was at the last Update, in ticks.
func (s *Scene) Present() float64 {
	if !s.timing.Ready() {
		return 0
	}
	return s.timing.Present(s.now, s.RoundTrip)
}

// Settled reports whether the connection is gone and all that it brought has been shown.
func (s *Scene) Settled() bool {
	return s.send == nil && (!s.timing.Ready() || s.halted() || s.clock >= float64(s.mirror.Latest().Tick))
}
