package session

import (
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// MaxRepeated is the largest message that a redundant channel repeats, so that three share a packet.
	MaxRepeated = 360
	// tinyMessage is so much smaller than a packet's headers that it rides tinyCopies times on a clean path too.
	tinyMessage = 16
	tinyCopies  = 3
	// earlyRepeat is long enough to outlast the shortest fades, and far shorter than a tick.
	earlyRepeat = 8 * time.Millisecond
	// repeatGap keeps copies out of packets that would share the first one's fate.
	repeatGap = earlyRepeat / 2
	// maxCopies and repeatDepth bound the copies of one message, and the messages of a channel in one packet.
	maxCopies   = 8
	repeatDepth = 16
	// packetCost is what a packet costs beside its pieces: IPv4 and UDP, header, Ack and tag.
	packetCost = 28 + 7 + 6 + wire.TagSize
)

func repeatable(p *piece) bool {
	return p.Channel.Mode() == wire.Redundant && !p.bulk && len(p.Data) <= MaxRepeated
}

func (s *Session) sawBulk(now time.Duration) { s.bulkUntil = now + 2*s.timeout() }

// addRepeats adds copies of unacknowledged messages, newest first, to a packet that is
// leaving anyway. Otherwise it makes the early repeat, if that is due.
func (s *Session) addRepeats(now time.Duration, b *builder, leaving bool) {
	early := now >= s.earlyAt
	if early {
		s.earlyAt = Never
	}
	if b.fresh > 0 {
		s.budget.Earn(packetCost + b.fresh)
		if s.budget.Ample() {
			s.earlyAt = min(s.earlyAt, now+earlyRepeat)
		}
	}
	if !leaving && !early || s.budget.BackedOff() || !s.hasRoom(reliableHeadroom) {
		return
	}
	for _, l := range s.out.lanes {
		for i := l.sent - 1; i >= max(0, l.sent-repeatDepth); i-- {
			p := *l.pieces.at(i)
			if p.done || !repeatable(p) || p.packet == b.record.number || !b.fits(p) {
				continue
			}
			if leaving && s.mayRide(now, p) || !leaving && s.mayRepeatEarly(b, p) {
				s.stats.BytesRepeated += uint64(p.PieceSize())
				s.addPiece(now, b, p)
			}
		}
	}
}

func (s *Session) mayRide(now time.Duration, p *piece) bool {
	if now-p.at < repeatGap || p.copies >= maxCopies {
		return false
	}
	if len(p.Data) <= tinyMessage && p.copies < tinyCopies {
		return true
	}
	return s.budget.Spend(p.PieceSize(), int(p.copies))
}

func (s *Session) mayRepeatEarly(b *builder, p *piece) bool {
	cost := p.PieceSize()
	if b.record.pieces == 0 {
		cost += packetCost
	}
	return p.copies == 1 && s.budget.Spend(cost, 1)
}
