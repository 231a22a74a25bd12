package gametest

import (
	"errors"
	"slices"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/scene"
)

// StatePlayer is a fake client of state sync.
type StatePlayer struct {
	// Scene is what the player last drew, and where they steer and send commands. A restart replaces it.
	*game.Scene
	// Tap, if set, is shown each message that the node sends the player, lost ones too.
	Tap func(message []byte)

	room      *stateRoom
	seat      int
	scene     *scene.Scene
	epoch     int
	auto      bool
	replaced  bool
	autopilot func() error

	feed     func(send func([]byte) bool) bool // nil without a connection
	up, down pipe
}

// Autoplay lets the game's bot play.
func (p *StatePlayer) Autoplay(on bool) {
	if p.auto = on; on && p.room.spec.State.Bot == nil {
		p.auto = false
		p.check(errors.New("the game has no bot; give it one with game.PlayedBy"))
	}
}

// patience is how long Do waits, beyond the network's delay. It covers a game of one tick a second.
const patience = 10 * time.Second

// Do sends a command, and lets time pass until it is answered and every connected scene shows its effect.
// The error is the answer, such as the game's reason for a refusal, or why the command was not sent.
func (p *StatePlayer) Do(command any) error {
	r, answer, answered := p.room, game.ErrUnanswered, false
	if err := p.Command(command, func(err error) { answer, answered = err, true }); err != nil {
		return err
	}
	deadline := r.now + 2*(r.options.RoundTrip+r.options.Jitter) + patience
	for !answered && r.now < deadline {
		r.run(renderInterval)
	}
	tick := float64(r.stage.world.Source.Tick())
	behind := func(c *StatePlayer) bool {
		return !c.scene.Settled() && c.scene.Moment() < tick && (c.seat < 0 || !c.replaced && !r.node.Forfeited(c.seat))
	}
	for slices.ContainsFunc(r.clients, behind) && r.now < deadline {
		r.run(renderInterval)
	}
	return answer
}

// Surrender leaves the match as a loser.
func (p *StatePlayer) Surrender() { p.post(wire.Leave{}) }

// Disconnect cuts the connection, and loses whatever is on its way.
func (p *StatePlayer) Disconnect() {
	p.feed, p.up, p.down = nil, nil, nil
	if p.scene.Disconnect(); p.seat >= 0 && !p.replaced {
		p.room.node.Disconnect(p.seat)
	}
}

// Reconnect returns with the scene and its callbacks kept.
func (p *StatePlayer) Reconnect() {
	if p.refused() {
		return
	}
	r, join := p.room, wire.Join{Seat: p.seat, Lossy: p.room.options.Loss > 0}
	var err error
	if p.up, p.down = nil, nil; p.seat < 0 {
		p.feed, err = r.node.Watch(join)
	} else {
		_, err = r.node.Connect(join)
		p.feed = func(send func([]byte) bool) bool { return r.node.Feed(p.seat, send) }
	}
	p.check(err)
	p.feed(func(b []byte) bool {
		if message, _ := wire.Decode(b); p.scene == nil {
			if start, ok := message.(wire.Start); ok {
				p.scene = scene.New(r.spec.State.Schema, start, p.seat)
			}
		}
		return p.carryDown(b)
	})
	p.scene.RoundTrip = r.options.RoundTrip
	if p.scene.Connect(p.post, join.Lossy); p.epoch < len(r.restores) {
		p.epoch = len(r.restores)
		p.scene.Restore()
	}
}

// Restart returns with a new scene.
func (p *StatePlayer) Restart() {
	if p.refused() {
		return
	}
	p.scene, p.autopilot, p.epoch = nil, nil, len(p.room.restores)
	p.Reconnect()
	p.Scene = p.room.spec.State.Scene(p.scene).(*game.Scene)
}

func (p *StatePlayer) check(err error) { p.room.fail(p.seat, err) }

func (p *StatePlayer) post(message wire.Message) {
	if p.feed != nil && p.seat >= 0 {
		p.check(p.room.carry(&p.up, message.Append(nil)))
	}
}

func (p *StatePlayer) carryDown(b []byte) bool {
	b = slices.Clone(b)
	if p.Tap != nil {
		p.Tap(b)
	}
	p.check(p.room.carry(&p.down, b))
	return true
}

func (p *StatePlayer) reachNode() {
	for message := range p.up.arrivals(p.room.now) {
		p.check(p.room.node.Receive(p.seat, message))
	}
}

func (p *StatePlayer) leaveNode() {
	if p.feed != nil && p.feed(p.carryDown) && p.room.node.End() != nil {
		p.feed = nil
	}
}

// render is one turn of a client's loop.
func (p *StatePlayer) render() {
	r := p.room
	for message, at := range p.down.arrivals(r.now) {
		if refusal, ok := message.(wire.Refusal); ok {
			p.check(refusal)
		}
		p.check(p.scene.Receive(message, at))
	}
	if p.feed == nil && len(p.down) == 0 {
		p.scene.Disconnect()
	}
	p.scene.Update(r.now)
	if p.auto && p.autopilot == nil {
		p.autopilot = r.spec.State.Autopilot(p.scene)
	}
	if p.auto {
		p.check(p.autopilot())
	}
}
