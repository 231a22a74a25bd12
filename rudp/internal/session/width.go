package session

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// safeSize passes every path: IPv4 promises more.
	safeSize = 512
	// suspectAfter is how many larger packets of reliable pieces are lost, with none as large arriving, before their size is suspected.
	suspectAfter = 4
	// maxTrials large Pings in a row, all lost while small ones arrive, are not chance: 1 in 16 million at 50% loss.
	maxTrials = 24
	// trialEvery spreads those over longer than a queue stays full.
	trialEvery = 200 * time.Millisecond
	// trialRest follows a trial that passed, since a peer with a full buffer keeps causing suspicion.
	trialRest = 2 * time.Second
	// narrowReason is the reason of the Close that tells the peer.
	narrowReason = "rudp: the path drops large datagrams"
)

// ErrNarrowPath ends a session, at both ends, whose path carries only small datagrams.
var ErrNarrowPath = fmt.Errorf("%w: the path drops large datagrams, though small ones pass", ErrTimeout)

// width tests whether the path carries packets of a size that keeps being lost. It sends Pings
// of that size, which a peer acknowledges even when it has no room for a piece, and small ones beside them.
type width struct {
	nextAt   time.Duration
	number   uint32 // of the last large Ping
	size     uint16 // the largest lost since one as large arrived, or zero
	losses   uint8
	trials   uint8
	answered bool // a smaller packet has arrived since the last large Ping
	narrow   bool // the verdict
}

// lost takes a packet whose pieces will be sent again.
func (w *width) lost(p *sentPacket) {
	if p.size > safeSize && w.losses < suspectAfter {
		*w = width{size: max(w.size, p.size), losses: w.losses + 1, nextAt: max(w.nextAt, p.at+trialEvery), answered: true}
	}
}

func (w *width) acked(now time.Duration, p *sentPacket) {
	switch {
	case w.size == 0 || w.narrow:
	case p.size >= w.size && w.trials == 0:
		*w = width{nextAt: w.nextAt}
	case p.size >= w.size:
		*w = width{nextAt: now + trialRest}
	case p.number > w.number:
		w.answered = true
	}
}

func (s *Session) trialAt() time.Duration {
	if s.width.losses < suspectAfter || s.state != open {
		return Never
	}
	return s.width.nextAt
}

// trial returns a large Ping, if the path has shown life since the last, and then a small one.
func (s *Session) trial(now time.Duration, buf []byte) ([]byte, netip.AddrPort) {
	w, b := &s.width, s.begin(buf)
	b.add(&wire.Frame{Kind: wire.KindPing})
	b.record.ping = true
	if w.answered {
		b.padTo(int(w.size))
		w.number, w.answered = b.record.number, false
		w.trials++
	} else {
		w.nextAt = now + max(trialEvery, s.timeout())
	}
	return s.finish(now, &b), s.path.peer
}

// judgeWidth starts to close a session whose trials have all failed.
func (s *Session) judgeWidth(now time.Duration) {
	if w := &s.width; now >= s.trialAt() && w.answered && w.trials >= maxTrials {
		w.narrow = true
		s.sayFarewell(now)
	}
}
