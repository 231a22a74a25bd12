package playout

import (
	"errors"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// ErrSpectator is what a spectator gets for trying to play.
var ErrSpectator = errors.New("a spectator cannot take part in the match")

// input is one of the player's own.
type input struct {
	data  []byte
	sent  time.Duration
	frame int // in which it is expected
}

// Send sends a value of the game's input type.
func (p *Player) Send(value any, now time.Duration) error {
	data, err := p.Spec.Rules.Encode(value)
	if err != nil {
		return err
	}
	return p.SendBytes(data, now)
}

// Autoplay sends what the game's bot would. It asks the bot once for each frame in view.
func (p *Player) Autoplay(now time.Duration) error {
	switch {
	case !p.Spec.Rules.Bot:
		return fmt.Errorf("%T has no Bot method", p.Spec.Rules.State)
	case p.Uplink == nil:
		return ErrSpectator
	case p.view.Frame == p.botFrame || p.view.Behind > 0 || p.view.Current.Ranks() != nil:
		return nil
	}
	p.botFrame = p.view.Frame
	if data, ok := p.view.Current.Bot(p.Seat, &p.rng); ok {
		return p.SendBytes(data, now)
	}
	return nil
}

// SendBytes sends an input that is encoded already.
func (p *Player) SendBytes(data []byte, now time.Duration) error {
	if p.Uplink == nil {
		return ErrSpectator
	}
	if err := p.Uplink.Send(data); err != nil || !p.Predict || p.finished {
		return err
	}
	p.pace(now)
	p.pending, p.stale = append(p.pending, input{data, now, p.frame()}), true
	return nil
}

// notice reads what a confirmed frame says about this player.
func (p *Player) notice(frame wire.Frame) {
	for _, e := range frame.Events {
		switch {
		case e.Seat != p.Seat:
		case e.Kind == wire.EventDesync:
			p.desynced = frame.Number > p.Welcome.Frames // an older one speaks of the state before a restart
		case e.Kind != wire.EventInput:
		case p.earlier > 0:
			p.earlier--
		case len(p.pending) > 0:
			p.timing.Echoed(p.pending[0].sent, int(frame.Number))
			p.pending = p.pending[1:]
		}
	}
}

// predict rolls back to the confirmed state and runs on from there, on the guess that
// this player's inputs arrive as expected and that nobody else sends any. One that
// is overdue is expected in the very next frame.
func (p *Player) predict() {
	upTo := p.frame()
	if !p.stale && p.view.Frame == upTo {
		return
	}
	sim, pending := p.confirmed.Clone(), p.pending
	p.view, p.stale = View{Previous: sim, Current: sim, Frame: upTo}, false
	var events []wire.Event
	for number := p.stepped + 1; number <= upTo && sim.Ranks() == nil; number++ {
		for events = events[:0]; len(pending) > 0 && pending[0].frame <= number; pending = pending[1:] {
			events = append(events, wire.Event{Kind: wire.EventInput, Seat: p.Seat, Data: pending[0].data})
		}
		if number == upTo {
			p.view.Previous = sim.Clone()
		}
		sim.Step(wire.Frame{Number: uint32(number), Events: events})
	}
}
