package session

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp/badlink"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

var someChannels = []wire.Channel{wire.Reliable, wire.Reliable + 15, wire.Redundant, wire.Redundant + 1, wire.Latest, wire.Unreliable}

// ledger is what one side's Send accepted. A message starts with its index here.
type ledger []Message

func TestEveryPromiseHoldsOnAnyLink(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { playRandomly(t, seed) })
	}
}

func playRandomly(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 1))
	profile := badlink.Profile{
		Latency: time.Duration(r.IntN(150)) * ms, Jitter: time.Duration(r.IntN(40)) * ms,
		Loss: r.Float64() * 0.3, Burst: time.Duration(r.IntN(3)) * 50 * ms, Duplicate: r.Float64() * 0.2,
		Rate: r.IntN(3) * 60_000,
	}
	buffer, noControl := wire.MinBuffer<<r.IntN(4), r.IntN(4) == 0
	s := newSim(t, profile, seed, func(c *Config) { c.ReceiveBuffer, c.NoCongestionControl = buffer, noControl })
	if r.IntN(2) == 0 {
		startNear(s, 1<<(7*(1+r.IntN(4)))-40)
	}
	numbers := map[netip.AddrPort]uint64{}
	s.tap = func(d transit) {
		key := wifi
		if d.from == serverAddr {
			key = serverAddr
		}
		if h, _, _ := wire.ParseHeader(d.data); h.Number > numbers[key] {
			numbers[key] = h.Number
			return
		}
		t.Fatal("a packet number, and so a nonce, was used again")
	}

	var sent [2]ledger
	for range 300 {
		who := r.IntN(2)
		switch e := s.sides()[who]; r.IntN(50) {
		case 0:
			s.client.addr = netip.AddrPortFrom([]netip.AddrPort{wifi, mobile}[who].Addr(), uint16(1+r.IntN(1000)))
		case 1, 2:
			e.paused = !e.paused
		default:
			sent[who].sendAny(t, r, s.now, e)
		}
		s.run(time.Duration(r.IntN(20)) * ms)
	}
	s.client.paused, s.server.paused = false, false
	s.until(2*time.Minute, "empty buffers", func() bool { return s.client.out.buffered+s.server.out.buffered == 0 })
	s.run(time.Second)
	sent[0].check(t, s.client, s.server)
	sent[1].check(t, s.server, s.client)
}

// startNear moves all numbers to just below a point where their encoding grows.
func startNear(s *sim, n uint64) {
	for _, e := range s.sides() {
		e.number, e.out.nextUnreliable = n, n
		for _, channel := range someChannels[:4] {
			e.out.lane(channel).next, e.in.stream(channel).next = n, n
		}
	}
}

func (l *ledger) sendAny(t *testing.T, r *rand.Rand, now time.Duration, e *side) {
	channel := someChannels[r.IntN(len(someChannels))]
	size := []int{12, 12, 200, 200, wire.MaxPiece + 2, 8000}[r.IntN(6)]
	data := binary.BigEndian.AppendUint32(nil, uint32(len(*l)))
	for range r.IntN(size) / 2 {
		data = binary.BigEndian.AppendUint16(data, uint16(r.Uint32()))
	}
	var err error
	if channel.IsReliable() {
		err = e.Send(now, channel, data)
	} else {
		err = e.SendTracked(now, channel, data, uint64(len(*l)))
	}
	if err == nil {
		*l = append(*l, Message{channel, data})
	} else if !errors.Is(err, ErrBackPressure) {
		t.Fatal(err, e.Err())
	}
}

func (l ledger) check(t *testing.T, from, to *side) {
	arrived, newest := map[int]bool{}, map[wire.Channel]int{}
	for _, a := range to.got {
		i := int(binary.BigEndian.Uint32(a.Data))
		switch {
		case a.Channel != l[i].Channel || !bytes.Equal(a.Data, l[i].Data):
			t.Fatalf("message %d was changed", i)
		case arrived[i]:
			t.Fatalf("message %d arrived twice", i)
		case a.Channel != wire.Unreliable && i < newest[a.Channel]:
			t.Fatalf("message %d arrived after %d on channel %d", i, newest[a.Channel], a.Channel)
		}
		arrived[i], newest[a.Channel] = true, i
	}
	for i, m := range l {
		receipts := slices.DeleteFunc(slices.Clone(from.receipts), func(r Receipt) bool { return r.Tag != uint64(i) })
		switch {
		case m.Channel.IsReliable():
			if !arrived[i] {
				t.Fatalf("reliable message %d never arrived", i)
			}
		case len(receipts) != 1:
			t.Fatalf("message %d has %d receipts", i, len(receipts))
		case receipts[0].Acked && !arrived[i] && (m.Channel != wire.Latest || newest[m.Channel] < i):
			t.Fatalf("message %d was acknowledged and never arrived", i)
		}
	}
	if from.Err() != nil || to.in.held != 0 || from.stats.Forged != 0 {
		t.Fatalf("error %v, %d bytes still held, %d packets taken for forged", from.Err(), to.in.held, from.stats.Forged)
	}
}
