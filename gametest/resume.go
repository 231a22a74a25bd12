package gametest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
)

// difference is the first tick at which a match that was restored departs from the unbroken one.
type difference struct {
	// RestoredAt is the last tick before the restore, and Tick the one after which the two differ.
	RestoredAt, Tick int
	// What names the value that differs.
	What string
	// Suspects lists fields of the game that the restore changed. Some may be harmless, such as a buffer.
	Suspects []string
	// Random says that two restored copies differ too, so the cause may not be in Snapshot or Restore.
	Random bool
}

func (d *difference) Error() string {
	text := fmt.Sprintf("a match that is restored after tick %d differs after tick %d: %s", d.RestoredAt, d.Tick, d.What)
	switch {
	case d.Random:
		return text + "\nit also differs from run to run: look for a range over a map, a global variable, the clock, or a generator other than World.Rand"
	case len(d.Suspects) > 0:
		return text + "\nSnapshot or Restore may have missed one of these:\n\t" + strings.Join(d.Suspects, "\n\t")
	}
	return text + "\nlook for what a closure holds, and for a subscription that Restore does not make again"
}

// CheckResume checks that a game of state sync survives the loss of its node at any tick. The game's bot, or random
// inputs and commands, play for up to two minutes of game time under [StateMatch.CheckResume], with one
// player away for a moment. For lockstep, [CheckSync] checks all that resuming needs.
func CheckResume(definition game.Definition, options Options) error {
	m, err := NewState[any](definition, options)
	if err != nil {
		return err
	}
	r := m.room
	if r.spec.PlaysBots() {
		m.Autoplay()
	}
	const step = time.Second / 4
	return r.rehearse(func() {
		for r.now < syncLength && r.node.End() == nil && r.err == nil && r.stage.err == nil {
			switch r.now {
			case time.Second:
				r.clients[0].Disconnect()
			case 2 * time.Second:
				r.clients[0].Reconnect()
			}
			for _, p := range r.clients {
				p.mash()
			}
			m.Run(step)
		}
	})
}

// CheckResume is Run, while the game is restored from a snapshot before every tick. Each copy is handed
// the same inputs and commands, and must come to the same entities, snapshot, events, sight and reports.
// Otherwise the error names the first difference. It sees only the rules that the match reaches.
//
// Meanwhile [game.Rewind] goes back no further than the last tick, as in a match that has just resumed.
func (m *StateMatch[G]) CheckResume(d time.Duration) error {
	return m.room.rehearse(func() { m.Run(d) })
}

func (r *stateRoom) rehearse(play func()) error {
	if !r.spec.Resumes() {
		return cannotResume(r.spec)
	}
	r.stage.rehearsal = rehearsal{on: true}
	play()
	r.stage.on = false
	return cmp.Or(r.stage.err, r.err)
}

func cannotResume(spec gamedef.Spec) error {
	return fmt.Errorf("game %q cannot resume: %v needs the methods of game.Resumable", spec.Name, spec.State.Game)
}

// mash steers at random and sends a random command, unless the bot plays.
func (p *StatePlayer) mash() {
	if p.auto {
		return
	}
	state, rng := &p.room.spec.State, p.room.rng
	// What does not fit its tags is refused here, as a player's would be.
	_ = p.Steer(randomValue(state.Input, rng).Interface())
	if n := len(state.Commands); n > 0 {
		_ = p.Command(randomValue(state.Commands[rng.IntN(n)], rng).Interface(), nil)
	}
}

// randomValue has small numbers, since those are the ones that mean something in most games.
func randomValue(of reflect.Type, rng *rand.Rand) reflect.Value {
	v := reflect.New(of).Elem()
	switch {
	case v.CanInt():
		v.SetInt(rng.Int64N(7) - 3)
	case v.CanUint():
		v.SetUint(rng.Uint64N(8))
	case v.CanFloat():
		v.SetFloat(2 * rng.NormFloat64())
	case of.Kind() == reflect.Bool:
		v.SetBool(rng.IntN(2) == 0)
	case of.Kind() == reflect.Array || of.Kind() == reflect.Struct:
		for _, part := range parts(v) {
			if part.CanSet() {
				part.Set(randomValue(part.Type(), rng))
			}
		}
	}
	return v
}
