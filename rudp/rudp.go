// Package rudp carries a game's messages over UDP: encrypted, reliable where asked,
// and quick on a link that loses packets.
//
// A server calls [Listen] and a client [Dial]; they share a key beforehand. Each gets a
// [Conn] to send on, and its [Handler] is called with what arrives. A listener runs two
// goroutines however many connections it has, and sending never waits.
//
// docs/rudp.md is the manual, and docs/rudp-protocol.md specifies the bytes.
package rudp

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/session"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// Channel says how a message travels. Each mode has 16 channels, from Reliable to
// Reliable+15 and so on. They need no setting up, and a loss on one never delays another.
type Channel uint8

const (
	// Reliable messages arrive once and in order.
	Reliable = Channel(wire.Reliable)
	// Redundant is Reliable that spends bytes to save time: on a lossy path it
	// repeats small messages without waiting to hear that they were lost.
	Redundant = Channel(wire.Redundant)
	// Latest messages may be lost, and one never arrives after a newer one.
	Latest = Channel(wire.Latest)
	// Unreliable messages arrive at most once, in any order.
	Unreliable = Channel(wire.Unreliable)
)

// MaxUnsplit is the largest message that travels in one datagram: 1,120 bytes.
const MaxUnsplit = wire.MaxPiece

// Handler is told what happens on a connection. Any field may be nil.
//
// The calls for all the connections of a listener come one at a time, so they must not
// block. They may use any method of any Conn.
type Handler struct {
	// Message is given a message, and keeps data if it returns true. If it returns false,
	// the message is offered again within 5 ms and later ones wait behind it. Once
	// ReceiveBuffer is full the peer is held back, and no reliable message is lost.
	Message func(c *Conn, channel Channel, data []byte) bool
	// Receipt is called once for each SendTracked. If acked, the message or, on a
	// Latest channel, a newer one has reached the peer. If not, it most likely has not.
	Receipt func(c *Conn, tag uint64, acked bool)
	// Closed is the last call. err is a *CloseError, ErrTimeout, ErrNarrowPath, ErrReset or the socket's failure.
	Closed func(c *Conn, err error)
}

// Config tunes one end of a connection. The zero value suits a game, and the two ends need not agree.
type Config struct {
	// SendBuffer bounds the bytes queued or unacknowledged, as does the peer's ReceiveBuffer.
	// The largest message is half of the smaller. Zero means 1 MiB.
	SendBuffer int
	// ReceiveBuffer bounds the bytes that have arrived and that Message has not taken. Zero means 1 MiB.
	ReceiveBuffer int
	// Timeout is how long the peer may be silent. Zero means 10 s.
	Timeout time.Duration
	// KeepAlive is the silence after which the peer is pinged, at most half of Timeout. Zero means a fifth of it.
	KeepAlive time.Duration
	// CloseTimeout is how long Close tries to deliver what is queued. Zero means 3 s.
	CloseTimeout time.Duration
	// NoCongestionControl sends everything as soon as it is queued, for a network that is known to have room.
	NoCongestionControl bool
}

const (
	defaultBuffer       = 1 << 20
	maxBuffer           = 1 << 30 // fits an int everywhere
	defaultTimeout      = 10 * time.Second
	defaultCloseTimeout = 3 * time.Second
	maxWait             = 24 * time.Hour // keeps deadlines from overflowing
)

// resolve checks the configuration and fills in its defaults.
func (c Config) resolve(server bool) (*session.Config, error) {
	var err error
	timeout := setting(&err, "Timeout", c.Timeout, defaultTimeout, 10*time.Millisecond, maxWait)
	resolved := &session.Config{
		SendBuffer:          setting(&err, "SendBuffer", c.SendBuffer, defaultBuffer, wire.MinBuffer, maxBuffer),
		ReceiveBuffer:       setting(&err, "ReceiveBuffer", c.ReceiveBuffer, defaultBuffer, wire.MinBuffer, maxBuffer),
		Timeout:             timeout,
		KeepAlive:           setting(&err, "KeepAlive", c.KeepAlive, timeout/5, time.Millisecond, timeout/2),
		CloseTimeout:        setting(&err, "CloseTimeout", c.CloseTimeout, defaultCloseTimeout, time.Millisecond, maxWait),
		NoCongestionControl: c.NoCongestionControl,
		Server:              server,
		Random:              rand.Reader,
	}
	return resolved, err
}

// setting returns value, or fallback for zero. It sets *err if value is the first to be out of range.
func setting[T int | time.Duration](err *error, name string, value, fallback, least, most T) T {
	if value == 0 {
		return fallback
	}
	if *err == nil && (value < least || value > most) {
		*err = fmt.Errorf("rudp: %s is %v, and must be from %v to %v", name, value, least, most)
	}
	return value
}
