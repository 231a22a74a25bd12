package lockstep

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

// ChecksumWindow is for how long a relay match keeps a frame's checksums while they
// have no majority: twice the time that a player may usually be away.
const ChecksumWindow = time.Minute

// sums holds the right checksums, and the players' word on frames that have none yet.
type sums struct {
	right []rightSum          // by frame, from the first
	open  map[uint32][]report // by frame
}

type rightSum struct {
	sum   uint32
	known bool
}

type report struct {
	seat int
	sum  uint32
}

func (s *sums) of(frame uint32) rightSum {
	if int(frame) > len(s.right) {
		return rightSum{}
	}
	return s.right[frame-1]
}

func (s *sums) settle(frame, sum uint32) {
	s.right = append(s.right, make([]rightSum, max(0, int(frame)-len(s.right)))...)
	s.right[frame-1] = rightSum{sum, true}
	delete(s.open, frame)
}

func (s *sums) list() (list []wire.Checksum) {
	for i, right := range s.right {
		if right.known {
			list = append(list, wire.Checksum{Frame: uint32(i + 1), Sum: right.sum})
		}
	}
	return list
}

// checksum judges a player's word on a frame. That frames must rise is what limits its rate.
func (m *Match) checksum(seat int, c wire.Checksum) error {
	s := &m.seats[seat]
	if c.Frame <= s.checked || int64(c.Frame) > int64(s.feed.held) {
		return wire.Refusef(wire.Malformed, "a checksum of frame %d came after one of frame %d, with %d frames sent", c.Frame, s.checked, s.feed.held)
	}
	s.checked = c.Frame
	oldest := m.log.len() - m.frames(ChecksumWindow)
	switch right := m.sums.of(c.Frame); {
	case right.known && c.Sum != right.sum:
		m.desynced(seat, c.Frame)
	case !right.known && m.sim == nil && int(c.Frame) > oldest:
		if m.sums.open == nil {
			m.sums.open = map[uint32][]report{}
		}
		if len(m.sums.open) > 2*m.frames(ChecksumWindow) {
			maps.DeleteFunc(m.sums.open, func(frame uint32, _ []report) bool { return int(frame) <= oldest })
		}
		m.tally(c.Frame, report{seat, c.Sum})
	}
	return nil
}

// tally counts one more report on a frame of a relay match. A seat's first word stands.
func (m *Match) tally(frame uint32, next report) {
	reports := m.sums.open[frame]
	if slices.ContainsFunc(reports, func(r report) bool { return r.seat == next.seat }) {
		return
	}
	reports = slices.DeleteFunc(append(reports, next), func(r report) bool { return m.seats[r.seat].ForfeitedAt != 0 })
	m.sums.open[frame] = reports

	counts, leading := map[uint32]int{}, next.sum
	for _, r := range reports {
		if counts[r.sum]++; counts[r.sum] > counts[leading] {
			leading = r.sum
		}
	}
	switch _, electorate := m.turnout(); {
	case 2*counts[leading] > electorate:
		m.settle(frame, leading)
		for _, r := range reports {
			if r.sum != leading {
				m.desynced(r.seat, frame)
			}
		}
	case 2*(counts[leading]+electorate-len(reports)) <= electorate && m.ruling == nil:
		for _, r := range reports {
			m.flag(r.seat, wire.NoMajority, frame)
		}
		m.void(fmt.Sprintf("the players' checksums of frame %d have no majority", frame))
	}
}

// desynced flags a seat whose state is wrong, and says so in the next frame: once for each
// connection, since a restart may have repaired it in between.
func (m *Match) desynced(seat int, frame uint32) {
	s := &m.seats[seat]
	if s.flag.Offence != wire.Desync || frame < s.flag.Frame {
		s.flag = wire.Flag{Seat: seat, Offence: wire.Desync, Frame: frame}
	}
	if !s.warned {
		s.warned = true
		m.events = append(m.events, wire.Event{Kind: wire.EventDesync, Seat: seat})
	}
}

// flag marks a seat that has no flag yet. A desync explains whatever follows it.
func (m *Match) flag(seat int, offence wire.Offence, frame uint32) {
	if s := &m.seats[seat]; s.flag.Offence == 0 {
		s.flag = wire.Flag{Seat: seat, Offence: offence, Frame: frame}
	}
}
