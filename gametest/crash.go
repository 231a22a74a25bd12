package gametest

import (
	"fmt"
	"time"

	"github.com/skirmish/skirmish/internal/node/lockstep"
	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Crash saves the match, lets it run on for lost, and then kills its node. A new node restores the save, and the
// players who are connected go back to that and play on. The others miss the deadline, and forfeit.
// With nothing lost it is a handover, as at the end of a drain.
//
// The error is why a real match would be void, such as a simulation that runs differently the second time.
func (m *Match[S, I]) Crash(lost time.Duration) error {
	next, err := crash(&m.session, m.node, func() { m.Run(lost) }, func() *lockstep.Match { return lockstep.New(m.spec, m.create) })
	if err != nil {
		return err
	}
	m.node = next
	for _, p := range m.players {
		if p.connected {
			p.Reconnect()
		}
		next.Overstay(p.seat)
	}
	return m.err
}

// Crash is [Match.Crash] for state sync. Game is then the restored one, so take pointers from it again.
// It does not compare the two: [StateMatch.CheckResume] does.
func (m *StateMatch[G]) Crash(lost time.Duration) error {
	r := m.room
	if !r.spec.Resumes() {
		return cannotResume(r.spec)
	}
	old := r.stage
	next, err := crash(&r.session, r.node, func() { m.Run(lost) }, r.newNode)
	if err != nil {
		r.stage = old
		return err
	}
	r.node, m.Game = next, next.Game().(G)
	for _, p := range r.clients {
		switch {
		case p.feed == nil:
		case p.seat >= 0 && next.Forfeited(p.seat):
			p.Disconnect()
		default:
			p.Reconnect()
		}
		if p.seat >= 0 {
			next.Overstay(p.seat)
		}
	}
	return r.err
}

// journal is what outlives a node.
type journal struct {
	logs [][]byte
	// restores has for each epoch the last frame that the next one kept.
	restores []uint32
}

type resumable interface {
	room.Resumable
	Forfeits() []int
	End() *wire.End
}

func crash[M resumable](s *session, node M, playOn func(), fresh func() M) (next M, _ error) {
	var state []byte
	save := func() error {
		log, saved, err := node.Save(nil, nil)
		if err != nil {
			return fmt.Errorf("after %v the match cannot be saved: %w", s.now, err)
		}
		s.logs, state = append(s.logs, log), saved
		return nil
	}
	err := save()
	forfeits := len(node.Forfeits())
	if playOn(); err == nil && node.End() != nil { // a node saves the end before it tells anyone
		err = save()
	}
	if err != nil {
		return next, err
	}
	next = fresh()
	frames, err := next.Restore(s.logs, state)
	if err != nil {
		return next, fmt.Errorf("after %v the match cannot be restored: %w", s.now, err)
	}
	s.restores = append(s.restores, frames)
	for _, seat := range node.Forfeits()[forfeits:] { // the lobby has freed them
		next.Expel(seat)
	}
	return next, nil
}
