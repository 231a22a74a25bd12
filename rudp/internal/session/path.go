package session

import (
	"io"
	"net/netip"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/congestion"
	"github.com/skirmish/skirmish/rudp/internal/handshake"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// challengeSize is the largest packet that holds a Challenge alone. A packet with
	// a Ping is padded to it, so that one Ping from a new address pays for its Challenge.
	challengeSize = 10 + 1 + len(wire.Token{}) + wire.TagSize
	// challengeEvery spaces the Challenges that a stream of packets from a new address earns.
	challengeEvery = 25 * time.Millisecond
)

// path is where packets go. A server moves it only to an address that has answered a Challenge.
type path struct {
	peer     netip.AddrPort
	probe    *probe
	token    wire.Token // of the last Challenge that a client got
	response bool       // is due
}

// probe is the validation of a client's new address.
type probe struct {
	addr   netip.AddrPort
	token  wire.Token
	credit int // bytes received from addr and not yet sent there
	nextAt time.Duration
	due    bool
}

// heardFrom takes an authentic packet from an address other than the peer's.
func (p *path) heardFrom(now time.Duration, from netip.AddrPort, size int, newest bool, random io.Reader) {
	if p.probe == nil || p.probe.addr != from {
		if !newest {
			return // a straggler from an address that the client has left
		}
		p.probe = &probe{addr: from}
		handshake.Fill(random, p.probe.token[:])
	}
	p.probe.credit = min(p.probe.credit+size, wire.MaxDatagram)
	p.probe.due = now >= p.probe.nextAt && p.probe.credit >= challengeSize
}

func (s *Session) challenge(now time.Duration, buf []byte) ([]byte, netip.AddrPort) {
	probe := s.path.probe
	b := s.begin(buf)
	b.add(&wire.Frame{Kind: wire.KindChallenge, Data: probe.token[:]})
	p := s.finish(now, &b)
	probe.credit -= len(p)
	probe.due, probe.nextAt = false, now+challengeEvery
	return p, probe.addr
}

func (s *Session) onChallenge(now time.Duration, token wire.Token) {
	if s.config.Server {
		return
	}
	if token != s.path.token {
		s.stats.AddressChanges++
		s.forgetPath(now)
	}
	// The Ping is repeated until the server has moved, and so earns more Challenges if this Response is lost.
	s.path.token, s.path.response, s.pingDue = token, true, true
}

func (s *Session) onResponse(now time.Duration, from netip.AddrPort, token wire.Token) {
	if probe := s.path.probe; probe == nil || probe.addr != from || probe.token != token {
		return
	}
	if from.Addr() != s.path.peer.Addr() {
		s.forgetPath(now) // a new port alone is the same path through a NAT
	}
	s.path.peer, s.path.probe = from, nil
	s.stats.AddressChanges++
	s.Moved(now)
}

// Moved sends again at once what may have gone to, or come from, an address that is no more.
func (s *Session) Moved(now time.Duration) {
	s.timeOut(now)
	s.flight.timeouts, s.pingDue = 0, true
}

func (s *Session) forgetPath(now time.Duration) {
	s.rtt, s.window, s.budget = congestion.NewRTT(now, s.rtt.Smoothed), congestion.NewWindow(), congestion.NewBudget()
}
