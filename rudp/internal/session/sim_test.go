package session

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp/badlink"
	"github.com/skirmish/skirmish/rudp/internal/handshake"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const ms = time.Millisecond

var (
	serverAddr = netip.MustParseAddrPort("192.0.2.1:7400")
	wifi       = netip.MustParseAddrPort("198.51.100.1:5000")
	mobile     = netip.MustParseAddrPort("203.0.113.1:6000")

	mobileLink = badlink.Profile{Latency: 30 * ms, Jitter: 5 * ms}
)

// sim runs two sessions over a link on one thread, so that a seed repeats a run exactly.
type sim struct {
	t              testing.TB
	now            time.Duration
	client, server *side
	transit        []transit
	tap            func(transit) // sees every datagram sent
}

type side struct {
	*Session
	addr     netip.AddrPort
	link     *badlink.Link // towards the other side
	paused   bool
	got      []arrival
	receipts []Receipt
}

type arrival struct {
	Message
	at time.Duration
}

type transit struct {
	at       time.Duration
	from, to netip.AddrPort
	data     []byte
}

func newSim(t testing.TB, profile badlink.Profile, seed uint64, change ...func(*Config)) *sim {
	newSide := func(server bool, addr, peer netip.AddrPort, seed uint64) *side {
		config := &Config{
			SendBuffer: 1 << 20, ReceiveBuffer: 1 << 20, Server: server, Random: rand.NewChaCha8([32]byte{byte(seed)}),
			KeepAlive: 2 * time.Second, Timeout: 10 * time.Second, CloseTimeout: 3 * time.Second,
		}
		for _, f := range change {
			f(config)
		}
		agreed := &handshake.Result{ID: 7, PeerBuffer: uint32(config.ReceiveBuffer), RTT: 2 * profile.Latency}
		if profile.Rate > 0 {
			agreed.RTT += 190 * time.Second / time.Duration(profile.Rate) // a Cookie and a Connect
		}
		agreed.Seal, agreed.Open = wire.Keys("secret", "seat", wire.Nonce{1}, wire.Nonce{2})
		if server {
			agreed.Seal, agreed.Open = agreed.Open, agreed.Seal
		}
		return &side{Session: New(0, config, agreed, peer), addr: addr, link: badlink.NewLink(profile, seed)}
	}
	return &sim{t: t, client: newSide(false, wifi, serverAddr, 2*seed), server: newSide(true, serverAddr, wifi, 2*seed+1)}
}

func (s *sim) sides() []*side { return []*side{s.client, s.server} }

func (s *sim) setLink(profile badlink.Profile) {
	s.client.link.Profile, s.server.link.Profile = profile, profile
}

func (s *sim) send(from *side, channel wire.Channel, data []byte) {
	s.t.Helper()
	if err := from.Send(s.now, channel, data); err != nil {
		s.t.Fatal(err)
	}
}

// run lets time pass, waking the sessions only when they ask for it.
func (s *sim) run(d time.Duration) {
	s.t.Helper()
	for end := s.now + d; ; {
		next := min(s.serve(s.client), s.serve(s.server))
		if next <= s.now {
			s.t.Fatalf("at %v a session with nothing to send has the deadline %v", s.now, next)
		}
		if len(s.transit) > 0 {
			next = min(next, s.transit[0].at)
		}
		if s.now = min(next, end); next > end {
			return
		}
		for len(s.transit) > 0 && s.transit[0].at <= s.now {
			s.deliver(s.transit[0])
			s.transit = s.transit[1:]
		}
	}
}

// until runs until done, and returns how long that took.
func (s *sim) until(limit time.Duration, what string, done func() bool) time.Duration {
	s.t.Helper()
	start := s.now
	for !done() {
		if s.now-start > limit {
			s.t.Fatalf("no %s within %v; client: %v, server: %v", what, limit, s.client.Err(), s.server.Err())
		}
		s.run(5 * ms)
	}
	return s.now - start
}

func (s *sim) deliver(d transit) {
	for _, to := range s.sides() {
		if to.addr == d.to {
			to.Receive(s.now, d.from, bytes.Clone(d.data))
		}
	}
}

func (s *sim) serve(e *side) time.Duration {
	var buf [wire.MaxDatagram]byte
	for p, to := e.Poll(s.now, buf[:]); p != nil; p, to = e.Poll(s.now, buf[:]) {
		if len(p) > wire.MaxDatagram {
			s.t.Fatalf("a datagram has %d bytes", len(p))
		}
		d := transit{s.now, e.addr, to, bytes.Clone(p)}
		if s.tap != nil {
			s.tap(d)
		}
		for _, d.at = range e.link.Send(s.now, len(p)) {
			i, _ := slices.BinarySearchFunc(s.transit, d.at+1, func(d transit, at time.Duration) int { return int(d.at - at) })
			s.transit = slices.Insert(s.transit, i, d)
		}
	}
	if e.in.held > e.in.limit || e.out.buffered > e.out.limit+pieceOverhead || e.flight.bytes < 0 {
		s.t.Fatalf("out of bounds: %d held, %d buffered, %d in flight", e.in.held, e.out.buffered, e.flight.bytes)
	}
	for m, ok := e.Peek(); ok && !e.paused; m, ok = e.Peek() {
		e.got = append(e.got, arrival{m, s.now})
		e.Pop()
	}
	for range e.Receipts() {
		e.receipts = append(e.receipts, e.NextReceipt())
	}
	return e.Deadline()
}

func (e *side) on(channel wire.Channel) []arrival {
	return slices.DeleteFunc(slices.Clone(e.got), func(a arrival) bool { return a.Channel != channel })
}
