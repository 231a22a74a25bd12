package statesync

import (
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/scene"
)

// bot is a client on the node. It gets a seat's very messages, so it knows no more than a player would.
type bot struct {
	link  *link
	scene *scene.Scene
	think func() error
}

// vacant reports whether a seat is the bot's to play.
func (m *Match) vacant(s *seat) bool {
	if s.Filled || !m.spec.StandIn {
		return s.Filled
	}
	return !s.Contends() || !s.Present || m.spec.IdleLimit > 0 && s.idle > m.spec.Frames(m.spec.IdleLimit)
}

// seatBot hands a seat to the bot, or back.
func (m *Match) seatBot(i int) {
	s := &m.seats[i]
	switch vacant := m.vacant(s); {
	case vacant && s.bot == nil:
		if s.bot = m.newBot(i); !s.Filled {
			m.note(wire.EventBotIn, i)
		}
	case !vacant && s.bot != nil:
		s.bot = nil
		m.note(wire.EventBotOut, i)
	}
}

func (m *Match) newBot(seat int) *bot {
	b := &bot{link: m.newLink(seat, false), scene: scene.New(m.spec.State.Schema, m.startFor(seat), seat)}
	b.scene.Connect(func(message wire.Message) {
		_, err := m.receive(b.link, message)
		must(err)
	}, false)
	b.think = m.spec.State.Autopilot(b.scene)
	return b
}

// playBots shows each bot the tick, and lets it answer. If everyone is away the
// fault may be the node's, and bots must not play the match to a rated end.
func (m *Match) playBots() {
	if m.end != nil || !m.roster.Attended() {
		return
	}
	// Half a tick late, so that rounding never makes its clock skip one.
	now, late := time.Duration(m.ticks)*time.Second/time.Duration(m.spec.FrameRate), time.Second/time.Duration(2*m.spec.FrameRate)
	for i := range m.seats {
		b := m.seats[i].bot
		if b == nil {
			continue
		}
		if b.link.closed {
			b = m.newBot(i)
			m.seats[i].bot = b
		}
		m.feed(b.link, func(data []byte) bool {
			message, err := wire.Decode(data)
			must(err)
			must(b.scene.Receive(message, now))
			return true
		})
		b.scene.Update(now + late)
		m.world.Warn(b.think())
	}
}

// must is for messages between the node and its own bots.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
