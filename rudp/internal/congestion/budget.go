package congestion

const (
	// maxCredit keeps saved-up bytes from leaving in a burst.
	maxCredit = 1200
	// Repeats stop after calmPackets in a row have arrived, and on a new connection after firstPackets.
	calmPackets  = 256
	firstPackets = 32
	// lossMemory is about how many packets Loss looks back.
	lossMemory = 128
	// The next level is tried after a number of packets without delay: a few at first, and eight times
	// as many whenever repeats have built a queue, up to about two minutes of a game's.
	minPatience = 8
	maxPatience = 4096
	// fullPatience, about 17 s, is the least for a path that had no room for even one copy.
	fullPatience = 512
)

// level is how much the path is believed to have room for.
type level uint8

const (
	nothing level = iota
	oneCopy       // in a packet that leaves anyway
	wholePlan
)

// Load is how full a path seems with the game's messages and their repeats.
type Load uint8

// Only a lightly loaded path is tried with more repeats, and an overloaded one gets fewer.
const (
	Light Load = iota
	Busy
	Overloaded
)

// plan is how much to repeat at some rate of loss.
type plan struct {
	copies int     // that leave a message a chance of a few in a thousand to be lost altogether
	share  float64 // the cap on extra bytes, as a multiple of what the messages cost to send once
}

func planFor(loss float64) plan {
	switch {
	case loss < 0.025:
		return plan{copies: 2, share: 1.1}
	case loss < 0.14:
		return plan{copies: 3, share: 1.75}
	}
	return plan{copies: 4, share: 2.6}
}

// Budget decides how many bytes may be spent on repeating messages that are not known to be lost.
type Budget struct {
	// Loss is the share of recent packets that were lost.
	Loss float64

	packets          int // that Loss is the mean of
	lossy            int // packets that must yet arrive before the path counts as clean
	level            level
	steady, patience int // packets without delay at this level, and how many earn the next
	credit           float64
	backedOff        bool
}

// NewBudget returns the budget for an unknown path, which is presumed to lose packets.
func NewBudget() Budget { return Budget{level: oneCopy, patience: minPatience, lossy: firstPackets} }

// Lost takes the loss of a packet.
func (b *Budget) Lost() {
	b.count(1)
	b.lossy = calmPackets
}

// Acked takes the acknowledgement of a packet, and what the path's delay says of it.
func (b *Budget) Acked(load Load) {
	delayed := load == Overloaded
	b.count(0)
	b.lossy = max(0, b.lossy-1)
	b.steady++
	switch {
	case delayed:
		if !b.backedOff && b.level > nothing && b.lossy > 0 {
			b.level, b.patience = b.level-1, min(maxPatience, 8*b.patience)
			if b.level == nothing {
				b.patience = max(b.patience, fullPatience)
			}
		}
		b.steady, b.credit = 0, 0
	case b.lossy == 0:
		b.level, b.credit = min(b.level, oneCopy), 0
	case b.level < wholePlan && b.steady >= b.patience && load == Light:
		b.level, b.steady = b.level+1, 0
	case b.level == wholePlan && b.steady >= calmPackets:
		b.patience = minPatience
	}
	// Waiting a little keeps one queue, as it drains, from counting as several.
	b.backedOff = delayed || b.backedOff && b.steady < minPatience
}

func (b *Budget) count(lost float64) {
	b.packets = min(lossMemory, b.packets+1)
	b.Loss += (lost - b.Loss) / float64(b.packets)
}

// BackedOff reports whether delay has risen, so that nothing at all should be repeated.
func (b *Budget) BackedOff() bool { return b.backedOff }

// Ample reports whether the path is lossy and has room for extra packets, which cost far more than fuller ones.
func (b *Budget) Ample() bool { return b.level == wholePlan }

// Earn credits the first sending of messages that cost that many bytes on the wire.
func (b *Budget) Earn(bytes int) {
	if b.lossy > 0 && !b.backedOff {
		b.credit = min(maxCredit, b.credit+planFor(b.Loss).share*float64(bytes))
	}
}

// Spend pays, if it can, for another copy of a message that has left that many times.
// A copy beyond the plan is paid only from the upper half of the credit.
func (b *Budget) Spend(bytes, copies int) bool {
	left := b.credit - float64(bytes)
	if left < 0 || b.level == nothing || b.level == oneCopy && copies > 1 || left < maxCredit/2 && copies >= planFor(b.Loss).copies {
		return false
	}
	b.credit = left
	return true
}
