package scene

import (
	"time"

	"github.com/skirmish/skirmish/internal/state/replica"
)

// interruption is the part of a Scene that gets it through a restore of its match.
type interruption struct {
	still    bool // the room holds still
	restored bool // what the scene has is of an earlier epoch
	retime   bool // the next tick sets a new pace
}

// Restore says that the messages from now on are of a new epoch. What is on show stays until they replace it.
func (s *Scene) Restore() { s.restored, s.replacedAt = true, nil }

// halted reports whether the scene's clock stands, and nothing is sent.
func (s *Scene) halted() bool { return s.still || s.restored }

// goBack forgets the earlier epoch, whose ticks may be above those to come.
func (s *Scene) goBack() {
	if !s.restored {
		return
	}
	s.restored, s.started, s.first = false, false, 0
	s.mirror, s.events, s.prediction = replica.NewMirror(s.schema.Entities, s.Start.FrameRate), nil, prediction{input: s.input}
	s.timing.Forget()
}

func (s *Scene) arrived(tick uint32, at time.Duration) {
	if s.retime {
		s.timing.Forget()
	}
	s.retime = false
	s.timing.Arrived(int(tick), at)
}
