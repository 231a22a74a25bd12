package playout

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

const (
	// MaxUnread is how many frames should wait for a game at most: over an hour of them at the usual rate.
	MaxUnread = 1 << 16
	// maxChecksums is how many are kept to send, or to send again: a minute's worth as a rule.
	maxChecksums = 64
	// maxLog is the most bytes of frames that are kept once they are read: twice what a lobby keeps of
	// a match. Past it, going back means fetching them again.
	maxLog = 64 << 20
)

// ErrBacklog refuses an input.
var ErrBacklog = errors.New("too many inputs are waiting for a frame")

// Ledger is what a client and its room have told each other, over all connections: the frames, and the
// player's inputs, checksums and vote. It knows what to send again, and how to go back.
type Ledger struct {
	seat int
	// Snapshot is what the frames follow. Its zero value is the start of the match.
	Snapshot wire.Snapshot

	log     []byte  // frames as they came
	entries []entry // the first stands for frame base, and has no bytes
	base    int
	read    int
	untimed int // the last frame whose arrival says nothing about the pace
	still   bool

	// These are news for the reader.
	retimed, restored bool
	stale             bool // it has read frames that were taken back

	kept int // frames, by the last restore
	// inputs are the latest, including all that have not come back in a frame. The first of
	// them is the seat's input number `first`, counting from 0.
	inputs    [][]byte
	first     uint32
	checksums []wire.Checksum // the latest
	vote      []int
	votedAt   int // the last frame that had been read
}

type entry struct {
	end    int    // in log
	echoed uint32 // the seat's inputs in the frames up to this one
	at     time.Duration
}

// NewLedger begins after what the first connection brought. seat is -1 for a spectator.
func NewLedger(seat int, welcome wire.Welcome, snapshot wire.Snapshot) Ledger {
	l := Ledger{seat: seat, first: welcome.Inputs}
	l.begin(snapshot)
	return l
}

func (l *Ledger) begin(snapshot wire.Snapshot) {
	l.Snapshot, l.log, l.entries = snapshot, nil, []entry{{}}
	l.base, l.read = int(snapshot.Frame), int(snapshot.Frame)
	if l.seat >= 0 && l.seat < len(snapshot.Inputs) {
		l.entries[0].echoed = snapshot.Inputs[l.seat]
	}
}

// Received is the number of the last frame.
func (l *Ledger) Received() int { return l.base + max(len(l.entries)-1, 0) }

// Unread is how many frames wait for the reader.
func (l *Ledger) Unread() int { return l.Received() - l.read }

func (l *Ledger) entry(frame int) entry { return l.entries[frame-l.base] }

// Receive takes the next frame, and when it came.
func (l *Ledger) Receive(frame wire.Frame, at time.Duration) error {
	if int64(frame.Number) != int64(l.Received())+1 {
		return fmt.Errorf("the node sent frame %d after frame %d", frame.Number, l.Received())
	}
	if len(l.log) > maxLog && !l.restored && l.entry(l.read).end > maxLog/2 {
		l.forgetRead()
	}
	next := entry{echoed: l.entry(l.Received()).echoed, at: at}
	for _, e := range frame.Events {
		if e.Kind == wire.EventInput && e.Seat == l.seat {
			next.echoed++
		}
	}
	l.log = frame.Append(l.log)
	next.end = len(l.log)
	if l.entries = append(l.entries, next); l.still {
		l.untimed = l.Received()
	}
	return nil
}

func (l *Ledger) forgetRead() {
	cut := l.entry(l.read).end
	l.log, l.entries, l.base = slices.Clone(l.log[cut:]), slices.Clone(l.entries[l.read-l.base:]), l.read
	for i := range l.entries {
		l.entries[i].end -= cut
	}
}

// Next returns the next frame, if it has come. If frames that it has returned were taken back,
// it begins again with the one after the snapshot.
func (l *Ledger) Next() (frame wire.Frame, ok bool) {
	if l.stale {
		l.read = l.base
	}
	if l.stale, l.restored = false, false; l.Unread() == 0 {
		return wire.Frame{}, false
	}
	l.read++
	message, _ := wire.Decode(slices.Clone(l.log[l.entry(l.read-1).end:l.entry(l.read).end])) // Receive wrote it
	frame, ok = message.(wire.Frame)
	return frame, ok
}

// Hold notes whether the room holds still, which breaks the pace of its frames.
func (l *Ledger) Hold(still bool) {
	if still != l.still {
		l.still, l.retimed, l.untimed = still, true, l.Received()
	}
}

// GoBack takes the Welcome of a new epoch. It reports false if the frames to go back by are not all
// here. Then it has dropped every one, and they must be fetched from the first on a new connection.
func (l *Ledger) GoBack(welcome wire.Welcome) (whole bool) {
	l.kept = int(min(welcome.Keep, uint32(l.Received())))
	if whole = l.kept >= l.base && l.base == int(l.Snapshot.Frame); !whole {
		l.kept, l.stale = 0, true
		l.begin(wire.Snapshot{})
	}
	l.log, l.entries = l.log[:l.entry(l.kept).end], l.entries[:l.kept-l.base+1]
	l.stale, l.read = l.stale || l.read > l.kept, min(l.read, l.kept)
	l.restored, l.retimed, l.untimed = true, true, l.kept

	l.first = min(l.first, welcome.Inputs) // any that are too old to be here are passed over
	l.checksums = slices.DeleteFunc(l.checksums, func(c wire.Checksum) bool { return int(c.Frame) > l.kept })
	if l.votedAt > l.kept {
		l.vote = nil
	}
	return whole
}

// sent is how many inputs the seat has had in the whole match.
func (l *Ledger) sent() uint32 { return l.first + uint32(len(l.inputs)) }

// Send adds an input.
func (l *Ledger) Send(data []byte) error {
	if len(l.inputs) == wire.MaxPendingInputs {
		if l.entry(l.Received()).echoed <= l.first {
			return ErrBacklog
		}
		l.inputs, l.first = l.inputs[1:], l.first+1
	}
	l.inputs = append(l.inputs, wire.Input{Data: data}.Append(nil))
	return nil
}

// Checksum adds one, unless its frame was taken back or is being read for the second time.
func (l *Ledger) Checksum(frame int, sum uint32) error {
	last := 0
	if n := len(l.checksums); n > 0 {
		last = int(l.checksums[n-1].Frame)
	}
	switch {
	case l.stale && frame > l.read, frame > 0 && frame <= min(last, l.kept):
	case frame <= last || frame > l.Received():
		return fmt.Errorf("the checksum is of frame %d; it must be after frame %d, and at most frame %d", frame, last, l.Received())
	default:
		l.checksums = append(l.checksums[max(0, len(l.checksums)+1-maxChecksums):], wire.Checksum{Frame: uint32(frame), Sum: sum})
	}
	return nil
}

// Vote sets the vote, unless it rests on frames that were taken back.
func (l *Ledger) Vote(ranks []int) error {
	switch {
	case l.stale:
	case l.vote == nil:
		l.vote, l.votedAt = slices.Clone(ranks), l.read
	case !slices.Equal(l.vote, ranks):
		return fmt.Errorf("the player has voted %v already", l.vote)
	}
	return nil
}

// Told is what one connection's room has heard. It begins with the inputs of its Welcome.
type Told struct {
	Inputs  uint32
	checked uint32
	voted   bool
}

// Untold appends the messages that a connection has yet to send, and counts them as told.
func (l *Ledger) Untold(batch [][]byte, told *Told) [][]byte {
	batch = append(batch, l.inputs[min(max(told.Inputs, l.first), l.sent())-l.first:]...)
	told.Inputs = l.sent()
	for _, checksum := range l.checksums {
		if checksum.Frame > told.checked {
			batch, told.checked = append(batch, checksum.Append(nil)), checksum.Frame
		}
	}
	if l.vote != nil && !told.voted {
		batch, told.voted = append(batch, wire.Vote{Ranks: l.vote}.Append(nil)), true
	}
	return batch
}
