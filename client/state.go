package client

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/scene"
)

// maxUnsentSteers is how many messages may wait for a stalled socket before the oldest steers are dropped.
const maxUnsentSteers = 16

// errSynced and errLockstep are for a call that suits the other kind of game.
var (
	errSynced   = errors.New("the match is state sync: hand the room to NewStateSession")
	errLockstep = errors.New("the match is lockstep: hand the room to NewSession")
)

// StateSession keeps the scene of a game of state sync up to date. Use it from one goroutine.
type StateSession struct {
	// Scene is where to read entities, add callbacks, steer and send commands.
	*game.Scene

	room     *Room
	state    gamedef.State
	scene    *scene.Scene
	began    time.Time
	autoplay func() error
	updating bool
	over     bool
}

// delivery is what a room of state sync has for its session: a message, or else a change of connection.
type delivery struct {
	message  wire.Message
	at       time.Time
	link     int // counts the connections from 1; 0 if there is none now
	lossy    bool
	restored bool // the connection is the first of an epoch
}

// NewStateSession starts an empty scene, which the first updates fill. It fails if the
// node's types are not the definition's.
func NewStateSession(room *Room, definition game.Definition) (*StateSession, error) {
	spec := gamedef.Of(definition)
	if room.match.Mode != StateSync {
		return nil, errLockstep
	}
	if err := spec.Synced(); err != nil {
		return nil, err
	}
	if err := errors.Join(spec.Runs(room.start), spec.State.Schema.Match(room.schema)); err != nil {
		return nil, err
	}
	s := &StateSession{room: room, state: spec.State, scene: scene.New(spec.State.Schema, room.start, room.match.Seat), began: time.Now()}
	s.Scene = spec.State.Scene(s.scene).(*game.Scene)
	s.scene.Connect(room.sender(1), room.firstLossy)
	return s, nil
}

// Update moves the scene on, runs its callbacks and sends the controls. Call it once for each
// rendered frame, and at least once a tick: the node slows down for a client that does not. It never waits,
// and inside a callback it does nothing.
func (s *StateSession) Update() {
	if s.updating {
		return
	}
	s.updating = true
	defer func() { s.updating = false }()
	r := s.room
	ended := r.life.Err() != nil
	r.mu.Lock()
	deliveries := r.deliveries
	r.deliveries, s.scene.RoundTrip = nil, r.link.rtt()
	r.mu.Unlock()
	r.drained.raise()
	for _, d := range deliveries {
		switch {
		case d.message != nil:
			if err := s.scene.Receive(d.message, d.at.Sub(s.began)); err != nil {
				r.end(roomError(wire.Refusef(wire.Malformed, "%v", err)))
			}
		case d.link > 0:
			if s.scene.Connect(r.sender(d.link), d.lossy); d.restored {
				s.scene.Restore()
			}
		default:
			s.scene.Disconnect()
		}
	}
	if ended {
		s.scene.Disconnect()
	}
	s.scene.Update(time.Since(s.began))
	s.over = ended && s.scene.Settled()
}

// Over reports whether the last Update showed the end. [Room.Result] then says why.
func (s *StateSession) Over() bool { return s.over }

// Updates calls Update at an interval, until the session is over or ctx ends. It suits a
// program that has no render loop of its own.
func (s *StateSession) Updates(ctx context.Context, interval time.Duration) iter.Seq[*game.Scene] {
	return func(yield func(*game.Scene) bool) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for ctx.Err() == nil {
			if s.Update(); !yield(s.Scene) || s.over {
				return
			}
			select {
			case <-ticker.C:
			case <-ctx.Done():
			}
		}
	}
}

// Autoplay lets the game's bot steer and send commands. Call it after each Update; it asks the bot once a tick.
func (s *StateSession) Autoplay() error {
	if s.state.Bot == nil {
		return errors.New("the game has no bot; give it one with game.PlayedBy")
	}
	if s.autoplay == nil {
		s.autoplay = s.state.Autopilot(s.scene)
	}
	return s.autoplay()
}

// sender sends on one connection only, since each has its own numbers.
func (r *Room) sender(link int) func(wire.Message) {
	return func(message wire.Message) {
		data := message.Append(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		if link != r.links {
			return
		}
		// The newest steer has the acknowledgement that the node waits for.
		if oldest := slices.IndexFunc(r.steering, wire.IsPerishable); oldest >= 0 && len(r.steering) >= maxUnsentSteers && wire.IsPerishable(data) {
			r.steering = slices.Delete(r.steering, oldest, oldest+1)
		}
		r.steering = append(r.steering, data)
		r.writable.raise()
	}
}

// serveState passes one connection's messages on to the session, until it ends.
func (r *Room) serveState(l link) error {
	if r.served++; r.served > 1 {
		r.deliver(delivery{link: r.served, lossy: l.transport == UDP, restored: l.restored})
	}
	r.deliver(delivery{message: r.hold}) // it may have come before the Start
	defer func() {
		r.mu.Lock()
		r.links, r.steering = r.served+1, nil
		r.mu.Unlock()
		r.deliver(delivery{})
	}()
	for {
		message, err := r.read(l.socket)
		switch message.(type) {
		case nil:
			return err
		case wire.Update, wire.Announcement, wire.Reply, wire.Replacement, wire.Hold:
			r.deliver(delivery{message: message, at: time.Now()})
		}
	}
}

// deliver waits while the session is far behind.
func (r *Room) deliver(d delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, update := d.message.(wire.Update); update {
		r.updates, r.flowedAt = r.updates+1, d.at
	}
	r.deliveries = append(r.deliveries, d)
	r.awaitReader(func() int { return len(r.deliveries) })
}
