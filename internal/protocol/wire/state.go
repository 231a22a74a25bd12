package wire

import "github.com/skirmish/skirmish/internal/protocol"

// MaxSnapshot is the most bytes of state in a Snapshot: half of MaxRoomMessage.
const MaxSnapshot = 1 << 20

// Checksum is a player's word on the state after a frame.
type Checksum struct{ Frame, Sum uint32 }

// Append implements Message.
func (m Checksum) Append(b []byte) []byte {
	return order.AppendUint32(order.AppendUint32(append(b, typeChecksum), m.Frame), m.Sum)
}

// Snapshot is the state after a frame. It comes just before Start, in place of
// the frames up to that one.
type Snapshot struct {
	Frame uint32
	// Inputs is how many inputs of each seat those frames hold.
	Inputs []uint32
	State  []byte
}

// Append implements Message.
func (m Snapshot) Append(b []byte) []byte {
	b = order.AppendUint32(append(b, typeSnapshot), m.Frame)
	b = order.AppendUint16(b, uint16(len(m.Inputs)))
	for _, n := range m.Inputs {
		b = order.AppendUint32(b, n)
	}
	return append(b, m.State...)
}

func (r *reader) counts() (counts []uint32) {
	for range r.count() {
		counts = append(counts, r.u32())
	}
	return counts
}

// Offence is why a seat was flagged.
type Offence uint8

// The offences, which are those of package protocol.
const (
	Desync Offence = iota + 1
	FalseResult
	NoMajority
)

// Name is what the lobby calls the offence, or "" for an unknown one.
func (o Offence) Name() protocol.Offence {
	switch o {
	case Desync:
		return protocol.Desync
	case FalseResult:
		return protocol.FalseResult
	case NoMajority:
		return protocol.NoMajority
	}
	return ""
}

// Flag marks a seat that disagreed with its room. A seat has one at most.
type Flag struct {
	Seat    int
	Offence Offence
	// Frame is the first one known to differ, or zero if only a vote did.
	Frame uint32
}

func appendFlags(b []byte, flags []Flag) []byte {
	b = order.AppendUint16(b, uint16(len(flags)))
	for _, f := range flags {
		b = order.AppendUint32(append(b, byte(f.Seat), byte(f.Offence)), f.Frame)
	}
	return b
}

func (r *reader) flags() (flags []Flag) {
	for range r.count() {
		flags = append(flags, Flag{Seat: r.u8(), Offence: Offence(r.u8()), Frame: r.u32()})
	}
	return flags
}
