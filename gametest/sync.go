package gametest

import (
	"cmp"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/replay"
	"github.com/skirmish/skirmish/kit/fixed"
)

const (
	// syncLength is the most game time that CheckSync and CheckResume play.
	syncLength = 2 * time.Minute
	// clockStride is how far a shifted clock moves each frame. It changes every unit of a time.
	clockStride = 25*time.Hour + 61*time.Second + 1_001_001*time.Nanosecond
)

// CheckSync has the game's bot, or random inputs, play for up to two minutes of game time,
// with one player away for a moment, and then calls [Match.CheckSync].
func CheckSync(t *testing.T, definition game.Definition, options Options) error {
	spec := gamedef.Of(definition)
	spec.Kind = gamedef.Verified // so that a desync does not cut the match short
	m, err := start[any, any](spec, options)
	if err != nil {
		return err
	}
	m.Autoplay()
	m.Run(time.Second)
	m.players[0].Disconnect()
	m.Run(time.Second)
	m.players[0].Reconnect()
	for m.now < syncLength && m.node.End() == nil {
		m.Run(time.Second)
	}
	return errors.Join(m.CheckSync(t), m.err)
}

// CheckSync runs the frames so far several times, and compares checksums after each frame:
// twice in the same way, under another clock, through snapshots, through clones, and
// with the bot looking on. The error names the first frame that differs. It needs t for
// testing/synctest, so it cannot run inside a bubble.
//
// It sees only what Checksum covers, and floats differ only between machines.
func (m *Match[S, I]) CheckSync(t *testing.T) error {
	record, rules := m.node.Record(), m.spec.Rules
	fresh := func() gamedef.Simulation { return rules.New(record.Start) }
	var sums []wire.Checksum
	record.Checksums, record.End = nil, wire.End{}
	if _, err := record.Run(fresh, func(sim gamedef.Simulation, frame wire.Frame) (gamedef.Simulation, error) {
		sim.Step(frame)
		sums = append(sums, wire.Checksum{Frame: frame.Number, Sum: sim.Checksum()})
		return sim, nil
	}); err != nil {
		return err
	}
	record.Checksums = sums

	var desync error
	again := func(applies bool, cause string, step func(gamedef.Simulation, wire.Frame) (gamedef.Simulation, error)) {
		if !applies || desync != nil {
			return
		}
		_, err := record.Run(fresh, step)
		if d, ok := errors.AsType[*replay.Difference](err); ok {
			desync = fmt.Errorf("frame %d differs %s (%s)", d.Frame, cause, d.What)
		}
	}
	again(true, "on a second run: look for a range over a map, a global variable, math/rand or the clock", replay.Step)
	synctest.Test(t, func(*testing.T) {
		again(true, "at another time: the game reads the clock", func(sim gamedef.Simulation, frame wire.Frame) (gamedef.Simulation, error) {
			time.Sleep(min(clockStride, 200*365*24*time.Hour/time.Duration(len(record.Frames))))
			return replay.Step(sim, frame)
		})
	})
	again(rules.Snapshots, "after a snapshot: Snapshot or Restore misses part of the state", func(sim gamedef.Simulation, frame wire.Frame) (gamedef.Simulation, error) {
		restored, err := throughSnapshot(sim, fresh())
		if err != nil {
			return nil, err
		}
		return replay.Step(restored, frame)
	})
	again(rules.Clones, "after a rollback: Clone misses or shares part of the state", func(sim gamedef.Simulation, frame wire.Frame) (gamedef.Simulation, error) {
		clone := sim.Clone()
		sim.Step(frame)
		return replay.Step(clone, frame)
	})
	rng := fixed.NewRand(record.Start.Seed)
	again(rules.Bot, "after the bot's turn: Bot changes the state", func(sim gamedef.Simulation, frame wire.Frame) (gamedef.Simulation, error) {
		sim.Bot(int(frame.Number)%len(m.Players), &rng)
		return replay.Step(sim, frame)
	})
	return desync
}

func throughSnapshot(from, to gamedef.Simulation) (gamedef.Simulation, error) {
	snapshot, err := from.Snapshot()
	if err != nil {
		return nil, err
	}
	if len(snapshot) > wire.MaxSnapshot {
		return nil, fmt.Errorf("the snapshot has %d bytes; the limit is %d", len(snapshot), wire.MaxSnapshot)
	}
	return to, to.Restore(snapshot)
}

// Verify runs a replay file again, as `skirmish replay verify` does, and returns its
// last checksum. Keep one beside your tests, to notice a change of the rules that needs
// a new logic version, and run that test on every processor that you ship for.
//
// A match of state sync cannot run again: Verify decodes all of it, and the checksum is zero.
func Verify(definition game.Definition, file []byte) (checksum uint32, err error) {
	spec := gamedef.Of(definition)
	record, err := replay.Decode(file)
	if err := cmp.Or(spec.Validate(), err); err != nil {
		return 0, err
	}
	return record.Verify(spec)
}
