package lockstep

import (
	"time"

	"github.com/skirmish/skirmish/internal/node/saved"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// A game's snapshot in the log spares a restore the frames before it. One is taken every
// landmarkGap, and less often if that would be over landmarkRate bytes a second.
const (
	landmarkGap  = 30 * time.Second
	landmarkRate = 2 << 10
)

// saving is how far the match has been saved.
type saving struct {
	on       bool
	frames   int
	settled  []wire.Checksum // since then
	landmark int             // the frame of the last snapshot, or later for a large one
}

// Save implements room.Resumable. The log has the frames, their right checksums and now and then a snapshot.
func (m *Match) Save(log, state []byte) (newLog, newState []byte, _ error) {
	log = saved.Int(log, m.log.len()-m.saving.frames)
	for _, frame := range m.log.frames[m.saving.frames:] {
		log = saved.Bytes(log, frame)
	}
	if !m.saving.on {
		m.saving.on, m.saving.settled = true, m.sums.list()
	}
	log = saved.Int(log, len(m.saving.settled))
	for _, c := range m.saving.settled {
		log = saved.Uint64(saved.Int(log, int(c.Frame)), uint64(c.Sum))
	}
	m.saving.frames, m.saving.settled = m.log.len(), m.saving.settled[:0]
	return append(log, m.landmark()...), m.saveState(state), nil
}

// settle records a frame's right checksum.
func (m *Match) settle(frame, sum uint32) {
	if m.sums.settle(frame, sum); m.saving.on {
		m.saving.settled = append(m.saving.settled, wire.Checksum{Frame: frame, Sum: sum})
	}
}

// landmark returns a snapshot if one is due.
func (m *Match) landmark() []byte {
	gap := m.frames(landmarkGap)
	if m.sim == nil || !m.spec.Rules.Snapshots || !m.playing() || m.log.len() < m.saving.landmark+gap {
		return nil
	}
	state, err := m.sim.Snapshot()
	m.saving.landmark = m.log.len() + max(0, len(state)/landmarkRate*m.spec.FrameRate-gap)
	if err != nil || len(state) > wire.MaxSnapshot {
		return nil
	}
	return state
}

func (m *Match) saveState(b []byte) []byte {
	b = m.roster.Save(saved.Int(b, m.ticks, m.voting))
	for _, word := range [...]uint32{m.rng.A, m.rng.B, m.rng.C, m.rng.Counter} {
		b = saved.Uint64(b, uint64(word))
	}
	for i := range m.seats {
		b = m.seats[i].save(b)
	}
	b = saved.Int(b, len(m.events))
	for _, e := range m.events { // between frames none has data
		b = saved.Int(b, int(e.Kind), e.Seat)
	}
	b = saved.Int(b, len(m.sums.open))
	for frame, reports := range m.sums.open {
		b = saved.Int(b, int(frame), len(reports))
		for _, r := range reports {
			b = saved.Uint64(saved.Int(b, r.seat), uint64(r.sum))
		}
	}
	if b = saved.Bool(b, m.ruling != nil); m.ruling != nil {
		b = saved.Int(saved.Bytes(saved.Ints(b, m.ruling.ranks), m.ruling.reason), m.ruling.due)
	}
	if m.end != nil {
		b = m.end.Append(b)
	}
	return b
}

func (s *seat) save(b []byte) []byte {
	b = saved.Int(saved.Bool(b, s.shown, s.bot), s.idle, s.credit, int(s.logged), int(s.flag.Offence), int(s.flag.Frame))
	b = saved.Int(saved.Ints(b, s.vote), int(s.taken), len(s.pending))
	for _, data := range s.pending {
		b = saved.Bytes(b, data)
	}
	return b
}
