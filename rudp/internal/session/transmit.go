package session

import (
	"net/netip"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// The game's messages are not paced, and may exceed the window by this much, so that bulk
	// data never holds them up. Reliable ones have more, so that unreliable ones cannot either,
	// though the largest of those may start at their limit.
	unreliableHeadroom = 32 << 10
	reliableHeadroom   = 64 << 10
)

// builder is a Data packet in the making.
type builder struct {
	bytes  []byte
	header int
	record sentPacket
	fresh  int // bytes of repeatable pieces that leave for the first time
}

func (b *builder) add(f *wire.Frame) { b.bytes = f.Append(b.bytes) }

func (b *builder) padTo(size int) {
	for len(b.bytes)+wire.TagSize < size {
		b.add(&wire.Frame{Kind: wire.KindPadding})
	}
}

func (b *builder) fits(p *piece) bool {
	return len(b.bytes)+p.PieceSize()+wire.TagSize <= wire.MaxDatagram
}

// Poll returns the next datagram to send, built in buf, or nil. buf has room for wire.MaxDatagram bytes.
func (s *Session) Poll(now time.Duration, buf []byte) ([]byte, netip.AddrPort) {
	if s.number == wire.MaxPacketNumber {
		s.Abort(errExhausted)
		return nil, s.path.peer
	}
	s.advance(now)
	if s.path.probe != nil && s.path.probe.due {
		return s.challenge(now, buf)
	}
	if now >= s.trialAt() {
		return s.trial(now, buf)
	}
	b := s.begin(buf)
	b.bytes = s.arrivals.appendAck(b.bytes, now)
	empty, ackDue := len(b.bytes), now >= s.arrivals.dueAt
	if s.state != ended {
		s.addControl(now, &b)
	} else if s.lastWord {
		b.add(s.closeFrame())
		s.lastWord = false
	}
	if s.state < closing {
		s.addMessages(now, &b)
		s.addRepeats(now, &b, ackDue || len(b.bytes) > empty)
	} else {
		s.earlyAt = Never
	}
	if len(b.bytes) == empty && !ackDue {
		return nil, s.path.peer
	}
	s.arrivals.sent()
	return s.finish(now, &b), s.path.peer
}

func (s *Session) begin(buf []byte) builder {
	p := wire.Header{ID: s.id, Number: s.number + 1}.Append(buf[:0])
	first := s.flight.popped + uint64(s.flight.pieces.len)
	return builder{bytes: p, header: len(p), record: sentPacket{number: uint32(s.number + 1), firstPiece: first}}
}

// finish is the one place that seals a packet, each under a number of its own.
func (s *Session) finish(now time.Duration, b *builder) []byte {
	r := &b.record
	if r.ping {
		b.padTo(challengeSize)
	}
	s.number++
	p := s.seal.Seal(b.bytes, b.header, s.number)
	s.stats.PacketsSent++
	s.stats.BytesSent += uint64(len(p))
	if r.pieces > 0 || r.ping || r.close {
		r.at, r.token, r.size = now, wire.TokenOf(p), uint16(len(p))
		s.flight.packets.push(*r)
		s.flight.count(r, 1)
	}
	if r.bulk {
		s.sawBulk(now)
		s.window.Sent(now, len(p), s.flight.bytes, &s.rtt)
	}
	return p
}

func (s *Session) addControl(now time.Duration, b *builder) {
	if s.path.response {
		b.add(&wire.Frame{Kind: wire.KindResponse, Data: s.path.token[:]})
		s.path.response = false
	}
	if s.pingDue {
		b.add(&wire.Frame{Kind: wire.KindPing})
		b.record.ping, s.pingDue, s.pingedAt = true, false, now
	}
	if s.closeDue {
		b.add(s.closeFrame())
		b.record.close, s.closeDue = true, false
	}
}

// hasRoom reports whether the flight may grow, up to the window and that many bytes more.
func (s *Session) hasRoom(headroom int) bool {
	return s.flight.packets.len < maxFlight && (s.config.NoCongestionControl || s.flight.bytes < s.window.Bytes+headroom)
}

// addMessages fills the packet: the game's messages first, then bulk data from each channel in turn.
func (s *Session) addMessages(now time.Duration, b *builder) {
	o := &s.out
	if s.hasRoom(reliableHeadroom) {
		for _, l := range o.lanes {
			s.addFromLane(now, b, l, false)
		}
	}
	for o.unreliable.len > 0 {
		p, headroom := *o.unreliable.at(0), unreliableHeadroom
		if p.Part > 0 {
			headroom = reliableHeadroom // if the rest waited, it would go stale and waste what has left
		}
		if !s.hasRoom(headroom) || !b.fits(p) {
			break
		}
		s.addPiece(now, b, o.unreliable.pop())
	}
	if s.pacedAt() > now {
		return
	}
	for range o.lanes {
		o.turn = (o.turn + 1) % len(o.lanes)
		if b.record.bulk = s.addFromLane(now, b, o.lanes[o.turn], true); b.record.bulk {
			return
		}
	}
}

// pacedAt returns when bulk data may next leave.
func (s *Session) pacedAt() time.Duration {
	headroom := 0
	if s.flight.bulk == 0 {
		// The game's messages may fill the window for good, and only bulk data makes it grow.
		headroom = reliableHeadroom
	}
	if s.state >= closing || !s.hasRoom(headroom) {
		return Never
	}
	for _, l := range s.out.lanes {
		if p := l.head(); p != nil && p.bulk {
			if s.config.NoCongestionControl {
				return 0
			}
			return s.window.NextAt()
		}
	}
	return Never
}

func (s *Session) addFromLane(now time.Duration, b *builder, l *lane, bulk bool) (added bool) {
	for p := l.head(); p != nil && p.bulk == bulk && b.fits(p); p = l.head() {
		if p.waiting {
			s.stats.BytesResent += uint64(p.PieceSize())
		} else {
			l.sent++
		}
		if repeatable(p) {
			b.fresh += p.PieceSize()
		}
		p.copies, added = 0, true
		s.addPiece(now, b, p)
	}
	return added
}

func (s *Session) addPiece(now time.Duration, b *builder, p *piece) {
	b.add(&p.Frame)
	b.record.pieces++
	s.flight.pieces.push(p)
	p.at, p.packet, p.waiting = now, b.record.number, false
	p.copies = min(p.copies, maxCopies) + 1
}
