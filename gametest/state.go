package gametest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/statesync"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/scene"
)

// StateMatch is a room of state sync and its players, for a game of type G.
// A panic in the game passes through to the test.
type StateMatch[G any] struct {
	// Game is the node's own. Read it, or change it to set a situation up.
	Game G
	// Players is indexed by seat, and nil where that is a bot's.
	Players []*StatePlayer

	room *stateRoom
}

type stateRoom struct {
	session
	node    *statesync.Match
	stage   *stage
	clients []*StatePlayer
	joiners int
}

// NewState starts a match of state sync, with every player connected and none steering.
func NewState[G any](definition game.Definition, options Options) (*StateMatch[G], error) {
	spec := gamedef.Of(definition)
	if err := spec.Synced(); err != nil {
		return nil, err
	}
	create, err := options.create(spec)
	if err != nil {
		return nil, err
	}
	r := &stateRoom{session: newSession(spec, options, create)}
	r.node = r.newNode()
	r.node.Start()
	m := &StateMatch[G]{Players: make([]*StatePlayer, len(create.Seats)), room: r}
	var ok bool
	if m.Game, ok = r.node.Game().(G); !ok {
		return nil, fmt.Errorf("game %q takes the type argument [%v]", spec.Name, spec.State.Game)
	}
	for seat, s := range create.Seats {
		if !s.Bot {
			m.Players[seat] = r.join(seat)
		}
	}
	return m, r.err
}

func (r *stateRoom) newNode() *statesync.Match {
	r.stage = &stage{}
	return statesync.New(r.stage.watch(r.spec), r.create, func(err error) { r.err = cmp.Or(r.err, fmt.Errorf("after %v: %w", r.now, err)) })
}

func (r *stateRoom) join(seat int) *StatePlayer {
	p := &StatePlayer{room: r, seat: seat}
	r.clients = append(r.clients, p)
	p.Restart()
	return p
}

// Watch adds a spectator, who is not kept behind.
func (m *StateMatch[G]) Watch() *StatePlayer { return m.room.join(-1) }

// Autoplay hands every seat to the game's bot.
func (m *StateMatch[G]) Autoplay() {
	for _, p := range m.room.clients {
		p.Autoplay(p.seat >= 0)
	}
}

// Run lets time pass.
func (m *StateMatch[G]) Run(d time.Duration) {
	r := m.room
	run(&r.session, d, r.clients, func() { r.stage.tick(r.node.Tick) })
}

// Err is the first thing that went wrong, such as a slice that is over its bound or a NaN in an entity.
func (m *StateMatch[G]) Err() error { return m.room.err }

// Finish runs the match to its end, which the game's MatchLimit bounds, or until Err.
func (m *StateMatch[G]) Finish() (game.Result, error) { return m.room.finish(m.Run, m.room.node.End) }

// Replay returns the replay file of the match so far.
func (m *StateMatch[G]) Replay() ([]byte, error) { return encode(m.room.node.Record()) }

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
