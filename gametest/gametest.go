// Package gametest runs a game with fake players in virtual time, on the code that a
// node and a client really use. A match of minutes takes milliseconds, and the same
// options always give the same match.
//
// For lockstep use [New], and start with [CheckSync], which finds most causes of desyncs by itself.
// For state sync use [NewState], and [CheckResume] to check that a match survives its node.
package gametest

import (
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/lockstep"
)

// Match is a room and its players, for a game whose simulation is S and whose input is I.
// A panic in the game passes through to the test.
type Match[S, I any] struct {
	// Players is indexed by seat, and nil where that is a bot's.
	Players []*Player[S, I]

	players []*Player[S, I] // without the gaps
	node    *lockstep.Match
	session
}

// New starts a match, with every player connected and none sending anything.
func New[S, I any](definition game.Definition, options Options) (*Match[S, I], error) {
	return start[S, I](gamedef.Of(definition), options)
}

func start[S, I any](spec gamedef.Spec, options Options) (*Match[S, I], error) {
	if err := gamedef.Typed[S, I](spec); err != nil {
		return nil, err
	}
	create, err := options.create(spec)
	if err != nil {
		return nil, err
	}
	m := &Match[S, I]{session: newSession(spec, options, create), node: lockstep.New(spec, create)}
	m.node.Start()
	m.Players = make([]*Player[S, I], len(create.Seats))
	for seat, s := range create.Seats {
		if !s.Bot {
			p := &Player[S, I]{match: m, seat: seat}
			m.Players[seat], m.players = p, append(m.players, p)
			p.Restart()
		}
	}
	return m, m.err
}

// Autoplay hands every seat to the game's bot. See [Player.Autoplay].
func (m *Match[S, I]) Autoplay() {
	for _, p := range m.players {
		p.Autoplay(true)
	}
}

// Run lets time pass.
func (m *Match[S, I]) Run(d time.Duration) { run(&m.session, d, m.players, m.node.Tick) }

// Finish runs the match to its end, which the game's MatchLimit bounds. The error is the
// first that a player met, such as an input that is too large.
func (m *Match[S, I]) Finish() (game.Result, error) {
	return m.finish(m.Run, m.node.End)
}

// Replay returns the replay file of the match so far.
func (m *Match[S, I]) Replay() ([]byte, error) { return encode(m.node.Record()) }
