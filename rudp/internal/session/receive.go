package session

import (
	"net/netip"
	"strings"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// Verdict is what became of a datagram.
type Verdict uint8

// The verdicts. A dropped datagram changes nothing but a counter.
const (
	Authentic Verdict = iota
	Forged            // malformed, truncated or sealed with another key
	Replayed          // seen before, or too old to tell
)

// Receive takes a datagram, which it overwrites.
func (s *Session) Receive(now time.Duration, from netip.AddrPort, p []byte) Verdict {
	verdict := s.receive(now, from, p)
	switch verdict {
	case Forged:
		s.stats.Forged++
	case Replayed:
		s.stats.Replayed++
	}
	return verdict
}

func (s *Session) receive(now time.Duration, from netip.AddrPort, p []byte) Verdict {
	switch wire.TypeOf(p) {
	case wire.TypeReset:
		return s.onReset(now, p)
	case wire.TypeCookie, wire.TypeAccept:
		return Replayed // the handshake's stragglers
	}
	h, size, ok := wire.ParseHeader(p)
	if !ok || h.ID != s.id {
		return Forged
	}
	body, ok := s.open.Open(p, size, h.Number)
	if !ok || !s.wellFormed(body) {
		return Forged
	}
	seen := &s.arrivals.seen
	if seen.has(h.Number) || seen.tooOld(h.Number) {
		return Replayed
	}
	if s.state == ended {
		return Authentic
	}
	if s.config.Server && from != s.path.peer {
		s.path.heardFrom(now, from, len(p), h.Number > seen.largest, s.config.Random)
	}
	seen.add(h.Number)
	s.heardAt, s.resetAt = now, Never
	s.stats.PacketsReceived++
	s.stats.BytesReceived += uint64(len(p))
	s.onFrames(now, from, h.Number, body)
	return Authentic
}

// wellFormed checks every frame before any takes effect.
func (s *Session) wellFormed(body []byte) bool {
	for len(body) > 0 {
		f, rest, ok := wire.ParseFrame(body)
		if !ok || f.Kind == wire.KindAck && f.Number > s.number {
			return false
		}
		body = rest
	}
	return true
}

func (s *Session) onFrames(now time.Duration, from netip.AddrPort, number uint64, body []byte) {
	var wantsAck, hurry, declined bool
	gaps := s.in.gaps
	for rest := body; len(rest) > 0 && s.state != ended; {
		var f wire.Frame
		f, rest, _ = wire.ParseFrame(rest)
		switch f.Kind {
		case wire.KindAck:
			s.onAck(now, &f)
		case wire.KindPing:
			wantsAck, hurry = true, true
		case wire.KindPiece:
			wantsAck = true
			if f.Split && f.Channel.IsReliable() {
				s.sawBulk(now)
			}
			if s.closed == nil {
				declined = !s.in.add(&f) || declined
			}
		case wire.KindChallenge:
			s.onChallenge(now, wire.Token(f.Data))
		case wire.KindResponse:
			s.onResponse(now, from, wire.Token(f.Data))
		case wire.KindClose:
			wantsAck, hurry = true, true
			s.onClose(string(f.Data))
		}
	}
	if declined {
		s.stats.Declined++
		if hurry {
			s.arrivals.dueAt = now // the peer must hear something, or it would time out
		}
	} else if wantsAck {
		// A new gap is reported at once, so that it is filled sooner.
		s.arrivals.take(now, number, len(body), hurry || s.in.gaps > gaps)
	}
}

func (s *Session) onClose(reason string) {
	if reason == narrowReason {
		s.Abort(ErrNarrowPath)
		return
	}
	s.Abort(&Closed{Reason: strings.ToValidUTF8(reason, "\uFFFD"), Remote: true, Undelivered: !s.out.drained()})
}

// onReset believes a Reset only if it quotes a packet in flight, which a stranger off the
// path cannot do, and the server then ignores a ping, which an eavesdropper cannot arrange.
func (s *Session) onReset(now time.Duration, p []byte) Verdict {
	id, echo, ok := wire.ParseReset(p)
	if !ok || s.config.Server || id != s.id || !s.flight.sentToken(echo) {
		return Forged
	}
	if s.resetAt == Never {
		s.resetAt, s.pingDue = now+3*s.timeout(), true
	}
	return Authentic
}
