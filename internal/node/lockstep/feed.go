package lockstep

import (
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// SnapshotLife is for how long one snapshot serves those who restart. It bounds
// the work that a player can cause by joining again and again.
const SnapshotLife = 5 * time.Second

// feed is one connection's place in the log.
type feed struct {
	opening [][]byte // what is still to be sent before any frame
	held    int      // frames
}

// snapshot is the latest one.
type snapshot struct {
	frame   int
	message []byte // nil if the game could not give one that fits
}

func (m *Match) newFeed(join wire.Join) (feed, error) {
	if int64(join.Frames) > int64(m.log.len()) {
		return feed{}, wire.Refusef(wire.Malformed, "the client holds %d frames, but the match has only %d", join.Frames, m.log.len())
	}
	if join.Snapshot && join.Frames == 0 && m.refreshSnapshot() {
		return feed{opening: [][]byte{m.snapshot.message, m.start}, held: m.snapshot.frame}, nil
	}
	return feed{opening: [][]byte{m.start}, held: int(join.Frames)}, nil
}

// refreshSnapshot reports whether there is one to send. Snapshots are taken on demand,
// so a match in which nobody restarts pays for none.
func (m *Match) refreshSnapshot() bool {
	age := m.log.len() - m.snapshot.frame
	due := age >= m.frames(SnapshotLife) || m.snapshot.frame == 0 && age > 0
	if due && m.sim != nil && m.spec.Rules.Snapshots && m.playing() {
		m.snapshot = snapshot{frame: m.log.len()}
		if state, err := m.sim.Snapshot(); err == nil && len(state) <= wire.MaxSnapshot {
			message := wire.Snapshot{Frame: uint32(m.log.len()), State: state}
			for i := range m.seats {
				message.Inputs = append(message.Inputs, m.seats[i].logged)
			}
			m.snapshot.message = message.Append(nil)
		}
	}
	return m.snapshot.message != nil
}

// Feed sends a seat what it lacks for as long as send takes it, and reports
// whether that was everything.
func (m *Match) Feed(seat int, send func([]byte) bool) (caughtUp bool) {
	return m.send(&m.seats[seat].feed, m.log.len(), send)
}

// Watch returns a spectator's Feed, which stays the room's delay behind. A
// spectator gets no snapshot, since that would show the present.
func (m *Match) Watch(join wire.Join) (func(send func([]byte) bool) (caughtUp bool), error) {
	join.Snapshot = false
	f, err := m.newFeed(join)
	return func(send func([]byte) bool) bool {
		return m.send(&f, min(m.log.len(), m.ticks-m.delay), send)
	}, err
}

func (m *Match) send(f *feed, upTo int, send func([]byte) bool) (caughtUp bool) {
	if !m.started {
		return true
	}
	for ; len(f.opening) > 0; f.opening = f.opening[1:] {
		if !send(f.opening[0]) {
			return false
		}
	}
	for f.held < upTo && send(m.log.frames[f.held]) {
		f.held++
	}
	return f.held == m.log.len()
}
