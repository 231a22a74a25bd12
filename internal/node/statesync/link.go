package statesync

import (
	"slices"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// MaxBacklog is how many events and replies may wait for one connection, beyond what its
// transport holds. A client that is further behind is told to connect again.
const MaxBacklog = 4096

var (
	overrun = wire.Refusef(wire.Flooded, "the client is %d events behind", MaxBacklog).Append(nil)
	swamped = wire.Refusef(wire.Flooded, "the client has long been thousands of removals behind").Append(nil)
)

// link is one connection to a seat: a player's or a bot's.
type link struct {
	seat   int
	viewer *replica.Viewer

	backlog [][]byte // reliable messages
	fed     uint32   // the last tick that it was offered
	closed  bool     // nothing more joins the backlog

	inputs            []input
	held              schema.Row // the latest input
	received, applied uint32     // numbers of inputs
	commands          []command
}

func (m *Match) newLink(seat int, lossy bool) *link {
	kind := replica.Lossless
	if lossy {
		kind = replica.Lossy
	}
	budget := min(m.spec.State.Budget/m.spec.FrameRate, replica.MaxBudget)
	return &link{seat: seat, viewer: m.world.Source.NewViewer(kind, budget)}
}

// links has nil for each that the seat lacks.
func (s *seat) links() (links [2]*link) {
	if links[0] = s.player; s.bot != nil {
		links[1] = s.bot.link
	}
	return links
}

func (l *link) queue(message []byte) {
	switch {
	case l.closed:
	case len(l.backlog) < MaxBacklog:
		l.backlog = append(l.backlog, message)
	default:
		l.backlog, l.closed = [][]byte{overrun}, true
	}
}

func (m *Match) announce(message []byte, to func(seat int) bool) {
	m.recordEvent(message, to)
	for i := range m.seats {
		if links := m.seats[i].links(); links != [2]*link{} && to(i) {
			for _, l := range links {
				if l != nil {
					l.queue(message)
				}
			}
		}
	}
}

// Feed sends a seat its events and this tick's update, and reports whether no event is left over.
// A message is valid only until send returns.
func (m *Match) Feed(seat int, send func([]byte) bool) (caughtUp bool) {
	l := m.seats[seat].player
	return !m.started || l == nil || m.feed(l, send)
}

func (m *Match) feed(l *link, send func([]byte) bool) (caughtUp bool) {
	source := m.world.Source
	if m.end != nil && !l.closed && source.Tick() > 0 { // no later update would make up for a lost one
		source.NewViewer(replica.Recorded, 0).Update(m.world.View(l.seat), l.received, func(packet []byte) bool {
			l.backlog = append(l.backlog, wire.Update{Sure: true, Data: packet}.Append(nil))
			return true
		})
		l.closed = true
	}
	if !l.closed && l.viewer.Swamped() {
		l.backlog, l.closed = append(l.backlog, swamped), true
	}
	sent := 0
	for sent < len(l.backlog) && send(l.backlog[sent]) {
		sent++
	}
	if l.backlog = slices.Delete(l.backlog, 0, sent); len(l.backlog) > 0 {
		return false
	}
	if !l.closed && l.fed < source.Tick() && l.viewer.Due() {
		l.viewer.Update(m.world.View(l.seat), l.applied, func(packet []byte) bool {
			m.update = wire.Update{Data: packet}.Append(m.update[:0])
			return send(m.update)
		})
	}
	l.fed = source.Tick()
	return true
}
