package scene

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// MaxCommands is how many of a connection's commands may wait for their answer.
const MaxCommands = 64

// What may become of a command, besides the game's own answer.
var (
	ErrTooFast    = errors.New("the player sends commands too fast")
	ErrUnanswered = errors.New("the connection dropped, so the command may or may not have been carried out")
	ErrOffline    = errors.New("the player is not connected, or only watches")
)

// uplink is the part of a Scene that sends. All but held starts anew with each connection.
type uplink struct {
	send    func(wire.Message) // nil while there is no connection
	lossy   bool
	owesAck bool
	writer  bitio.Writer

	held    schema.Row // the controls, or nil before they are first set
	sent    uint32     // inputs
	pending []replica.Input
	answers []func(error)
}

// Connect starts a connection, whose messages are the next that Receive gets. On a lossy
// one, inputs are repeated. send may keep nothing of a message.
func (s *Scene) Connect(send func(wire.Message), lossy bool) {
	s.Disconnect()
	if s.Seat >= 0 { // a spectator gets the same recording again, from a keyframe
		s.mirror.Reconnect()
	}
	s.send, s.lossy = send, lossy
}

// Disconnect ends the connection.
func (s *Scene) Disconnect() {
	unanswered := s.answers
	s.still, s.retime = false, s.retime || s.still
	s.correct(func() { s.uplink = uplink{held: s.held} })
	for _, answer := range unanswered {
		answer(ErrUnanswered)
	}
}

// Steer sets the controls, which are sent each tick from now on.
func (s *Scene) Steer(input any) error {
	layout, value := s.schema.Input, reflect.Indirect(reflect.ValueOf(input))
	if !value.IsValid() || value.Type() != layout.Go {
		return fmt.Errorf("the input has type %T, not %v", input, layout.Go)
	}
	row := make(schema.Row, layout.Words())
	if err := layout.Pack(row, value); err != nil {
		return err
	}
	if s.held == nil || !slices.Equal(row, s.held) {
		s.correct(func() { s.held = row })
	}
	return nil
}

// steer sends an input for each tick that the clock has entered since it stood at before.
func (s *Scene) steer(before float64) {
	if s.send == nil || s.Seat < 0 {
		return
	}
	ticks, fresh := min(int(math.Floor(s.clock)-math.Floor(before)), replica.MaxRepeats), 0
	for ; fresh < ticks && s.steering(); fresh++ {
		s.sent++
		s.pending = append(s.pending, replica.Input{Seen: replica.MomentAt(s.Moment()), Row: s.held})
	}
	repeats := fresh
	if s.lossy {
		repeats = min(len(s.pending), replica.MaxRepeats)
	}
	if ticks <= 0 || repeats == 0 && !s.owesAck {
		return
	}
	message := replica.Steer{Ack: s.mirror.Ack(), First: s.sent - uint32(repeats) + 1, Inputs: s.pending[len(s.pending)-repeats:]}
	s.writer.Reset()
	message.Write(&s.writer, s.schema.Input)
	s.owesAck = false
	s.send(wire.Steer{Data: s.writer.Bytes()})
}

// steering is false once a second of inputs has gone unconfirmed: the avatar then waits for the node.
func (s *Scene) steering() bool {
	return s.send != nil && s.held != nil && len(s.pending) < int(replica.History(s.Start.FrameRate))
}

// Command sends a command. Unless it fails, answer is called once, with nil if the game accepted it.
func (s *Scene) Command(command any, answer func(error)) error {
	value, kind := reflect.Indirect(reflect.ValueOf(command)), -1
	if value.IsValid() {
		kind = s.schema.Commands.Find(value.Type())
	}
	switch {
	case kind < 0:
		return fmt.Errorf("%T is not a command; register it with game.Accepts", command)
	case s.send == nil || s.Seat < 0 || s.halted():
		return ErrOffline
	case len(s.answers) == MaxCommands:
		return ErrTooFast
	}
	data, err := s.schema.Commands[kind].Encode(value)
	if err != nil {
		return err
	}
	if answer == nil {
		answer = func(error) {}
	}
	s.answers = append(s.answers, answer)
	s.send(wire.Command{Kind: kind, After: s.sent, Seen: uint32(replica.MomentAt(s.Moment())), Data: data})
	return nil
}

func (s *Scene) answered(reply wire.Reply) error {
	if len(s.answers) == 0 {
		return errors.New("the node answered a command that was not sent")
	}
	answer := s.answers[0]
	switch s.answers = slices.Delete(s.answers, 0, 1); reply.Verdict {
	case wire.Accepted:
		answer(nil)
	case wire.TooFast:
		answer(ErrTooFast)
	default:
		answer(errors.New(reply.Reason))
	}
	return nil
}
