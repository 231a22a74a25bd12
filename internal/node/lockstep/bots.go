package lockstep

import "github.com/skirmish/skirmish/internal/protocol/wire"

// vacant reports whether a seat is the bot's to play.
func (m *Match) vacant(s *seat) bool {
	if s.Filled || !m.spec.StandIn {
		return s.Filled
	}
	return s.ForfeitedAt != 0 || !s.Present || m.spec.IdleLimit > 0 && s.idle > m.frames(m.spec.IdleLimit)
}

// playBots adds the bot's inputs to the frame. If everyone is away the fault may be
// the node's, and bots must not play the match to a rated end.
func (m *Match) playBots() {
	if !m.roster.Attended() {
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
