package congestion

import (
	"time"

	"github.com/skirmish/skirmish/rudp/internal/wire"
)

const (
	packet        = wire.MaxDatagram
	initialWindow = 6 * packet
	// minWindow is two packets because a receiver acknowledges bulk data in pairs.
	minWindow = 2 * packet
	// maxWindow is 160 Mbit/s at a round trip of 200 ms.
	maxWindow = 4 << 20
	// lossSample is how many packets it takes to tell heavy loss from bad luck.
	lossSample = 48
	// heavyLoss is above what radio loses at random: a policer or a shallow queue is dropping.
	heavyLoss = 0.3
	// paceSlack lets a sender whose timer fired late catch up.
	paceSlack = 2 * time.Millisecond
)

// Window limits the bytes in flight and spreads them over the round trip.
type Window struct {
	Bytes int

	settled     bool // the path's capacity has been met once
	filled      bool // the window held the sender back in this round
	roundAt     time.Duration
	cutAt       time.Duration
	acked, lost int
	nextAt      time.Duration
}

// NewWindow returns the window for an unknown path.
func NewWindow() Window { return Window{Bytes: initialWindow} }

// NextAt returns when the next bulk packet may leave.
func (w *Window) NextAt() time.Duration { return w.nextAt }

// Sent paces a bulk packet, which brought the bytes in flight to inFlight.
func (w *Window) Sent(now time.Duration, size, inFlight int, rtt *RTT) {
	gap := rtt.Smoothed * time.Duration(size) / time.Duration(w.Bytes) * 4 / 5
	w.nextAt = max(w.nextAt, now-paceSlack) + gap
	w.filled = w.filled || 2*inFlight >= w.Bytes
}

// Acked takes the acknowledgement of a packet that was sent at sentAt.
func (w *Window) Acked(now, sentAt time.Duration, rtt *RTT) {
	w.acked++
	if sentAt < w.cutAt {
		return // it says nothing of the window as it is now
	}
	heavy := false
	if total := w.acked + w.lost; total >= lossSample {
		heavy = float64(w.lost) > heavyLoss*float64(total)
		w.acked, w.lost = 0, 0
	}
	switch {
	case heavy:
		w.cut(now, 0.5)
	case w.filled && rtt.Rising():
		// Take the queue's share of the round trip out of the window.
		w.cut(now, max(0.5, min(0.9, 1-float64(rtt.Queue())/float64(rtt.Smoothed+1))))
	case sentAt >= w.roundAt:
		if w.filled {
			w.grow(rtt)
		}
		w.roundAt, w.filled = now, false
	}
}

// Lost takes the loss of a packet.
func (w *Window) Lost() { w.lost++ }

// Stalled takes repeated timeouts: the path may be another by the time it answers.
func (w *Window) Stalled() { w.Bytes, w.settled = min(w.Bytes, initialWindow/2), false }

func (w *Window) grow(rtt *RTT) {
	step := w.Bytes / 2
	if w.settled || rtt.Queue() > rtt.Tolerance()/2 {
		step = max(packet/4, w.Bytes/16)
	}
	w.Bytes = min(maxWindow, w.Bytes+step)
}

func (w *Window) cut(now time.Duration, factor float64) {
	w.Bytes = max(minWindow, int(float64(w.Bytes)*factor))
	w.settled, w.filled, w.cutAt, w.roundAt = true, false, now, now
}
