package statesync

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/world"
)

const (
	// KeyframeInterval is the time between the points at which a spectator or a replay can begin.
	KeyframeInterval = 10 * time.Second
	// MaxTape is the most bytes of recording: hours of most games. Past it the oldest go,
	// so that what is left always fits a replay file.
	MaxTape = 24 << 20
	// maxReel brings the next keyframe forward in a very busy room.
	maxReel = MaxTape / 8
)

// tape is the match as one viewer is sent it. It serves spectators and the replay.
type tape struct {
	world    *world.World
	seat     int    // replica.Everything or replica.Common
	interval uint32 // ticks between keyframes
	viewer   *replica.Viewer
	reels    []*reel
	size     int
	events   [][]byte // of the tick in progress
	// replacements has each seat's latest, or nil. Keyframes repeat them, for those who begin there.
	replacements [][]byte
	// logged is the bytes in the match's log, or over MaxTape once that has stopped. unlogged are recorded since.
	logged, unlogged int
}

// reel starts with a keyframe. Its bytes never change, so connections share them.
type reel struct {
	first uint32 // tick
	// data holds each message after its tick and its length.
	data   []byte
	logged int // how much of it
}

const entryHeader = 8

func newTape(w *world.World, seat, interval int) *tape {
	return &tape{world: w, seat: seat, interval: uint32(interval)}
}

func (t *tape) announce(message []byte) {
	if len(t.events) < MaxBacklog {
		t.events = append(t.events, message)
	}
}

// record adds the committed tick.
func (t *tape) record() {
	tick := t.world.Source.Tick()
	if n := len(t.reels); t.viewer == nil || tick-t.reels[n-1].first >= t.interval || len(t.reels[n-1].data) >= maxReel {
		next := &reel{first: tick}
		if n > 0 { // the next is as long, as a rule
			next.data = make([]byte, 0, len(t.reels[n-1].data)*17/16)
		}
		t.events = append(t.replaced(), t.events...)
		t.reels, t.viewer = append(t.reels, next), t.world.Source.NewViewer(replica.Recorded, 0)
	}
	r := t.reels[len(t.reels)-1]
	before := len(r.data)
	for _, message := range t.events {
		r.add(tick, wire.Unknown(message))
	}
	t.events = slices.Delete(t.events, 0, len(t.events))
	t.viewer.Update(t.world.View(t.seat), 0, func(packet []byte) bool {
		r.add(tick, wire.Update{Sure: true, Data: packet})
		return true
	})
	t.unlogged = min(t.unlogged+len(r.data)-before, MaxTape+1)
	for t.size += len(r.data) - before; t.size > MaxTape && len(t.reels) > 1; {
		t.size -= len(t.reels[0].data)
		t.reels = slices.Delete(t.reels, 0, 1)
	}
}

func (r *reel) add(tick uint32, message wire.Message) {
	start := len(r.data)
	r.data = message.Append(binary.BigEndian.AppendUint64(r.data, uint64(tick)<<32))
	binary.BigEndian.PutUint32(r.data[start+4:], uint32(len(r.data)-start-entryHeader))
}

// at returns the message that starts at an offset.
func (r *reel) at(offset int) (tick uint32, message []byte) {
	entry := r.data[offset:]
	end := entryHeader + int(binary.BigEndian.Uint32(entry[4:]))
	return binary.BigEndian.Uint32(entry), entry[entryHeader:end:end]
}

func (t *tape) messages() (all [][]byte) {
	for _, r := range t.reels {
		for offset := 0; offset < len(r.data); {
			_, message := r.at(offset)
			all, offset = append(all, message), offset+entryHeader+len(message)
		}
	}
	return all
}

// place is a spectator's place on the tape.
type place struct {
	reel   *reel // nil until the first tick is due
	offset int
}

// play sends what lies between a place and a tick, and reports whether it reached the tape's end.
// A spectator who is new, or over a reel behind, skips to the latest keyframe that is due.
func (t *tape) play(p *place, upTo int, send func([]byte) bool) (caughtUp bool) {
	due := len(t.reels) - 1
	for due >= 0 && int(t.reels[due].first) > upTo {
		due--
	}
	if due < 0 {
		return len(t.reels) == 0
	}
	if p.reel != t.reels[due] && (due == 0 || p.reel != t.reels[due-1]) {
		*p = place{reel: t.reels[due]}
	}
	for {
		for p.offset < len(p.reel.data) {
			tick, message := p.reel.at(p.offset)
			if int(tick) > upTo || !send(message) {
				return false
			}
			p.offset += entryHeader + len(message)
		}
		if p.reel == t.reels[due] {
			return due == len(t.reels)-1
		}
		*p = place{reel: t.reels[due]}
	}
}
