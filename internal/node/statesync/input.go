package statesync

import (
	"reflect"
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/scene"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// CommandRate is the commands a second that a seat may send, and the most it can save up.
const CommandRate = 30

// allowance is what a seat may still do. It outlasts the seat's connections.
type allowance struct {
	inputs   int
	commands int // times the tick rate
}

// burst is the most inputs that a seat can save up: a quarter of a second's, so that
// a hiccup of the network costs no movement and holding them back gains little.
func burst(rate int) int { return rate/4 + 1 }

func newAllowance(rate int) allowance { return allowance{burst(rate), CommandRate * rate} }

func (a *allowance) earn(rate int) {
	a.inputs, a.commands = min(a.inputs+1, burst(rate)), min(a.commands+CommandRate, CommandRate*rate)
}

// input waits for its tick.
type input struct {
	number uint32
	seen   replica.Moment
	row    schema.Row
}

// command waits for the inputs that were sent before it.
type command struct {
	wire.Command
	pointer any // nil if it came too fast
	expires int // the tick at which it stops waiting
}

// receive checks a message and queues what it holds. active is whether the player did something new.
func (m *Match) receive(l *link, message wire.Message) (active bool, err error) {
	switch message := message.(type) {
	case wire.Steer:
		active, err = m.receiveSteer(l, message)
	case wire.Command:
		if len(l.commands) == scene.MaxCommands {
			return false, wire.Refusef(wire.Flooded, "%d commands wait for their answer already", len(l.commands))
		}
		active, err = true, m.receiveCommand(l, message)
	default:
		return false, wire.Refusef(wire.Malformed, "a player in a match of state sync may send only steers, commands or a leave")
	}
	if err != nil {
		return false, wire.Refusef(wire.Malformed, "%v", err)
	}
	return active, nil
}

func (m *Match) receiveSteer(l *link, message wire.Steer) (active bool, _ error) {
	layout := m.spec.State.Schema.Input
	if err := m.steer.Read(message.Data, layout); err != nil {
		return false, err
	}
	l.viewer.Acknowledge(m.steer.Ack)
	for i, in := range m.steer.Inputs {
		number := m.steer.First + uint32(i)
		if number <= l.received {
			continue
		}
		if l.held == nil || !slices.Equal(in.Row, l.held) {
			if err := layout.Check(m.input, in.Row); err != nil {
				return false, err
			}
			l.held, active = append(schema.Row{}, in.Row...), true
		}
		l.received, l.inputs = number, append(l.inputs, input{number, in.Seen, l.held})
	}
	l.skipInputs(burst(m.spec.FrameRate) + 1)
	return active, nil
}

func (m *Match) receiveCommand(l *link, message wire.Command) error {
	kinds, rate := m.spec.State.Schema.Commands, m.spec.FrameRate
	if message.Kind >= len(kinds) {
		return wire.Refusef(wire.Malformed, "a command is of kind %d, and the game has %d", message.Kind, len(kinds))
	}
	layout := kinds[message.Kind]
	row, err := layout.Decode(message.Data)
	if err != nil {
		return err
	}
	pointer := reflect.New(layout.Go)
	if err := layout.Check(pointer.Elem(), row); err != nil {
		return err
	}
	c := command{Command: message, expires: m.ticks + burst(rate)}
	if s := &m.seats[l.seat]; s.commands >= rate {
		s.commands, c.pointer = s.commands-rate, pointer.Interface()
	}
	l.commands = append(l.commands, c)
	return nil
}

// skipInputs drops all but the newest few. The client learns of it as if they had been applied.
func (l *link) skipInputs(keep int) {
	if excess := len(l.inputs) - keep; excess > 0 {
		l.applied = l.inputs[excess-1].number
		l.inputs = slices.Delete(l.inputs, 0, excess)
	}
}

// takeInputs adds one input to the tick, and more after a hiccup. It then leaves one waiting,
// which evens out the next.
func (m *Match) takeInputs(l *link, kind wire.EventKind) {
	s := &m.seats[l.seat]
	taken := min(max(len(l.inputs)-1, 1), len(l.inputs), s.inputs)
	for _, in := range l.inputs[:taken] {
		m.events = append(m.events, gamedef.StateEvent{Kind: kind, Seat: l.seat, Input: in.row})
		m.world.Acts(l.seat, in.seen)
	}
	s.inputs -= taken
	l.skipInputs(min(len(l.inputs)-taken, 1))
}

// carryOut hands the game those of a seat's commands that are due, and answers them.
func (m *Match) carryOut(seat int) {
	for _, l := range m.seats[seat].links() {
		for l != nil && len(l.commands) > 0 {
			c, reply := l.commands[0], wire.Reply{}
			if c.After > l.applied && m.ticks < c.expires {
				break
			}
			l.commands = slices.Delete(l.commands, 0, 1)
			m.world.Acts(seat, replica.Moment(c.Seen))
			if c.pointer == nil {
				reply = wire.Reply{Verdict: wire.TooFast}
			} else if m.world.Ranks != nil { // in this very tick, and the state must stay as it was ranked
				reply = wire.Reply{Verdict: wire.Rejected, Reason: "the match has ended"}
			} else if err := m.spec.State.Handlers[c.Kind](m.game.Value(), seat, c.pointer); err != nil {
				reply = wire.Reply{Verdict: wire.Rejected, Reason: err.Error()}
			}
			l.queue(reply.Append(nil))
		}
	}
}
