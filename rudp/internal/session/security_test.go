package session

import (
	"bytes"
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

var stranger = netip.MustParseAddrPort("203.0.113.66:666")

func TestDamagedAndReplayedPacketsAreCountedAndDropped(t *testing.T) {
	s := newSim(t, steady, 1)
	s.send(s.client, wire.Unreliable, []byte("once"))
	p := s.next(s.client)
	for i := range p {
		flipped := bytes.Clone(p)
		flipped[i] ^= 0x10
		s.server.Receive(s.now, wifi, flipped)
		s.server.Receive(s.now, wifi, bytes.Clone(p[:i]))
	}
	if got := s.server.Stats(); got.Forged != uint64(2*len(p)) || got.PacketsReceived != 0 {
		t.Fatalf("after %d damaged packets: %+v", 2*len(p), got)
	}
	if s.client.Receive(s.now, serverAddr, bytes.Clone(p)) != Forged {
		t.Error("the client took its own packet back")
	}
	s.server.Receive(s.now, wifi, bytes.Clone(p))
	s.server.Receive(s.now, stranger, bytes.Clone(p))
	for range replayWindow {
		s.send(s.client, wire.Reliable, nil)
		s.run(tick)
	}
	s.server.Receive(s.now, wifi, bytes.Clone(p))
	s.run(ms)
	if got := s.server.Stats(); got.Replayed != 2 || len(s.server.on(wire.Unreliable)) != 1 || s.server.path.probe != nil {
		t.Errorf("after two replays: %+v", got)
	}
}

func TestAnAckOfWhatWasNeverSentIsForged(t *testing.T) {
	s := newSim(t, steady, 1)
	b := s.client.begin(nil)
	b.add(&wire.Frame{Kind: wire.KindAck, Number: 1})
	if s.server.Receive(0, wifi, s.client.finish(0, &b)) != Forged {
		t.Error("it was taken")
	}
}

func TestAnAddressChangeLosesNothing(t *testing.T) {
	s := newSim(t, mobileLink, 1)
	ticks := 0
	got := s.play(wire.Redundant, 60, func() {
		if ticks++; ticks == 30 {
			s.client.addr = mobile
		}
	})
	if s.server.Peer() != mobile || s.server.Stats().AddressChanges != 1 || got.p99 > 200*ms {
		t.Errorf("the server sends to %v, and the longest delay was %v", s.server.Peer(), got.p99)
	}
}

func TestASilentClientIsFoundAtItsNewAddress(t *testing.T) {
	s := newSim(t, steady, 1)
	s.run(time.Second)
	s.client.addr = mobile
	s.send(s.server, wire.Reliable, nil)
	s.until(s.client.config.KeepAlive, "message", func() bool { return len(s.client.got) == 1 })
}

// Someone on the path races the client's packets to the server under a victim's address.
func TestAnUnprovenAddressGetsNoMoreThanItSent(t *testing.T) {
	s := newSim(t, steady, 1)
	in, out := 0, 0
	s.tap = func(d transit) {
		switch {
		case d.from == wifi:
			in += len(d.data)
			s.server.Receive(s.now, stranger, bytes.Clone(d.data))
		case d.to == stranger:
			if out += len(d.data); out > in {
				t.Fatalf("%d bytes in earned %d out", in, out)
			}
		}
	}
	s.send(s.server, wire.Reliable, make([]byte, 100_000))
	s.until(3*time.Second, "download", func() bool { return len(s.client.got) == 1 })
	if s.server.Peer() != wifi || out == 0 {
		t.Errorf("the server sends to %v after challenges of %d bytes", s.server.Peer(), out)
	}
}

func TestOnlyTheRightResponseFromTheNewAddressMovesThePath(t *testing.T) {
	s := newSim(t, steady, 1)
	s.server.Receive(0, mobile, s.next(s.client))
	token := s.server.path.probe.token
	s.server.onResponse(0, mobile, wire.Token{})
	s.server.onResponse(0, wifi, token)
	if s.server.Peer() != wifi {
		t.Fatal("it moved without proof")
	}
	if s.server.onResponse(0, mobile, token); s.server.Peer() != mobile {
		t.Fatal("it did not move")
	}
}

func TestResetNeedsAPacketInFlightAndASilentServer(t *testing.T) {
	s := newSim(t, steady, 1)
	reset := func() []byte {
		s.send(s.client, wire.Reliable, nil)
		return wire.Reset(s.client.id, wire.TokenOf(s.next(s.client)))
	}
	guess := reset()
	guess[len(guess)-1]++
	if s.client.Receive(s.now, serverAddr, guess) != Forged {
		t.Error("a guess was taken")
	}
	s.client.Receive(s.now, serverAddr, reset())
	if s.run(5 * time.Second); s.client.Err() != nil {
		t.Fatalf("an eavesdropper ended a live connection: %v", s.client.Err())
	}
	s.setLink(lossy(1))
	s.client.Receive(s.now, serverAddr, reset())
	s.until(time.Second, "reset", func() bool { return errors.Is(s.client.Err(), ErrReset) })
}

// FuzzFrames is a peer that holds the key and sends anything, as packets split at 0xff 0xff.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("\x80\x01\x01a\xff\xff\xc0\x00\x01b\x01"))
	f.Add([]byte("\xf0\x05\x00\x02\x01a\xff\xff\xf0\x05\x01\x02\x00\xa0\x09\x00"))
	f.Add([]byte("\x21\x03\x05\x01\xff\xff\x02\x03bye\x0312345678"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := newSim(t, steady, 1, func(c *Config) { c.ReceiveBuffer = wire.MinBuffer })
		s.send(s.server, wire.Reliable, make([]byte, 4000))
		s.send(s.server, wire.Redundant, nil)
		for body := range bytes.SplitSeq(data, []byte{0xff, 0xff}) {
			s.run(10 * ms) // checks the bounds and the deadlines
			b := s.client.begin(nil)
			b.bytes = append(b.bytes, body...)
			s.server.Receive(s.now, wifi, s.client.finish(s.now, &b))
		}
		s.run(time.Second)
	})
}
