package session

import (
	"slices"
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	// maxAckDelay lets an acknowledgement wait for a ride on data sent 20 times a second.
	maxAckDelay = 55 * time.Millisecond
	// An acknowledgement leaves at once after two full packets, or after this many small ones.
	ackAfterBytes   = 2 * wire.MaxPiece
	ackAfterPackets = 16
	// replayWindow is how far a packet may be overtaken and still be taken.
	replayWindow = 256
)

// numberSet holds the packet numbers within replayWindow of its largest.
type numberSet struct {
	largest uint64
	bits    [replayWindow / 64]uint64
}

func (s *numberSet) tooOld(n uint64) bool { return n+replayWindow <= s.largest }

func (s *numberSet) has(n uint64) bool {
	return n <= s.largest && !s.tooOld(n) && s.bits[n%replayWindow/64]>>(n%64)&1 == 1
}

func (s *numberSet) add(n uint64) {
	if s.tooOld(n) {
		return
	}
	for i := s.largest + 1; i < n && i <= s.largest+replayWindow; i++ {
		s.bits[i%replayWindow/64] &^= 1 << (i % 64)
	}
	s.bits[n%replayWindow/64] |= 1 << (n % 64)
	s.largest = max(s.largest, n)
}

// arrivals remembers which packets came, and when to say so.
type arrivals struct {
	seen      numberSet // every authentic packet
	taken     numberSet // those that ask for an acknowledgement and have earned it
	largestAt time.Duration
	dueAt     time.Duration

	packets, bytes int // taken since the last Ack
	// The lowest number that each of the last few Acks was the first to name, newest first.
	// The bit field reaches back to all of them, so that a lost Ack costs nothing.
	lowest [6]uint32
}

func (a *arrivals) take(now time.Duration, number uint64, size int, hurry bool) {
	if number > a.taken.largest {
		a.largestAt = now
	}
	a.taken.add(number)
	if a.packets == 0 {
		copy(a.lowest[1:], a.lowest[:])
		a.lowest[0], a.dueAt = uint32(number), now+maxAckDelay
	}
	a.lowest[0] = min(a.lowest[0], uint32(number))
	a.packets++
	a.bytes += size
	if hurry || a.packets >= ackAfterPackets || a.bytes >= ackAfterBytes {
		a.dueAt = now
	}
}

// appendAck adds an Ack, if any packet has earned one. Call sent if it leaves.
func (a *arrivals) appendAck(p []byte, now time.Duration) []byte {
	largest := a.taken.largest
	if largest == 0 {
		return p
	}
	var field [wire.MaxAckBytes]byte
	size := min((largest-uint64(slices.Min(a.lowest[:]))+7)/8, wire.MaxAckBytes)
	for bit := range min(8*size, largest) {
		if a.taken.has(largest - 1 - bit) {
			field[bit/8] |= 1 << (bit % 8)
		}
	}
	delay := byte(min((now - a.largestAt).Milliseconds(), wire.LongDelay))
	ack := wire.Frame{Kind: wire.KindAck, Number: largest, Delay: delay, Data: field[:size]}
	return ack.Append(p)
}

func (a *arrivals) sent() { a.packets, a.bytes, a.dueAt = 0, 0, Never }
