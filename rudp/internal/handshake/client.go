// Package handshake owns the four packets that open a connection. Both sides are
// pure: they take the time and datagrams, and return datagrams.
package handshake

import (
	"io"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// ResendEvery is short because handshake packets are tiny and a player is waiting.
	ResendEvery = 150 * time.Millisecond
	// restartAfter gives up on a cookie that earns no answer.
	restartAfter = 3 * time.Second
	// maxRenewals is how many void cookies are replaced before that, so that an address that never holds still makes no flood.
	maxRenewals = 8
)

// Result is what both sides have agreed.
type Result struct {
	ID         uint32
	Identity   string
	Seal, Open *wire.Key
	PeerBuffer uint32
	RTT        time.Duration // too high if a packet was lost
}

// Client is the dialling side.
type Client struct {
	Identity, Secret string
	Buffer           uint32
	Random           io.Reader

	nonce      wire.Nonce
	packet     []byte
	seal, open *wire.Key // nil until a cookie arrives
	cookieAt   time.Duration
	renewals   int
}

// Packet returns what to send now: at the start, after progress, and every ResendEvery.
func (c *Client) Packet(now time.Duration) []byte {
	if c.packet == nil || c.seal != nil && now-c.cookieAt >= restartAfter {
		Fill(c.Random, c.nonce[:])
		c.packet, c.seal, c.open, c.renewals = wire.Hello(c.nonce), nil, nil, 0
	}
	return c.packet
}

// Step is what a datagram did to a Client. All is zero if it was ignored.
type Step struct {
	Progress bool // Packet has something new
	Refusal  wire.Refusal
	Result   *Result
}

// Receive takes a datagram, which it may overwrite.
func (c *Client) Receive(now time.Duration, p []byte) Step {
	if nonce, why, ok := wire.ParseRefuse(p); ok && nonce == c.nonce {
		return Step{Refusal: why}
	}
	nonce, cookie, ok := wire.ParseCookieReply(p)
	if ok && c.seal != nil && nonce == wire.NextNonce(c.packet) && c.renewals < maxRenewals {
		c.nonce, c.seal = nonce, nil
		c.renewals++
	}
	// Only the first cookie for a nonce counts: two Connects under one key would share a GCM nonce.
	if c.seal == nil {
		if !ok || nonce != c.nonce {
			return Step{}
		}
		c.seal, c.open = wire.Keys(c.Secret, c.Identity, c.nonce, cookie.Nonce())
		c.packet = wire.Connect{Client: c.nonce, Cookie: cookie, Buffer: c.Buffer, Identity: c.Identity}.Seal(c.seal)
		c.cookieAt = now
		return Step{Progress: true}
	}
	accept, ok := wire.OpenAccept(p, c.open)
	if !ok {
		return Step{}
	}
	return Step{Result: &Result{
		ID: accept.ID, Identity: c.Identity, Seal: c.seal, Open: c.open, PeerBuffer: accept.Buffer, RTT: now - c.cookieAt,
	}}
}

// Fill fills b from a source that, like crypto/rand, never fails.
func Fill(random io.Reader, b []byte) {
	if _, err := io.ReadFull(random, b); err != nil {
		panic("rudp: no randomness: " + err.Error())
	}
}
