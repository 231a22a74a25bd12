package lockstep

import "github.com/skirmish/skirmish/internal/protocol/wire"

// A log's chunks start small, for the many short matches, and double up to a
// size at which the unused tail no longer matters.
const (
	firstChunk = 512
	maxChunk   = 64 << 10
)

// frameLog holds every frame of a match as its bytes on the wire. Bytes never
// move or change, so all connections share them with no copy and no lock.
type frameLog struct {
	frames  [][]byte
	chunk   []byte
	scratch []byte
}

func (l *frameLog) len() int { return len(l.frames) }

// add appends the next frame.
func (l *frameLog) add(frame wire.Frame) {
	l.scratch = frame.Append(l.scratch[:0])
	if cap(l.chunk)-len(l.chunk) < len(l.scratch) {
		l.chunk = make([]byte, 0, max(firstChunk, min(2*cap(l.chunk), maxChunk), len(l.scratch)))
	}
	from := len(l.chunk)
	l.chunk = append(l.chunk, l.scratch...)
	l.frames = append(l.frames, l.chunk[from:len(l.chunk):len(l.chunk)])
}
