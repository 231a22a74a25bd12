package session

import (
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp/badlink"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const tick = time.Second / 30

type outcome struct {
	p50, p99 time.Duration
	bytes    float64 // a message, with IP and UDP headers
}

// play has both ends send 64 bytes a tick, and calls each between ticks.
func (s *sim) play(channel wire.Channel, ticks int, each func()) outcome {
	s.t.Helper()
	bytes := 0
	s.tap = func(d transit) { bytes += len(d.data) + badlink.Overhead }
	s.client.got, s.server.got = nil, nil
	sentAt := map[*side][]time.Duration{}
	for range ticks {
		for i, e := range s.sides() {
			s.send(e, channel, make([]byte, 64))
			sentAt[s.sides()[1-i]] = append(sentAt[s.sides()[1-i]], s.now)
			s.run(tick * time.Duration(1+i) / 3)
		}
		if each != nil {
			each()
		}
	}
	o := outcome{bytes: float64(bytes) / float64(2*ticks)}
	s.until(time.Minute, "last message", func() bool { return len(s.client.on(channel))+len(s.server.on(channel)) == 2*ticks })
	var delays []time.Duration
	for _, e := range s.sides() {
		for i, a := range e.on(channel) {
			delays = append(delays, a.at-sentAt[e][i])
		}
	}
	slices.Sort(delays)
	o.p50, o.p99 = delays[len(delays)/2], delays[len(delays)*99/100]
	return o
}

func TestRedundancyBuysTimeWithCappedBytes(t *testing.T) {
	for _, c := range []struct {
		name  string
		link  badlink.Profile
		p99   time.Duration
		bytes float64
	}{
		{"clean", mobileLink, 36 * ms, 130},
		{"5% loss", lossy(0.05), 45 * ms, 360},
		{"10% loss", lossy(0.1), 65 * ms, 360},
		{"20% loss", lossy(0.2), 100 * ms, 400},
	} {
		got := newSim(t, c.link, 1).play(wire.Redundant, 3000, nil)
		if got.p99 > c.p99 || got.bytes > c.bytes {
			t.Errorf("%s: p99 is %v at %.0f bytes a message, want at most %v and %.0f", c.name, got.p99, got.bytes, c.p99, c.bytes)
		}
	}
}

func TestRedundancyBacksOffOnACappedLink(t *testing.T) {
	link := lossy(0.05)
	link.Rate = 5000 // the game needs 3,750
	plain := newSim(t, link, 1).play(wire.Reliable, 3000, nil)
	redundant := newSim(t, link, 1).play(wire.Redundant, 3000, nil)
	if redundant.p99 > plain.p99*11/10 || redundant.p50 > plain.p50+2*ms || redundant.bytes > 1.02*plain.bytes {
		t.Errorf("with redundancy %+v, without %+v", redundant, plain)
	}
}

func TestTheFirstSecondsOnACappedLink(t *testing.T) {
	for _, rate := range []int{5000, 6500} {
		link := lossy(0.05)
		link.Rate = rate
		var plain, redundant time.Duration
		for seed := range uint64(10) {
			plain += newSim(t, link, seed).play(wire.Reliable, 300, nil).p99
			redundant += newSim(t, link, seed).play(wire.Redundant, 300, nil).p99
		}
		if redundant > plain*115/100 {
			t.Errorf("at %d bytes a second the mean p99 is %v with redundancy and %v without", rate, redundant/10, plain/10)
		}
	}
}

func TestRedundancyStopsWhenLossDoes(t *testing.T) {
	s := newSim(t, lossy(0.1), 1)
	s.play(wire.Redundant, 300, nil)
	s.setLink(mobileLink)
	s.play(wire.Redundant, 300, nil)
	if got := s.play(wire.Redundant, 100, nil); got.bytes > 130 {
		t.Errorf("a message still costs %.0f bytes", got.bytes)
	}
}

// download keeps the server's buffer full of bulk data while the game is played, and returns its rate.
func (s *sim) download(ticks int) (game outcome, bytesPerSecond float64) {
	start := s.now
	game = s.play(wire.Redundant, ticks, func() {
		for s.server.Stats().Buffered < 700_000 {
			s.send(s.server, wire.Reliable, make([]byte, 20_000))
		}
	})
	return game, float64(20_000*len(s.client.on(wire.Reliable))) / (s.now - start).Seconds()
}

func TestBulkDataFillsTheLinkWithoutDelayingTheGame(t *testing.T) {
	for _, c := range []struct {
		loss  float64
		rate  int
		share float64
		p99   time.Duration
	}{
		{0, 125_000, 0.7, 90 * ms},
		{0, 1_000_000, 0.7, 70 * ms},
		{0.2, 250_000, 0.45, 150 * ms},
	} {
		link := lossy(c.loss)
		link.Rate = c.rate
		game, rate := newSim(t, link, 1).download(300)
		if game.p99 > c.p99 || rate < c.share*float64(c.rate) {
			t.Errorf("%+v: bulk data got %.0f bytes a second, and the game's p99 is %v", c, rate, game.p99)
		}
	}
}

func TestAGameThatFillsTheWindowDoesNotStarveALargeMessage(t *testing.T) {
	for _, perTick := range []int{3, 20} {
		s := newSim(t, badlink.Profile{Latency: 75 * ms}, 1)
		for i := range 120 {
			for range perTick {
				s.send(s.server, wire.Unreliable, make([]byte, 1000))
			}
			if i == 15 {
				s.send(s.server, wire.Reliable, make([]byte, 20_000))
			}
			s.run(tick)
		}
		if len(s.client.on(wire.Reliable)) != 1 {
			t.Errorf("beside %d kB a tick, 20 kB did not arrive in 3.5 s", perTick)
		}
	}
}

func TestLargeUnreliableMessagesArriveWholeOnAFullLink(t *testing.T) {
	for _, channel := range []wire.Channel{wire.Latest, wire.Unreliable} {
		s := newSim(t, badlink.Profile{Latency: 30 * ms, Rate: 150_000}, 1)
		for range 150 { // twice what the link carries
			s.send(s.server, channel, make([]byte, 10_000))
			s.run(tick)
		}
		if got := len(s.client.got); got < 65 {
			t.Errorf("channel %d: the link has room for 70 messages, and %d arrived", channel, got)
		}
	}
}

func TestCongestionControlCanBeTurnedOff(t *testing.T) {
	took := func(off bool) time.Duration {
		s := newSim(t, badlink.Profile{Latency: 30 * ms}, 1, func(c *Config) { c.NoCongestionControl = off })
		s.send(s.server, wire.Reliable, make([]byte, 200_000))
		return s.until(5*time.Second, "message", func() bool { return len(s.client.got) == 1 })
	}
	if on, off := took(false), took(true); off > 35*ms || on < 200*ms {
		t.Errorf("200 kB took %v under control and %v without", on, off)
	}
}

func TestStatsDescribeTheLink(t *testing.T) {
	s := newSim(t, lossy(0.1), 1)
	s.play(wire.Redundant, 600, nil)
	got := s.client.Stats()
	lost := float64(got.PacketsLost) / float64(got.PacketsSent)
	if (got.RTT-60*ms).Abs() > 4*ms || (got.Jitter-5*ms).Abs() > 2*ms || got.Loss < 0.05 || got.Loss > 0.15 || lost < 0.08 || lost > 0.12 {
		t.Errorf("over 30 ± 5 ms each way at 10%% loss: %+v", got)
	}
}

func lossy(loss float64) badlink.Profile {
	p := mobileLink
	p.Loss = loss
	return p
}
