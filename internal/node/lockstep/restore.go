package lockstep

import (
	"fmt"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/saved"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// Restore implements room.Resumable. A verified match is run again from its last snapshot,
// and must give the checksums that it gave the first time.
func (m *Match) Restore(logs [][]byte, state []byte) (frames uint32, err error) {
	var last wire.Snapshot
	for _, log := range logs {
		from := saved.NewReader(log)
		m.restoreLog(from)
		if from.More() {
			last = wire.Snapshot{Frame: uint32(m.log.len()), State: from.Rest()}
		}
		if err := from.Close(); err != nil {
			return 0, err
		}
	}
	from := saved.NewReader(state)
	m.restoreState(from)
	if err := from.Close(); err != nil {
		return 0, err
	}
	m.started, m.saving = true, saving{on: true, frames: m.log.len(), landmark: int(last.Frame)}
	if m.sim != nil && !m.skipTo(last) {
		err = m.rerun(m.sim, 0)
	}
	return uint32(m.log.len()), err
}

func (m *Match) restoreLog(from *saved.Reader) {
	for range from.Count() {
		data := from.Bytes()
		message, _ := wire.Decode(data)
		if frame, ok := message.(wire.Frame); !ok || int(frame.Number) != m.log.len()+1 {
			from.Fail()
			return
		}
		m.log.frames = append(m.log.frames, data)
	}
	for range from.Count() {
		frame, sum := from.Below(m.log.len()+1), from.Uint64()
		if frame == 0 {
			from.Fail()
			return
		}
		m.sums.settle(uint32(frame), uint32(sum))
	}
}

func (m *Match) restoreState(from *saved.Reader) {
	m.ticks, m.voting = from.Int(), from.Int()
	m.roster.Restore(from)
	for _, word := range [...]*uint32{&m.rng.A, &m.rng.B, &m.rng.C, &m.rng.Counter} {
		*word = uint32(from.Uint64())
	}
	for i := range m.seats {
		m.seats[i].restore(i, from)
	}
	for range from.Count() {
		m.events = append(m.events, wire.Event{Kind: wire.EventKind(from.Int()), Seat: from.Below(len(m.seats))})
	}
	m.sums.open = map[uint32][]report{}
	for range from.Count() {
		frame := uint32(from.Int())
		for range from.Count() {
			m.sums.open[frame] = append(m.sums.open[frame], report{from.Below(len(m.seats)), uint32(from.Uint64())})
		}
	}
	if from.Bool() {
		m.ruling = &ruling{ranks: from.Ints(), reason: string(from.Bytes()), due: from.Int()}
	}
	if from.More() {
		message, _ := wire.Decode(from.Rest())
		if end, ok := message.(wire.End); ok {
			m.end = &end
		} else {
			from.Fail()
		}
	}
}

func (s *seat) restore(i int, from *saved.Reader) {
	s.shown, s.bot, s.idle, s.credit, s.logged = from.Bool(), from.Bool(), from.Int(), from.Int(), uint32(from.Int())
	if flag := (wire.Flag{Seat: i, Offence: wire.Offence(from.Int()), Frame: uint32(from.Int())}); flag.Offence != 0 {
		s.flag = flag
	}
	s.vote, s.taken = from.Ints(), uint32(from.Int())
	for range from.Count() {
		s.pending = append(s.pending, from.Bytes())
	}
}

// skipTo reports whether a snapshot, and the frames after it, gave the simulation.
// One that the game cannot take back costs time, not the match.
func (m *Match) skipTo(snapshot wire.Snapshot) (ok bool) {
	if snapshot.Frame == 0 || !m.spec.Rules.Snapshots {
		return false
	}
	defer func() { _ = recover() }()
	sim := m.spec.Rules.New(m.setup)
	if sim.Restore(snapshot.State) != nil || sim.Checksum() != m.sums.of(snapshot.Frame).sum || m.rerun(sim, int(snapshot.Frame)) != nil {
		return false
	}
	m.sim = sim
	return true
}

// rerun steps a simulation through the frames after one.
func (m *Match) rerun(sim gamedef.Simulation, after int) error {
	for _, data := range m.log.frames[after:] {
		message, _ := wire.Decode(data) // restoreLog has checked it
		frame := message.(wire.Frame)
		if sim.Step(frame); sim.Checksum() != m.sums.of(frame.Number).sum {
			return fmt.Errorf("the game is not deterministic, or was changed within its logic version: frame %d has another checksum now", frame.Number)
		}
	}
	return nil
}

// Expel implements room.Resumable.
func (m *Match) Expel(seat int) {
	if m.seats[seat].Contends() {
		_ = m.Receive(seat, wire.Leave{}) // a started match refuses no leave
	}
}

// Overstay implements room.Resumable.
func (m *Match) Overstay(seat int) { m.roster.Overstay(seat) }
