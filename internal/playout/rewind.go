package playout

import (
	"slices"

	"github.com/skirmish/skirmish/internal/gamedef"
)

// A game that can be cloned goes back from a recent copy of its state. These cover three times
// what a lost node costs; to go back further, or without them, it is run again from its start.
const (
	keyframeSeconds = 5
	maxKeyframes    = 4
)

// keyframe is a copy of the confirmed state after a frame.
type keyframe struct {
	frame int
	state gamedef.Simulation
}

// Read takes what is new in a ledger, and goes back if the match did, which it reports.
func (p *Player) Read(l *Ledger) (restored bool) {
	if restored = l.restored; restored {
		p.goBack(l)
	}
	if l.retimed {
		p.timing.Forget()
		p.position, p.paced, p.stale, l.retimed = float64(p.received), false, true, false
	}
	for p.Queued() < MaxUnread {
		frame, ok := l.Next()
		switch {
		case !ok:
			return restored
		case l.read > l.untimed:
			p.Receive(frame, l.entry(l.read).at)
		default:
			p.enqueue(frame)
			p.position = max(p.position, float64(p.received))
		}
	}
	return restored
}

// goBack finds a state that rests on none of the frames that were taken back, and reads on from there.
func (p *Player) goBack(l *Ledger) {
	p.keyframes = slices.DeleteFunc(p.keyframes, func(k keyframe) bool { return k.frame > l.read })
	switch n := len(p.keyframes); {
	case p.stepped <= l.read:
	case n > 0:
		p.confirmed, p.stepped, p.finished = p.keyframes[n-1].state.Clone(), p.keyframes[n-1].frame, false
	default:
		_ = p.begin(l.Snapshot) // New has restored the same one
	}
	l.read, l.stale, l.restored = p.stepped, false, false
	p.received, p.queue, p.pending = p.stepped, nil, nil
	p.earlier = l.sent() - min(l.sent(), l.entry(p.stepped).echoed)
	p.Welcome.Frames = min(p.Welcome.Frames, uint32(l.kept))
	if p.rest(); p.finished && p.Uplink != nil { // the ledger cannot tell on which frames a vote rested
		_ = l.Vote(p.confirmed.Ranks())
	}
}

// remember keeps a copy of the confirmed state, if one is due.
func (p *Player) remember() {
	if !p.Spec.Rules.Clones || p.finished || p.stepped%(keyframeSeconds*p.Start.FrameRate) != 0 {
		return
	}
	if len(p.keyframes) == maxKeyframes {
		p.keyframes = slices.Delete(p.keyframes, 0, 1)
	}
	p.keyframes = append(p.keyframes, keyframe{p.stepped, p.confirmed.Clone()})
}
