package gametest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/pacing"
	"github.com/skirmish/skirmish/internal/playout"
	"github.com/skirmish/skirmish/internal/protocol"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
)

// renderInterval is the time between a fake player's views.
const renderInterval = time.Second / 60

// session is what a match of either kind has: its virtual clock and its network.
type session struct {
	spec    gamedef.Spec
	options Options
	create  protocol.Create
	rng     *rand.Rand
	err     error // the first thing that went wrong

	now            time.Duration
	ticks, renders int
	journal
}

// client is a fake one, of either kind.
type client interface {
	reachNode()
	leaveNode()
	render()
}

func newSession(spec gamedef.Spec, options Options, create protocol.Create) session {
	return session{spec: spec, options: options, create: create, rng: rand.New(rand.NewPCG(options.Seed, 0))}
}

func run[C client](s *session, d time.Duration, clients []C, tickNode func()) {
	until := s.now + d
	for {
		tick := time.Duration(s.ticks+1) * time.Second / time.Duration(s.spec.FrameRate)
		render := time.Duration(s.renders+1) * renderInterval
		if min(tick, render) > until {
			s.now = max(s.now, until)
			return
		}
		s.now = min(tick, render)
		for _, c := range clients {
			c.reachNode()
		}
		if s.now == tick {
			s.ticks++
			tickNode()
		}
		for _, c := range clients {
			c.leaveNode()
			if s.now == render {
				c.render()
			}
		}
		if s.now == render {
			s.renders++
		}
	}
}

func (s *session) fail(seat int, err error) {
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("seat %d, after %v: %w", seat, s.now, err))
	}
}

func (s *session) finish(run func(time.Duration), end func() *wire.End) (game.Result, error) {
	for end() == nil && s.err == nil {
		run(renderInterval)
	}
	if s.err != nil {
		return game.Result{}, s.err
	}
	behind := 2 * time.Second / time.Duration(s.spec.FrameRate)
	run(s.options.RoundTrip + s.options.Jitter + 2*pacing.MaxDelay + behind) // the players see the end
	return playout.Result(*end()), s.err
}

func encode(record *replay.Replay) ([]byte, error) {
	if record.End.Outcome == 0 {
		record.End = wire.End{Outcome: wire.Void, Reason: "the recording stopped"}
	}
	return record.Encode()
}
