package session

import (
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// maxFlight bounds the packets whose fate is open: 4.9 MB of full ones.
	maxFlight = 4096
	// maxOverdue is how many timed-out packets are remembered, so that a late Ack still measures the round trip.
	maxOverdue = 128
	// reorderSlack is how far a packet may be overtaken on a steady path before it counts as lost.
	reorderSlack = 10 * time.Millisecond
	// maxBackoff is the longest that backing off delays a resend, so that the end of an outage is noticed soon.
	maxBackoff = time.Second
)

// sentPacket is a packet that asks for an acknowledgement.
type sentPacket struct {
	at          time.Duration
	token       wire.Token
	firstPiece  uint64 // its pieces, as a position in all that flight.pieces ever held
	number      uint32
	size        uint16
	pieces      uint16
	ping, close bool
	bulk, acked bool
}

// flight holds the packets whose fate is open, oldest first.
type flight struct {
	packets  queue[sentPacket]
	pieces   queue[*piece]
	popped   uint64 // from pieces
	overdue  int    // packets at the front that have timed out
	bytes    int    // neither acknowledged nor timed out
	bulk     int    // of those bytes, in packets of bulk data
	timeouts int    // since the last acknowledgement
}

func (f *flight) piece(p *sentPacket, i uint16) *piece {
	return *f.pieces.at(int(p.firstPiece-f.popped) + int(i))
}

// count adds a packet's bytes to those in flight, or with a sign of -1 takes them out.
func (f *flight) count(p *sentPacket, sign int) {
	f.bytes += sign * int(p.size)
	if p.bulk {
		f.bulk += sign * int(p.size)
	}
}

func (f *flight) sentToken(token wire.Token) bool {
	for i := range f.packets.len {
		if f.packets.at(i).token == token {
			return true
		}
	}
	return false
}

// timeout is how long an acknowledgement may take.
func (s *Session) timeout() time.Duration {
	return s.rtt.Smoothed + max(4*s.rtt.Deviation, reorderSlack) + maxAckDelay
}

// timeoutAt returns when the oldest open packet times out.
func (s *Session) timeoutAt() time.Duration {
	f := &s.flight
	if f.overdue == f.packets.len {
		return Never
	}
	wait := s.timeout()
	return f.packets.at(f.overdue).at + max(wait, min(wait<<min(max(f.timeouts-1, 0), 4), maxBackoff))
}

func (s *Session) onAck(now time.Duration, ack *wire.Frame) {
	f := &s.flight
	delay := time.Duration(ack.Delay) * time.Millisecond
	lostBefore := time.Duration(-1)
	for i := 0; i < f.packets.len && uint64(f.packets.at(i).number) <= ack.Number; i++ {
		p := f.packets.at(i)
		if !ack.Acks(uint64(p.number)) {
			continue
		}
		if uint64(p.number) == ack.Number {
			if !p.acked && ack.Delay != wire.LongDelay && now-p.at >= delay {
				s.rtt.Add(now, now-p.at-delay)
			}
			// What left well before this Ack's moment and is not in it will not come.
			lostBefore = p.at + delay - reorderSlack - 2*s.rtt.Deviation
		}
		if !p.acked {
			s.onAcked(now, p, i < f.overdue)
		}
	}
	for f.packets.len > 0 {
		p := f.packets.at(0)
		if !p.acked && (uint64(p.number) > ack.Number || p.at >= lostBefore) {
			break
		}
		s.retire()
	}
	s.skipAcked()
}

func (s *Session) onAcked(now time.Duration, p *sentPacket, overdue bool) {
	f := &s.flight
	p.acked, f.timeouts = true, 0
	if !overdue {
		f.count(p, -1)
	}
	for i := range p.pieces {
		s.out.acked(f.piece(p, i))
	}
	s.width.acked(now, p)
	s.window.Acked(now, p.at, &s.rtt)
	s.budget.Acked(s.rtt.Load(now < s.bulkUntil))
	if p.close {
		s.finishClosing()
	}
}

// retire forgets the oldest packet, which is lost unless it was acknowledged.
func (s *Session) retire() {
	f := &s.flight
	p := f.packets.at(0)
	if !p.acked {
		if f.overdue == 0 {
			s.giveUp(p)
		}
		s.stats.PacketsLost++
		s.window.Lost()
		s.budget.Lost()
	}
	for range p.pieces {
		f.pieces.pop().release()
		f.popped++
	}
	f.packets.pop()
	f.overdue = max(0, f.overdue-1)
}

// giveUp stops waiting for a packet, and reports whether any of its pieces will be sent again.
func (s *Session) giveUp(p *sentPacket) (resend bool) {
	s.flight.count(p, -1)
	s.closeDue = s.closeDue || p.close
	for i := range p.pieces {
		resend = s.out.lost(s.flight.piece(p, i), p.number) || resend
	}
	if resend {
		s.width.lost(p)
	}
	return resend
}

// timeOut gives up the packets sent up to a moment.
func (s *Session) timeOut(sentBy time.Duration) {
	f := &s.flight
	for f.overdue < f.packets.len && f.packets.at(f.overdue).at <= sentBy {
		p := f.packets.at(f.overdue)
		s.pingDue = s.giveUp(p) || p.ping || s.pingDue
		f.overdue++
		s.skipAcked()
	}
	for f.overdue > maxOverdue {
		s.retire()
	}
}

// skipAcked keeps the packet after the overdue ones an open one.
func (s *Session) skipAcked() {
	f := &s.flight
	for f.overdue < f.packets.len && f.packets.at(f.overdue).acked {
		f.overdue++
	}
}
