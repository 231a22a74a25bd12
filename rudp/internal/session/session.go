// Package session owns one established connection, as a pure state machine.
//
// A driver hands it datagrams and messages, then calls Poll until that returns nothing,
// takes its messages and receipts, and polls again at Deadline. Times are durations
// since any fixed moment. It starts no goroutine and is not safe for concurrent use.
package session

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/congestion"
	"github.com/skirmish/skirmish/rudp/internal/handshake"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// Never is the deadline of something that is not going to happen.
	Never = time.Duration(math.MaxInt64)
	// closeTries is how many timeouts a Close is repeated for, since the peer leaves after acknowledging it once.
	closeTries = 6
	// maxFarewell bounds that wait on a slow path.
	maxFarewell = 2 * time.Second
	// maxGuess keeps a handshake that lost packets from slowing the first resends.
	maxGuess = 300 * time.Millisecond
	// stalledAfter is how many timeouts in a row are an outage rather than loss.
	stalledAfter = 4
)

// Why a session ends, other than by Close.
var (
	ErrTimeout   = errors.New("rudp: connection timed out")
	ErrReset     = errors.New("rudp: the server no longer knows this connection")
	errExhausted = fmt.Errorf("rudp: connection has sent its limit of %d packets", uint64(wire.MaxPacketNumber))
)

// Closed is the end of a session that one side asked for.
type Closed struct {
	Reason      string
	Remote      bool
	Undelivered bool
}

func (c *Closed) Error() string { return "closed: " + c.Reason }

// Config has no defaults: package rudp documents and fills them.
type Config struct {
	SendBuffer, ReceiveBuffer        int
	KeepAlive, Timeout, CloseTimeout time.Duration
	NoCongestionControl              bool
	Server                           bool
	Random                           io.Reader
}

// Stats mirrors rudp.Stats, which documents the fields.
type Stats struct {
	RTT, Jitter                                time.Duration
	Loss                                       float64
	Buffered, Window                           int
	PacketsSent, PacketsReceived, PacketsLost  uint64
	BytesSent, BytesReceived                   uint64
	BytesResent, BytesRepeated                 uint64
	Forged, Replayed, Declined, AddressChanges uint64
}

type state uint8

const (
	open     state = iota
	draining       // Close was called and queued messages are still leaving
	closing        // the Close frame is out
	ended
)

// Session is one end of a connection.
type Session struct {
	config     *Config
	id         uint32
	seal, open *wire.Key
	number     uint64 // of the last packet sent
	path       path
	width      width
	arrivals   arrivals
	in         inbox
	out        outbox
	flight     flight
	rtt        congestion.RTT
	window     congestion.Window
	budget     congestion.Budget
	stats      Stats

	state             state
	pingDue, closeDue bool
	lastWord          bool    // a Close is due though the session has ended
	closed            *Closed // set by Close
	err               error
	heardAt, pingedAt time.Duration
	earlyAt           time.Duration // when the early repeat is due
	bulkUntil         time.Duration // until when bulk data counts as flowing
	closeBy           time.Duration // when draining or closing stops waiting
	resetAt           time.Duration // when a Reset is believed, unless the server speaks first
}

// New returns the session that a handshake has agreed.
func New(now time.Duration, config *Config, agreed *handshake.Result, peer netip.AddrPort) *Session {
	s := &Session{
		config: config, id: agreed.ID, seal: agreed.Seal, open: agreed.Open,
		path:     path{peer: peer},
		arrivals: arrivals{dueAt: Never},
		in:       inbox{limit: config.ReceiveBuffer},
		out:      outbox{limit: int(min(int64(config.SendBuffer), int64(agreed.PeerBuffer)))},
		rtt:      congestion.NewRTT(now, min(agreed.RTT, maxGuess)),
		window:   congestion.NewWindow(),
		budget:   congestion.NewBudget(),
		pingDue:  !config.Server, // tells the server that its Accept arrived
		heardAt:  now, earlyAt: Never, closeBy: Never, resetAt: Never,
	}
	s.rtt.Bound(agreed.RTT)
	return s
}

// Send queues a copy of a message.
func (s *Session) Send(now time.Duration, channel wire.Channel, data []byte) error {
	if s.state != open {
		return ErrClosed
	}
	return s.out.add(now, channel, data, nil)
}

// SendTracked queues a copy of an unreliable message, which will get one Receipt.
func (s *Session) SendTracked(now time.Duration, channel wire.Channel, data []byte, tag uint64) error {
	if s.state != open {
		return ErrClosed
	}
	if channel.IsReliable() {
		return fmt.Errorf("rudp: channel %d is reliable, and only Latest and Unreliable channels track messages", channel)
	}
	return s.out.add(now, channel, data, &tracker{tag: tag})
}

// MaxMessage returns the largest message that Send takes on a channel.
func (s *Session) MaxMessage(channel wire.Channel) int { return s.out.maxMessage(channel) }

// Peek returns the next message, which stays next until Pop.
func (s *Session) Peek() (Message, bool) {
	if s.in.ready.len == 0 || s.closed != nil {
		return Message{}, false
	}
	return *s.in.ready.at(0), true
}

// Pop removes the message that Peek returned.
func (s *Session) Pop() {
	if s.in.ready.len > 0 {
		s.in.pop()
	}
}

// Receipts returns how many NextReceipt has.
func (s *Session) Receipts() int { return s.out.receipts.len }

// NextReceipt removes and returns the oldest receipt.
func (s *Session) NextReceipt() Receipt {
	s.out.buffered -= pieceOverhead
	return s.out.receipts.pop()
}

// Close delivers what is queued, for at most CloseTimeout, and then tells the peer why.
// Messages from the peer are discarded from now on.
func (s *Session) Close(now time.Duration, reason string) {
	if s.closed != nil {
		return
	}
	s.closed = &Closed{Reason: strings.ToValidUTF8(reason[:min(len(reason), wire.MaxReason)], "")}
	s.in = inbox{}
	if s.state == open {
		s.state, s.closeBy, s.pingDue = draining, now+s.config.CloseTimeout, !s.out.drained()
	}
}

// Dismiss is Close without the waiting: the session ends now, and its last packet tells the peer why.
func (s *Session) Dismiss(now time.Duration, reason string) {
	s.Close(now, reason)
	if s.state != ended {
		s.closed.Undelivered = !s.out.drained()
		s.Abort(s.closed)
		s.lastWord = s.stats.PacketsReceived > 0
	}
}

// Abort ends the session at once, without a word to the peer.
func (s *Session) Abort(err error) {
	if s.state == ended {
		return
	}
	s.state, s.err = ended, err
	s.timeOut(Never)
	s.out.expire(Never - 1)
}

func (s *Session) finishClosing() { s.closeBy = 0 }

// Err returns why the session has ended, or nil.
func (s *Session) Err() error { return s.err }

// Peer returns the validated address of the other end.
func (s *Session) Peer() netip.AddrPort { return s.path.peer }

// Stats returns the current figures.
func (s *Session) Stats() Stats {
	stats := s.stats
	stats.RTT, stats.Jitter, stats.Loss = s.rtt.Smoothed, s.rtt.Jitter, s.budget.Loss
	stats.Buffered, stats.Window = s.out.buffered, s.window.Bytes
	return stats
}

// Deadline returns when Poll next has work, given that it has just returned nothing.
func (s *Session) Deadline() time.Duration {
	if s.state == ended {
		return Never
	}
	return min(s.heardAt+s.config.Timeout, s.keepAliveAt(), s.timeoutAt(), s.arrivals.dueAt,
		s.earlyAt, s.pacedAt(), s.out.staleAt(), s.closeBy, s.resetAt, s.trialAt())
}

func (s *Session) keepAliveAt() time.Duration {
	wait := s.config.KeepAlive
	if s.config.Server {
		if s.stats.PacketsReceived == 0 {
			return Never
		}
		wait += wait / 2 // so that the client's ping serves both ends
	}
	return max(s.heardAt, s.pingedAt) + wait
}

// advance does what time alone causes.
func (s *Session) advance(now time.Duration) {
	switch done := s.state == closing && (now >= s.closeBy || s.resetAt != Never); {
	case done && s.width.narrow:
		s.Abort(ErrNarrowPath)
	case done:
		s.Abort(s.closed)
	case now >= s.resetAt:
		s.Abort(ErrReset)
	case now >= s.heardAt+s.config.Timeout:
		s.Abort(ErrTimeout)
	}
	if s.state == ended {
		return
	}
	if now >= s.timeoutAt() {
		s.timeOut(now - s.timeout())
		if s.flight.timeouts++; s.flight.timeouts == stalledAfter {
			s.window.Stalled()
		}
	}
	s.out.expire(now)
	s.pingDue = s.pingDue || now >= s.keepAliveAt()
	if s.state == draining && (now >= s.closeBy || s.out.drained()) {
		s.closed.Undelivered = !s.out.drained()
		s.sayFarewell(now)
	}
	s.judgeWidth(now)
}

func (s *Session) sayFarewell(now time.Duration) {
	s.state, s.closeDue, s.closeBy = closing, true, now+min(closeTries*s.timeout(), maxFarewell)
	s.flight.timeouts = 0
}

func (s *Session) closeFrame() *wire.Frame {
	if s.width.narrow {
		return &wire.Frame{Kind: wire.KindClose, Data: []byte(narrowReason)}
	}
	return &wire.Frame{Kind: wire.KindClose, Data: []byte(s.closed.Reason)}
}
