package gametest

import (
	"slices"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// maxRandomInput is the size of the longest random input, for a game whose inputs vary in size.
const maxRandomInput = 16

// Player is a fake client. What goes wrong in its methods comes out of [Match.Finish].
type Player[S, I any] struct {
	match *Match[S, I]
	seat  int
	auto  bool

	connected bool
	up, down  pipe
	told      playout.Told

	// The rest is lost by a restart.
	playout *playout.Player
	view    playout.View
	ledger  playout.Ledger
	epoch   int
	left    bool
}

// Send sends an input.
func (p *Player[S, I]) Send(input I) { p.check(p.playout.Send(input, p.match.now)) }

// Autoplay lets the game's bot send the player's inputs. If it has none, they are random bytes.
func (p *Player[S, I]) Autoplay(on bool) { p.auto = on }

// View is what the player last drew.
func (p *Player[S, I]) View() game.View[S] { return playout.Typed[S](p.view) }

// State is the player's confirmed state, never a predicted one. Change it to cheat.
func (p *Player[S, I]) State() S { return p.playout.Confirmed().State().(S) }

// Desynced reports whether the room has found the player's state wrong since their last restart.
func (p *Player[S, I]) Desynced() bool { return p.playout.Desynced() }

// Vote gives the player's word on the result, ahead of their simulation's. Use it to lie.
func (p *Player[S, I]) Vote(ranks ...int) { p.check(uplink[S, I]{p}.Vote(ranks...)) }

// Surrender leaves the match as a loser.
func (p *Player[S, I]) Surrender() {
	p.left = true
	p.carry(&p.up, wire.Leave{}.Append(nil))
}

// Disconnect cuts the connection, and loses whatever is on its way.
func (p *Player[S, I]) Disconnect() {
	p.connected, p.up, p.down = false, nil, nil
	p.match.node.Disconnect(p.seat)
}

// Reconnect returns with the state kept. The player gets the frames that they lack,
// and sends the inputs that the room lacks.
func (p *Player[S, I]) Reconnect() {
	if lost := p.match.restores[p.epoch:]; len(lost) > 0 {
		keep := min(slices.Min(lost), uint32(p.ledger.Received()))
		welcome := p.connect(wire.Join{Seat: p.seat, Frames: keep})
		welcome.Keep = keep
		p.ledger.GoBack(welcome) // which may drop every frame, so connect again
	}
	p.connect(wire.Join{Seat: p.seat, Frames: uint32(p.ledger.Received())})
	if p.tell(); p.left {
		p.Surrender()
	}
}

// Restart returns with nothing, and so from a snapshot or from the first frame.
func (p *Player[S, I]) Restart() {
	m := p.match
	welcome := p.connect(wire.Join{Seat: p.seat, Snapshot: true})
	config := playout.Config{
		Spec: m.spec, Seat: p.seat, Uplink: uplink[S, I]{p}, Welcome: welcome,
		Predict: m.options.Predict, RoundTrip: m.options.RoundTrip,
	}
	m.node.Feed(p.seat, func(b []byte) bool {
		switch message, _ := wire.Decode(b); message := message.(type) {
		case wire.Snapshot:
			config.Snapshot = message
		case wire.Start:
			config.Start = message
		default:
			return false // frames take the slow way
		}
		return true
	})
	fresh, err := playout.New(config)
	if p.check(err); err == nil {
		p.playout, p.ledger, p.left = fresh, playout.NewLedger(p.seat, welcome, config.Snapshot), false
		p.view = fresh.Update(m.now)
	} else {
		p.Disconnect()
	}
}

func (p *Player[S, I]) connect(join wire.Join) wire.Welcome {
	welcome, err := p.match.node.Connect(join)
	p.check(err)
	p.connected, p.up, p.down = true, nil, nil
	p.told, p.epoch = playout.Told{Inputs: welcome.Inputs}, len(p.match.restores)
	return welcome
}

func (p *Player[S, I]) check(err error) { p.match.fail(p.seat, err) }

// render is one turn of a client's loop.
func (p *Player[S, I]) render() {
	m := p.match
	for message, at := range p.down.arrivals(m.now) {
		if frame, ok := message.(wire.Frame); ok {
			p.check(p.ledger.Receive(frame, at))
		}
	}
	p.playout.Read(&p.ledger)
	p.tell() // going back may have voted again
	before := p.view.Frame
	p.view = p.playout.Update(m.now)
	switch {
	case !p.auto || !p.connected:
	case m.spec.Rules.Bot:
		p.check(p.playout.Autoplay(m.now))
	case p.view.Frame != before:
		data := make([]byte, max(m.spec.Rules.InputSize, 0))
		if m.spec.Rules.InputSize < 0 {
			data = make([]byte, m.rng.IntN(maxRandomInput+1))
		}
		for i := range data {
			data[i] = byte(m.rng.Uint32())
		}
		p.check(p.playout.SendBytes(data, m.now))
	}
}
