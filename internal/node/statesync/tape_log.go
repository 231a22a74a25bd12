package statesync

import (
	"encoding/binary"

	"github.com/skirmish/skirmish/internal/node/saved"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// A tape's log is its reels in order, cut into runs: a reel's first tick, and more of its data. It stops at
// MaxTape, since the lobby keeps all of it, or at a part that is too large for a piece. The match
// can still resume then, with a recording that begins where it does.

// save appends what was recorded since the last.
func (t *tape) save(log []byte) []byte {
	if t.logged += t.unlogged; t.logged > MaxTape || t.unlogged > wire.MaxSnapshot {
		t.logged = MaxTape + 1
	}
	t.unlogged = 0
	for _, r := range t.reels {
		if r.logged < len(r.data) && t.logged <= MaxTape {
			log = saved.Bytes(saved.Int(log, int(r.first)), r.data[r.logged:])
		}
		r.logged = len(r.data)
	}
	return log
}

// restore reads the logs of a match that has reached a tick. The next tick begins a new reel.
func (t *tape) restore(logs [][]byte, tick uint32) error {
	if t.logged > MaxTape {
		t.record() // so that there is a recording, also of a match that has ended
		return nil
	}
	last := uint32(0)
	for _, log := range logs {
		from := saved.NewReader(log)
		for from.More() {
			first, run := uint32(from.Int()), from.Bytes()
			if n := len(t.reels); n == 0 || t.reels[n-1].first != first {
				t.reels = append(t.reels, &reel{first: first})
			}
			r := t.reels[len(t.reels)-1]
			if last = follows(run, last); last == 0 {
				from.Fail()
			}
			r.data, r.logged, t.size = append(r.data, run...), r.logged+len(run), t.size+len(run)
		}
		if err := from.Close(); err != nil {
			return err
		}
	}
	if last != tick || t.size != t.logged {
		return saved.ErrMalformed
	}
	return nil
}

// follows returns the last tick of a run, or 0 unless its entries are whole and go on from a tick.
func follows(run []byte, tick uint32) uint32 {
	for len(run) > 0 {
		if len(run) < entryHeader {
			return 0
		}
		next, size := binary.BigEndian.Uint32(run), int64(binary.BigEndian.Uint32(run[4:]))
		if next-tick > 1 || size == 0 || size > int64(len(run)-entryHeader) {
			return 0
		}
		tick, run = next, run[entryHeader+size:]
	}
	return tick
}
