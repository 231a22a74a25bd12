package congestion

const (
	// maxShare caps the extra bytes at this multiple of what the messages cost to send once.
	maxShare = 1.8
	// maxCredit keeps saved-up bytes from leaving in a burst.
	maxCredit = 1200
	// Repeats stop after calmPackets in a row have arrived, and on a new connection after firstPackets.
	calmPackets  = 256
	firstPackets = 32
	// The share regrows by a step for each acknowledged packet: in about half a second
	// at first, and more slowly each time that it has built a queue, down to about a minute.
	fastStep = maxShare / 16
	slowStep = maxShare / 2048
)

// Budget decides how many bytes may be spent on repeating messages that are not known to be lost.
type Budget struct {
	share, step float64
	credit      float64
	lossy       int // packets that must yet arrive before the path counts as clean
	backedOff   bool
}

// NewBudget returns the budget for an unknown path, which is presumed to lose packets.
func NewBudget() Budget { return Budget{step: fastStep, lossy: firstPackets} }

// Lossy reports whether loss has been seen of late.
func (b *Budget) Lossy() bool { return b.lossy > 0 }

// BackedOff reports whether delay has risen, so that nothing at all should be repeated.
func (b *Budget) BackedOff() bool { return b.backedOff }

// Lost takes the loss of a packet.
func (b *Budget) Lost() { b.lossy = calmPackets }

// Acked takes the acknowledgement of a packet.
func (b *Budget) Acked(rtt *RTT) {
	b.lossy = max(0, b.lossy-1)
	rising := rtt.Rising()
	switch {
	case rising:
		if b.share > 0 {
			b.step = max(slowStep, b.step/8)
		}
		b.share, b.credit = 0, 0
	case !b.Lossy():
		b.share, b.credit = 0, 0
		b.step = min(fastStep, b.step*1.002)
	case b.share < maxShare:
		b.share = min(maxShare, b.share+b.step)
	default:
		b.step = min(fastStep, b.step*1.02)
	}
	b.backedOff = rising
}

// Earn credits the first sending of messages that cost that many bytes on the wire.
func (b *Budget) Earn(bytes int) { b.credit = min(maxCredit, b.credit+b.share*float64(bytes)) }

// Spend takes bytes from the budget if it has them. A copy that matters less is
// a luxury, and is paid only from the upper half.
func (b *Budget) Spend(bytes int, luxury bool) bool {
	left := b.credit - float64(bytes)
	if left < 0 || luxury && left < maxCredit/2 {
		return false
	}
	b.credit = left
	return true
}
