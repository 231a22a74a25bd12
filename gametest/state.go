package gametest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/statesync"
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
func (m *StateMatch[G]) Run(d time.Duration) { m.room.run(d) }

func (r *stateRoom) run(d time.Duration) {
	run(&r.session, d, r.clients, func() { r.stage.tick(r.node.Tick) })
}

// Err is the first thing that went wrong, such as a slice that is over its bound or a NaN in an entity.
func (m *StateMatch[G]) Err() error { return m.room.err }

// Finish runs the match to its end, which the game's MatchLimit bounds, or until Err.
func (m *StateMatch[G]) Finish() (game.Result, error) { return m.room.finish(m.Run, m.room.node.End) }

// Replay returns the replay file of the match so far.
func (m *StateMatch[G]) Replay() ([]byte, error) { return encode(m.room.node.Record()) }
