package lockstep

import (
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// vacant reports whether a seat is the bot's to play.
func (m *Match) vacant(s *seat) bool {
	if s.filled || !m.spec.StandIn {
		return s.filled
	}
	return s.forfeitedAt != 0 || !s.present || m.spec.IdleLimit > 0 && s.idle > m.frames(m.spec.IdleLimit)
}

// playBots adds the bot's inputs to the frame. If everyone is away the fault may be
// the node's, and bots must not play the match to a rated end.
func (m *Match) playBots() {
	if !slices.ContainsFunc(m.seats, func(s seat) bool { return s.present && s.forfeitedAt == 0 }) {
		return
	}
	for i := range m.seats {
		s := &m.seats[i]
		if !m.vacant(s) {
			continue
		}
		if !s.bot {
			s.bot = true
			m.events = append(m.events, wire.Event{Kind: wire.EventBotIn, Seat: i})
		}
		if data, ok := m.sim.Bot(i, &m.rng); ok {
			m.events = append(m.events, wire.Event{Kind: wire.EventBotInput, Seat: i, Data: data})
		}
	}
}
