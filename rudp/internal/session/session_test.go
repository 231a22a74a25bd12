package session

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp/badlink"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

var steady = badlink.Profile{Latency: 30 * ms}

// next returns a side's next datagram without sending it.
func (s *sim) next(e *side) []byte {
	p, _ := e.Poll(s.now, make([]byte, wire.MaxDatagram))
	return p
}

func (s *sim) packets(d time.Duration) (n int) {
	s.tap = func(transit) { n++ }
	s.run(d)
	return n
}

func TestSmallMessagesShareAPacket(t *testing.T) {
	s := newSim(t, steady, 1)
	s.run(time.Second)
	for i := range 60 {
		s.send(s.client, someChannels[i%4], []byte("move"))
	}
	s.send(s.client, wire.Unreliable, nil)
	if n := s.packets(31 * ms); n != 1 || len(s.server.got) != 61 {
		t.Errorf("%d messages came in %d packets", len(s.server.got), n)
	}
}

func TestALossHoldsUpItsOwnChannelOnly(t *testing.T) {
	s := newSim(t, steady, 1)
	s.send(s.client, wire.Reliable, []byte("lost"))
	s.next(s.client)
	s.send(s.client, wire.Reliable, []byte("behind"))
	s.send(s.client, wire.Reliable+1, []byte("beside"))
	s.run(31 * ms)
	if len(s.server.got) != 1 || string(s.server.got[0].Data) != "beside" {
		t.Fatalf("got %v", s.server.got)
	}
	s.until(time.Second, "resend", func() bool { return len(s.server.got) == 3 })
}

func TestSplitMessagesThatOvertakeEachOtherAllArrive(t *testing.T) {
	s := newSim(t, mobileLink, 1)
	channels := []wire.Channel{wire.Latest, wire.Latest + 1, wire.Unreliable}
	for range 50 {
		for _, channel := range channels {
			s.send(s.server, channel, make([]byte, 2000))
		}
		s.run(tick)
	}
	s.run(time.Second)
	for _, channel := range channels {
		if got := len(s.client.on(channel)); got != 50 {
			t.Errorf("channel %d: %d of 50 messages arrived over a link that loses nothing", channel, got)
		}
	}
}

func TestTheOldestSplitMessageIsGivenUpAndNotAcknowledged(t *testing.T) {
	in := inbox{limit: wire.MinBuffer}
	add := func(number uint64, part byte) bool {
		return in.add(&wire.Frame{Channel: wire.Unreliable, Split: true, Number: number, Part: part, Parts: 2, Data: []byte{part}})
	}
	for number := range uint64(maxSplitParts/2 + 1) {
		add(10+2*number, 0)
	}
	// Message 10 made way for the last, and 11 would be the oldest.
	if add(10, 1) || add(11, 0) || !add(12, 1) || in.ready.len != 1 || in.splits.parts != maxSplitParts-2 {
		t.Errorf("%d messages are ready, and %d parts awaited", in.ready.len, in.splits.parts)
	}
}

func TestAnIdleChannelOutlivesSixteenBitNumbers(t *testing.T) {
	s := newSim(t, badlink.Profile{Latency: ms}, 1)
	idle := []wire.Channel{wire.Redundant, wire.Latest}
	for round := range 2 {
		for _, channel := range idle {
			s.send(s.client, channel, nil)
		}
		s.run(10 * ms)
		for _, channel := range idle {
			if len(s.server.on(channel)) != 1 {
				t.Fatalf("round %d: channel %d is stuck", round, channel)
			}
		}
		for range 35_000 * (1 - round) { // past the half at which 16 bits would compare the wrong way
			s.send(s.client, wire.Unreliable, nil)
			s.run(ms)
		}
		s.server.got = nil
	}
}

func TestTheLastPacketNumberEndsTheConnection(t *testing.T) {
	s := newSim(t, steady, 1)
	s.client.number = wire.MaxPacketNumber - 1
	s.send(s.client, wire.Reliable, []byte("last"))
	s.run(time.Second)
	if len(s.server.got) != 1 || !errors.Is(s.client.Err(), errExhausted) || s.client.stats.PacketsSent != 1 {
		t.Errorf("%d messages, %d packets, error %v", len(s.server.got), s.client.stats.PacketsSent, s.client.Err())
	}
}

func TestSendNamesWhatItDeclines(t *testing.T) {
	s := newSim(t, steady, 1)
	for want, err := range map[string]error{
		"524289 bytes, and the limit on channel 0 is 524288": s.client.Send(0, wire.Reliable, make([]byte, 1<<19+1)),
		"17921 bytes, and the limit on channel 32 is 17920":  s.client.Send(0, wire.Latest, make([]byte, MaxUnreliable+1)),
		"channel 64 does not exist":                          s.client.Send(0, wire.Channels, nil),
		"channel 16 is reliable":                             s.client.SendTracked(0, wire.Redundant, nil, 1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s.send(s.client, wire.Reliable, make([]byte, 1<<19))
	s.send(s.client, wire.Latest, make([]byte, MaxUnreliable))
	s.until(5*time.Second, "largest messages", func() bool { return len(s.server.got) == 2 })
}

func TestASlowReaderHoldsTheSenderBackAndLosesNothing(t *testing.T) {
	s := newSim(t, lossy(0.05), 1, func(c *Config) { c.ReceiveBuffer = 64 << 10 })
	s.server.paused = true
	sent := 0
	for range 300 { // three times Timeout
		for s.client.Send(s.now, wire.Reliable, make([]byte, 1000)) == nil {
			sent++
		}
		s.run(100 * ms)
	}
	if sent > 128 {
		t.Errorf("two buffers of 64 KiB took %d kB", sent)
	}
	if err := s.client.Send(s.now, wire.Redundant, make([]byte, 1000)); err != nil {
		t.Errorf("bulk data left no room for the game: %v", err)
	}
	s.server.paused = false
	s.until(10*time.Second, "backlog", func() bool { return len(s.server.got) == sent+1 })
}

func TestReceiptsTellLostFromAcknowledged(t *testing.T) {
	s := newSim(t, steady, 1)
	track := func(channel wire.Channel, tag uint64) {
		if err := s.client.SendTracked(s.now, channel, []byte{byte(tag)}, tag); err != nil {
			t.Fatal(err)
		}
	}
	track(wire.Latest, 1) // superseded before it leaves
	track(wire.Latest, 2)
	s.run(time.Second)
	track(wire.Unreliable, 3) // lost, with nothing after it
	s.next(s.client)
	s.run(300 * ms)
	track(wire.Unreliable, 4) // still queued at the end
	s.client.Abort(ErrTimeout)
	s.run(ms)
	if want := []Receipt{{1, false}, {2, true}, {3, false}, {4, false}}; !slices.Equal(s.client.receipts, want) {
		t.Errorf("got %v, want %v", s.client.receipts, want)
	}
}

func TestAnIdleConnectionLivesCheaplyAndADeadOneTimesOut(t *testing.T) {
	s := newSim(t, steady, 1)
	if n := s.packets(time.Minute); n > 62 || s.client.Err() != nil || s.server.Err() != nil {
		t.Fatalf("an idle minute took %d packets; errors %v and %v", n, s.client.Err(), s.server.Err())
	}
	s.setLink(lossy(1))
	took := s.until(11*time.Second, "timeouts", func() bool {
		return errors.Is(s.client.Err(), ErrTimeout) && errors.Is(s.server.Err(), ErrTimeout)
	})
	if took < 7*time.Second {
		t.Errorf("timed out after %v", took)
	}
}

func TestAnOutageShorterThanTheTimeoutLosesNothing(t *testing.T) {
	s := newSim(t, lossy(1), 1)
	for range 8 * 30 {
		s.send(s.client, wire.Redundant, make([]byte, 64))
		s.run(tick)
	}
	s.setLink(mobileLink)
	s.until(2*time.Second, "backlog", func() bool { return len(s.server.got) == 8*30 })
}

func TestCloseDeliversWhatIsQueuedAndThenTheReason(t *testing.T) {
	for seed := range uint64(20) {
		s := newSim(t, lossy(0.2), seed)
		for range 20 {
			s.send(s.server, wire.Reliable, make([]byte, 1000))
		}
		s.server.Close(s.now, strings.Repeat("é", 200))
		if err := s.server.Send(s.now, wire.Reliable, nil); !errors.Is(err, ErrClosed) {
			t.Fatalf("Send after Close: %v", err)
		}
		s.until(5*time.Second, "end", func() bool { return s.client.Err() != nil && s.server.Err() != nil })
		reason := strings.Repeat("é", 127)
		wantClosed(t, s.client, Closed{Reason: reason, Remote: true})
		wantClosed(t, s.server, Closed{Reason: reason})
		if len(s.client.got) != 20 {
			t.Fatalf("seed %d: %d messages came before the end", seed, len(s.client.got))
		}
	}
}

func TestCloseGivesUpOnADeadPeer(t *testing.T) {
	s := newSim(t, lossy(1), 1)
	s.send(s.client, wire.Reliable, nil)
	s.client.Close(s.now, "bye")
	s.run(s.client.config.CloseTimeout + maxFarewell)
	wantClosed(t, s.client, Closed{Reason: "bye", Undelivered: true})
}

func TestBothEndsMayCloseAtOnce(t *testing.T) {
	s := newSim(t, steady, 1)
	for _, e := range s.sides() {
		s.send(e, wire.Reliable, make([]byte, 5000))
		e.Close(s.now, "bye")
	}
	s.until(500*ms, "end", func() bool { return s.client.Err() != nil && s.server.Err() != nil })
}

func wantClosed(t *testing.T, e *side, want Closed) {
	t.Helper()
	if got, ok := errors.AsType[*Closed](e.Err()); !ok || *got != want {
		t.Fatalf("ended with %#v, want %+v", e.Err(), want)
	}
}

func TestHeavyLossIsNotTakenForANarrowPath(t *testing.T) {
	for seed := range uint64(10) {
		s := newSim(t, lossy(0.5), seed)
		s.send(s.server, wire.Reliable, make([]byte, 200_000))
		s.until(2*time.Minute, "message", func() bool { return len(s.client.got) == 1 })
	}
}
